// Readers and writers of strands.
#pragma once

#include "geometry/strands/cubic.h"
#include "geometry/strands/deviation.h"
#include "geometry/strands/join.h"
#include "geometry/strands/pick.h"
#include "geometry/strands/repair.h"
#include "geometry/strands/spline.h"
#include "geometry/strands/thin.h"
#include "io/archive/archive.h"
#include "io/arrays.h"
#include "io/hair/binary_hair.h"
#include "io/mesh/obj_read.h"
#include "io/mesh/obj_write.h"
#include "io/print.h"
#include "io/samples.h"
#include "io/usd/read.h"
