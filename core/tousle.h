// Tousle's C core: the one header that other folders include.
//
// A function that can fail takes a context, returns its status and leaves `*out` untouched on
// failure. Values are immutable blocks (base/memory.h): `*out` is a new reference for the caller
// to release, and inputs, including the fields in options, are only borrowed. The core holds no
// defaults, prints nothing and never exits.
#pragma once

#define TSL_VERSION "1.0.0"

#include "base/context.h"
#include "base/hash.h"
#include "base/maths.h"
#include "base/memory.h"
#include "base/threads.h"

#include "geometry/aim.h"
#include "geometry/blobs.h"
#include "geometry/field.h"
#include "geometry/frames.h"
#include "geometry/image.h"
#include "geometry/limit.h"
#include "geometry/measure.h"
#include "geometry/mesh.h"
#include "geometry/resample.h"
#include "geometry/rig.h"
#include "geometry/scalp.h"
#include "geometry/strands.h"
#include "geometry/surface.h"

#include "groom/add_guides.h"
#include "groom/brush.h"
#include "groom/confine.h"
#include "groom/grow.h"
#include "groom/head.h"
#include "groom/inspect.h"
#include "groom/levels.h"
#include "groom/scatter.h"
#include "groom/selection.h"
#include "groom/sets.h"
#include "groom/shape.h"
#include "groom/style.h"
#include "groom/warp.h"

#include "game/bake.h"
#include "game/cards.h"
#include "game/edit.h"
#include "game/overlap.h"
#include "game/rails.h"
#include "game/rigging.h"
#include "game/sway.h"

#include "render/display.h"
#include "render/render.h"
#include "render/sheet.h"

#include "io/card_files.h"
#include "io/file.h"
#include "io/hair_files.h"
#include "io/mesh_files.h"
#include "io/png_file.h"

#include "motion/blend.h"
#include "motion/blow.h"
#include "motion/checks.h"
#include "motion/follow.h"
#include "motion/follow_slots.h"
#include "motion/joints.h"
#include "motion/overlay.h"
#include "motion/roots.h"
#include "motion/sculpt.h"
#include "motion/simulation.h"
#include "motion/super_hair.h"
#include "motion/wrap.h"
