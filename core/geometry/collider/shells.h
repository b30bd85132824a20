// A mesh as hair meets it, worked out once, at rest. A shell is a set of triangles joined by edges.
//
// A shell that is closed, or has only small holes, is solid. Its holes are capped and its seams
// stitched, so that one ray tells exactly whether a point is inside the union of the solids, in any
// pose.
//
// Any other shell, such as a hood, a collar or a cape, is a wall: it has no inside, and hair stays
// on the side where it is, whichever way the normals point. An open shell that the hair starts
// within is a wall too. A solid that is thin enough for hair to step across is both.
#pragma once

#include "geometry/mesh/mesh.h"
#include "geometry/strands/strands.h"

enum { TSL_SOLIDS, TSL_WALLS, TSL_BODY_PARTS };

// Bits of a triangle's role. The first two are 1 << TSL_SOLIDS and 1 << TSL_WALLS.
enum { TSL_IS_SOLID = 1, TSL_IS_WALL = 2, TSL_HAS_ROOTS = 4 };

typedef struct tsl_shells {
    const tsl_mesh *rest;
    // Each part is indexed, or NULL if it is empty. Both number their triangles as `rest` does,
    // with the caps after those, and ignore the triangles that are not theirs.
    tsl_mesh *parts[TSL_BODY_PARTS];
    void *corners[TSL_BODY_PARTS]; // for each leaf of a part's index, three vectors of vertices
    uint8_t *roles;                // per triangle
    bool has_sheets;               // walls that are not solids too
} tsl_shells;

// `hair` tells which open shells hold its roots or cover it. It may be NULL.
tsl_status tsl_shells_new(tsl_context *context, const tsl_mesh *rest, const tsl_strands *hair,
                          tsl_shells **out);
