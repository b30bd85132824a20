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

#include "geometry/collider/collider.h"
#include "geometry/collider/shells.h"
#include "geometry/field/field.h"
#include "geometry/field/image.h"
#include "geometry/measure.h"
#include "geometry/mesh/aim.h"
#include "geometry/mesh/blobs.h"
#include "geometry/mesh/limit.h"
#include "geometry/mesh/mesh.h"
#include "geometry/mesh/scalp.h"
#include "geometry/mesh/surface.h"
#include "geometry/rig/rig.h"
#include "geometry/strands/frames.h"
#include "geometry/strands/fuse.h"
#include "geometry/strands/resample.h"
#include "geometry/strands/strands.h"

#include "groom/dress/dress.h"
#include "groom/groups/inspect.h"
#include "groom/groups/levels.h"
#include "groom/groups/sets.h"
#include "groom/grow/add_guides.h"
#include "groom/grow/grow.h"
#include "groom/grow/scatter.h"
#include "groom/scalp/head.h"
#include "groom/scalp/outline.h"
#include "groom/scalp/selection.h"
#include "groom/scalp/warp.h"
#include "groom/shape/brush.h"
#include "groom/shape/confine.h"
#include "groom/shape/rope.h"
#include "groom/shape/shape.h"

#include "game/atlas/bake.h"
#include "game/cards/cards.h"
#include "game/cards/cluster.h"
#include "game/cards/edit.h"
#include "game/cards/overlap.h"
#include "game/rig/rails.h"
#include "game/rig/rigging.h"
#include "game/rig/sway.h"

#include "render/blur.h"
#include "render/display.h"
#include "render/render.h"
#include "render/sheet.h"

#include "io/file.h"
#include "io/hair_files.h"
#include "io/mesh/card_files.h"
#include "io/mesh_files.h"
#include "io/png_file.h"

#include "motion/checks.h"
#include "motion/deform/follow.h"
#include "motion/deform/follow_slots.h"
#include "motion/deform/overlay.h"
#include "motion/deform/roots.h"
#include "motion/deform/wet.h"
#include "motion/deform/wind_deform.h"
#include "motion/deform/wrap.h"
#include "motion/direct/blend.h"
#include "motion/direct/joints.h"
#include "motion/direct/sculpt.h"
#include "motion/direct/super_hair.h"
#include "motion/solver/simulation.h"

#include "player/shot.h"
