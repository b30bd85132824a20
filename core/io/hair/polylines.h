// Strands from lines through numbered vertices, as mesh formats hold them: whole, in pieces, or as
// single edges in any order and direction.
#pragma once

#include "geometry/strands/strands.h"

// Zero-initialise it; its lists, of uint32_t, live in a scope.
typedef struct tsl_polylines {
    tsl_list vertices;
    tsl_list ends; // for each line, the number of vertices up to its end
} tsl_polylines;

// Ends the line whose vertices were just added, if there were any.
void tsl_polyline_end(tsl_scope *scope, tsl_polylines *lines);

// Joins the lines that meet end to end, and drops repeated edges. A strand runs as its lines do; if
// they disagree, it starts at the end with the lower number. Vertex numbers must be below `count`.
void tsl_polylines_join(tsl_scope *scope, tsl_polylines *lines, size_t count);

// One strand for each line; NULL on failure.
tsl_strands *tsl_polylines_hair(tsl_scope *scope, const tsl_polylines *lines,
                                const tsl_dvec3 *points);
