// Readers of meshes and characters, and Alembic in both directions.
#pragma once

#include "geometry/rig/retarget.h"
#include "geometry/rig/rig_chain.h"
#include "io/alembic/camera.h"
#include "io/alembic/curves.h"
#include "io/alembic/mesh.h"
#include "io/alembic/sample.h"
#include "io/mesh/biovision.h"
#include "io/mesh/obj_read.h"
#include "io/mesh/ply_read.h"
#include "io/mesh/point_cache.h"
#include "io/scene/read.h"
