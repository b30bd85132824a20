// Alembic Curves objects, placed by their transforms, evaluated into polylines and joined.
#pragma once

#include "geometry/strands/strands.h"
#include "io/alembic/index.h"

// Geometry parameters become attributes; Unreal's and Houdini's take our names. With several
// objects, those that state no group are numbered from 0.
tsl_status tsl_abc_read_hair(tsl_context *context, const tsl_abc_index *index,
                             const tsl_source *source, double seconds, tsl_strands **out);
