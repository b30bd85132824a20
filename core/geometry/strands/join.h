// Joins several sets of strands into one, as when a file holds many curve objects.
#pragma once

#include "geometry/strands/strands.h"

// The parts in order, at least one. An attribute that a part lacks is zero there, except that width
// is the default and colour mid grey; one that is per point in any part is so in all. Ids are kept
// if they are all distinct, and otherwise count from 1. The roots of several parts are unbound.
tsl_status tsl_strands_join(tsl_context *context, const tsl_strands *const *parts, size_t count,
                            tsl_strands **out);

// Makes the ids of unpublished hair count from 1, unless they are distinct and below 2^31.
void tsl_strands_ensure_ids(tsl_scope *scope, tsl_strands *hair);
