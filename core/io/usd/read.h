// Hair and meshes from a USD layer, in the world and in the file's own units and axes.
#pragma once

#include "geometry/mesh/mesh.h"
#include "geometry/strands/strands.h"
#include "io/usd/layer.h"

// The time codes at which anything about the prims of a type is sampled, as a block of ascending
// doubles. Where transforms move, frames between are added, since a turn is not linear.
tsl_status tsl_usd_times(tsl_context *context, const tsl_usd_layer *layer, const char *type,
                         double **out);

// All visible BasisCurves, evaluated. With several prims, `group` counts them from 0.
tsl_status tsl_usd_hair(tsl_context *context, const tsl_usd_layer *layer, double time,
                        tsl_strands **out);

// All visible Mesh prims, each an object; their face subsets are groups.
tsl_status tsl_usd_mesh(tsl_context *context, const tsl_usd_layer *layer, double time,
                        tsl_mesh **out);

// Whether a prim is of this type and would be drawn where it stands.
bool tsl_usd_shows(const tsl_usd_layer *layer, const tsl_usd_prim *prim, const char *type);

// A prim's points, in the world.
tsl_usd_numbers tsl_usd_points(tsl_scope *scope, const tsl_usd_layer *layer,
                               const tsl_usd_prim *prim, const tsl_affine *world, double time);
