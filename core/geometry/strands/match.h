// Pairing the strands of two values that hold the same hair.
#pragma once

#include "geometry/strands/strands.h"

// For each strand of `hair`, the strand of `other` with its id, or TSL_NONE. Returns NULL when the
// two are in the same order already, and on failure, so check the scope's context.
//
// Unrelated grooms number their strands alike, so it fails, naming `other` by `name`, if no id is
// shared or if a pair is rooted far apart at rest. Loose curves in the same order may be anywhere.
// With `same_points`, a pair must also have equal point counts.
const uint32_t *tsl_match_strands(tsl_scope *scope, const tsl_strands *hair,
                                  const tsl_strands *other, const char *name, bool same_points);

// Warns if any of these ids is no strand's.
void tsl_expect_ids(tsl_scope *scope, const tsl_strands *hair, const double *ids, size_t count);
