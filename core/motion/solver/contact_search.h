// The search for new links (contact_search.c), whose proposals contact_links.c grants.
#pragma once

#include "motion/solver/hair_contact.h"

typedef struct tsl_link_search {
    const tsl_step *step;
    i4 *linked;  // for every edge, the strand in each of its slots; -1 in a free one
    f4 *middles; // for every edge, in the head's frame

    size_t count; // of edges with a free slot
    uint32_t *free;
    uint32_t *proposals; // TSL_LINK_SLOTS for each, nearest first; 0 for none

    // Those edges in a hashed grid.
    float cell, per_cell;
    uint32_t mask, *starts;    // of each bucket among the sorted edges
    uint32_t *keys;            // each free edge's bucket; then its place
    uint32_t *edges, *strands; // sorted
    float *x, *y, *z;
} tsl_link_search;

// Fills the proposals, given all that comes before them.
tsl_status tsl_links_propose(tsl_scope *scope, tsl_link_search *search);
