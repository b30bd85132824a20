// Fitting cards to their own strands, and baking those strands into the cards' textures.
#pragma once

#include "game/atlas/draw.h"
#include "game/cards/cluster.h"
#include "game/cards/occlusion.h"

// The grey of a texel whose strands have the colour of its card.
static const float TSL_MIDDLE_GREY = 0.5f;

// Twice the albedo of a mass of strands of this colour. The shading of cards takes it back.
static inline tsl_vec3 tsl_card_color(tsl_vec3 strand_color) {
    tsl_vec3 c = v3_min(v3_max(strand_color, v3(0, 0, 0)), v3(1, 1, 1));
    return v3(c.x / (4 - 3 * c.x), c.y / (4 - 3 * c.y), c.z / (4 - 3 * c.z));
}

// What fitting learns of a card's hair, by which like cards share a tile.
typedef struct tsl_card_summary {
    float seen;     // the root mean square of the share of the sky that its hair sees
    float slope;    // of its strands across it
    float look[12]; // for each quarter of its length: width, coverage and occlusion
} tsl_card_summary;

// While cards are being made, each one's id is the number of its cluster.
typedef struct tsl_baking {
    const tsl_strands *hair;
    const uint32_t *strands; // those in clusters, and then the down, which only the cap draws
    size_t count, down;
    tsl_reader widths, colors;
    const uint32_t *clumps;
    float stands_for; // multiplies widths
    float unit;       // a millimetre on a person's head, and less for the shortest hair
    float fade;       // the length over which the cap hands a strand over to its card
    bool is_plain;    // the strands' colours are left out
    tsl_occlusion light;
    tsl_clusters clusters;
    bool *crossed; // for each cluster, whether it has two cards
    tsl_card_summary *summaries;
    tsl_cards *cards;
    tsl_card_vertex *shapes; // the cards' vertices, or what they were before an artist's controls
} tsl_baking;

// A place on a strand.
typedef struct tsl_hair_sample {
    f4 light; // from the occlusion grid
    tsl_vec3 position, tangent, color;
    float width, arc, along;
    float shared; // how much of it is the card's, and not the cap's
} tsl_hair_sample;

// Empties `samples`, and fills it with places close enough together to be joined by straight lines,
// as far as `reach` from the root.
void tsl_trace_strand(tsl_scope *scope, const tsl_baking *job, size_t strand, float reach,
                      tsl_list *samples);

// All of a stroke's point but its place, width, depth and opacity. The vectors are the vertices'.
tsl_stroke_point tsl_stroke_of(const tsl_baking *job, size_t strand, const tsl_hair_sample *sample,
                               tsl_vec3 normal, tsl_vec3 tangent, tsl_vec3 color);

// One row of a card, as the hair sees it.
typedef struct tsl_card_frame {
    tsl_vec3 centre, side, normal, way;
    float half, ridge, arc; // half its width, the height of its fold, and metres from the root
} tsl_card_frame;

void tsl_card_frames(const tsl_card *card, const tsl_card_vertex *vertices, tsl_card_frame *frames);

// Metres, but for `t`, which is the share of the way from `row` to the next. It runs past the ends.
typedef struct tsl_card_place {
    size_t row;
    float t, across, arc, depth, half;
} tsl_card_place;

// Searches from the row that `*place` has, which starts at 0 for each strand.
static inline void tsl_place_on_card(const tsl_card_frame *frames, size_t rows, tsl_vec3 point,
                                     tsl_card_place *place) {
    const tsl_card_frame *a = frames + place->row;
    while (a + 2 < frames + rows && v3_dot(v3_sub(point, a[1].centre), a[1].way) > 0) a++;
    while (a > frames && v3_dot(v3_sub(point, a->centre), a->way) < 0) a--;
    float past = v3_dot(v3_sub(point, a->centre), a->way), length = a[1].arc - a->arc,
          ahead = v3_dot(v3_sub(a[1].centre, point), a[1].way);
    float t = past < 0    ? past / length
              : ahead < 0 ? 1 - ahead / length
                          : past / (past + ahead + 1e-12f);
    float within = clampf(t, 0, 1), half = lerpf(a->half, a[1].half, within);
    tsl_vec3 gap = v3_sub(point, v3_lerp(a->centre, a[1].centre, t)),
             span = v3_lerp(v3_scale(a->side, a->half), v3_scale(a[1].side, a[1].half), within);
    float share = v3_dot(gap, span) / (v3_dot(span, span) + 1e-18f);
    *place = (tsl_card_place){(size_t)(a - frames),
                              t,
                              share * half,
                              a->arc + t * length,
                              v3_dot(gap, v3_lerp(a->normal, a[1].normal, within)) -
                                  lerpf(a->ridge, a[1].ridge, within) * (1 - fabsf(share)),
                              half};
}

// How much of a strand's sample a card draws: its hair fades out at its edges and ends.
static inline float tsl_drawn_share(const tsl_baking *job, const tsl_hair_sample *sample,
                                    tsl_card_place place, float length) {
    return sample->shared * clampf(6 * (1 - fabsf(place.across) / place.half), 0, 1) *
           clampf(minf(place.arc, length - place.arc) / minf(6 * job->unit, 0.1f * length), 0, 1);
}

// Moves the rows of `shapes` onto the hair that shows, and fills the summaries. Cards are larger by
// the share `slack`, for tiles that their hair does not fill.
tsl_status tsl_fit_cards(tsl_context *context, tsl_baking *job, float slack);

// Gives the cards their UVs and an atlas of at most `resolution` texels square.
tsl_status tsl_bake_cards(tsl_context *context, tsl_baking *job, int resolution);

// Gives a cap its frames, and UVs that fill the unit square. Returns that square's size in metres.
tsl_vec2 tsl_unwrap_cap(const tsl_cards *cards, const tsl_card *cap);

// Adds the roots of all the strands to a list of stroke points, before the cap's UVs are moved.
void tsl_stroke_cap(tsl_scope *scope, const tsl_baking *job, const tsl_card *cap, tsl_list *points);
