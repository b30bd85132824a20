// Small parallel views of cards from many sides, with the body in the way, in which their outline
// is compared with the one they should have.
#pragma once

#include "geometry/cards.h"
#include "render/scene.h"

enum { TSL_OUTLINE_VIEWS = 16 };

typedef struct tsl_outline_view {
    tsl_vec3 x, y, z, centre; // x and y are in pixels to the metre
    int side;
    float *depth; // of the body
} tsl_outline_view;

// Views that hold the cards with room to spare, or NULL on failure.
tsl_outline_view *tsl_outline_views(tsl_scope *scope, const tsl_cards *cards, int side);

static inline tsl_vec3 tsl_to_view(const tsl_outline_view *view, tsl_vec3 point) {
    tsl_vec3 gap = v3_sub(point, view->centre);
    float half = (float)view->side / 2;
    return v3(v3_dot(gap, view->x) + half, v3_dot(gap, view->y) + half, v3_dot(gap, view->z));
}

// Runs a statement for each pixel where a triangle shows, with its `pixel` number, x and y, its
// weights `at`, and the share of it that the atlas's hair covers, `opacity`.
#define TSL_SCAN_CARD(view, cards, triangle, ...)                                                 \
    do {                                                                                          \
        tsl_vec3 points_[3], uvs_[3];                                                             \
        for (int k_ = 0; k_ < 3; k_++) {                                                          \
            const tsl_card_vertex *own_ = &(cards)->vertices[(cards)->triangles[triangle][k_]];   \
            points_[k_] = tsl_to_view(view, own_->position);                                      \
            uvs_[k_] = v3(own_->uv.x, own_->uv.y, 0);                                             \
        }                                                                                         \
        TSL_SCAN_TRIANGLE(points_[0], points_[1], points_[2], 0, 0, (view)->side, (view)->side, { \
            int pixel = y * (view)->side + x;                                                     \
            if (z > (view)->depth[pixel]) continue;                                               \
            tsl_vec2 at = {u_, v_};                                                               \
            tsl_vec3 uv_ = v3_blend(uvs_[0], uvs_[1], uvs_[2], at);                               \
            float opacity = tsl_atlas_cover((cards)->atlas, (tsl_vec2){uv_.x, uv_.y});            \
            __VA_ARGS__;                                                                          \
        });                                                                                       \
    } while (0)

// What gives the outline: some strands, each of which stands for several; or else other cards.
typedef struct tsl_outline_goal {
    const tsl_strands *hair;
    const uint32_t *strands;
    size_t count;
    float stands_for;
    const tsl_cards *cards;
    bool trim_only; // the cards need only keep within it
} tsl_outline_goal;

// Moves the rows of unpublished cards, and their edges in and out, towards the goal's outline.
void tsl_fit_outline(tsl_context *context, tsl_cards *cards, const tsl_outline_goal *goal);
