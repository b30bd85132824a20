// Readers of meshes and characters, and Alembic in both directions.
#pragma once

#include "geometry/rig_chain.h"
#include "io/abc_curves.h"
#include "io/abc_mesh.h"
#include "io/abc_sample.h"
#include "io/abc_write.h"
#include "io/bvh_read.h"
#include "io/obj_read.h"
#include "io/ply_read.h"
#include "io/point_cache.h"
#include "io/scene_read.h"
