// Readers and writers of strands.
#pragma once

#include "geometry/deviation.h"
#include "geometry/join.h"
#include "geometry/pick.h"
#include "geometry/repair.h"
#include "geometry/spline.h"
#include "io/archive.h"
#include "io/binary_hair.h"
#include "io/obj_read.h"
#include "io/obj_write.h"
#include "io/samples.h"
#include "io/usd_read.h"
#include "io/usd_write.h"
