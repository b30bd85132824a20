// A hierarchy of clumps is stored on its strands, so it goes wherever they go. The index attribute
// `level1` holds the id of each strand's coarsest ancestor, `level2` the next finer, and so on.
// Ids are distinct within a level, and 0 means that the strand has no parent there.
// After Kaur, Simmons and Whited, "Hierarchical Controls for Art-Directed Hair at Disney" (2018).
#pragma once

#include "geometry/field/field.h"

enum { TSL_MAX_LEVELS = 20 };

// The ids at a level, counting from 1; NULL if the hair has no such level.
const uint32_t *tsl_level(const tsl_strands *hair, int level);

int tsl_level_count(const tsl_strands *hair);

// Gives unpublished hair these ids (a block, retained) at a level, or none for NULL.
void tsl_level_set(tsl_context *context, tsl_strands *hair, int level, const uint32_t *ids);

typedef struct tsl_selection {
    int level;             // 0 takes all strands as one group, whose id is 1
    const double *id;      // a block: the groups wanted; NULL for all
    const tsl_field *mask; // a strand's weight is its greatest value; NULL for 1
} tsl_selection;

typedef struct tsl_groups {
    size_t count;
    uint32_t *ids;       // ascending
    uint32_t *of_strand; // the place of each strand's group in `ids`, or TSL_NONE
    uint32_t *first;     // group g has members[first[g]] to members[first[g + 1] - 1]
    uint32_t *members;
    const float *weights; // per strand; NULL if all are 1
} tsl_groups;

// Fails for a level or id that the hair lacks. Strands of weight 0 are in no group. The arrays
// belong to the scope. Check its context for failure.
tsl_groups tsl_find_groups(tsl_scope *scope, const tsl_strands *hair, tsl_selection selection);

// The same for any labels, one for each strand; 0 is in no group.
tsl_groups tsl_groups_by(tsl_scope *scope, const uint32_t *labels, size_t count);

// For curves made by tsl_controls, the ids that tie `hair` to them; otherwise NULL.
const uint32_t *tsl_controlled_by(const tsl_strands *hair, const tsl_strands *controls);
