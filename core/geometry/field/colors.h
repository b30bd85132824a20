// Vertex colours. Few scripts use them, so they are read apart from the mesh, when a field asks.
#pragma once

#include "base/memory.h"

// As a file stores it, with no gamma correction: red, green, blue and alpha, 1 when full.
typedef struct tsl_color {
    float channel[4];
} tsl_color;

#define TSL_WHITE ((tsl_color){{1, 1, 1, 1}})

// Gives a vertex its colour in a list of them. Those that are given none are white.
static inline void tsl_color_set(tsl_scope *scope, tsl_list *colors, size_t vertex,
                                 tsl_color color) {
    while (colors->count <= vertex && !scope->context->status)
        TSL_PUSH(scope, colors, tsl_color, TSL_WHITE);
    if (!scope->context->status) ((tsl_color *)colors->items)[vertex] = color;
}
