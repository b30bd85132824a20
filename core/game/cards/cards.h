// Making cards from hair, and making them cheaper (Burke, "Hair in Destiny", SIGGRAPH 2014).
#pragma once

#include "geometry/cards/cards.h"

typedef enum tsl_layer_kind {
    TSL_LAYER_BASE,     // all the hair
    TSL_LAYER_OVER,     // the hair that shows, in finer and more open cards
    TSL_LAYER_FLYAWAYS, // the strands that stand furthest out, one card each
} tsl_layer_kind;

typedef enum tsl_orient { TSL_ORIENT_VOLUME, TSL_ORIENT_STRAND, TSL_ORIENT_FACING } tsl_orient;
typedef enum tsl_cap_choice { TSL_CAP_AUTO, TSL_CAP_YES, TSL_CAP_NO } tsl_cap_choice;

enum { TSL_MAX_CARDS = 20000 };

// The fields that shape a card. One that is NULL is chosen to fit the hair.
typedef enum tsl_card_control {
    TSL_CARD_DIVISIONS,
    TSL_CARD_WIDTH,    // metres
    TSL_CARD_SPREAD,   // multiplies the width
    TSL_CARD_TAPER,    // the share of the width that is lost by the tip
    TSL_CARD_REVOLVE,  // degrees about the card's own length
    TSL_CARD_TWIST,    // degrees more, by the tip
    TSL_CARD_BULGE,    // the share of the width that is gained...
    TSL_CARD_BULGE_AT, // ...this far along
    TSL_CARD_FOLD,     // degrees between the two halves; 0 is flat
    TSL_CARD_LIFT,     // metres outward
    TSL_CARD_TILE,     // from 1
    TSL_CARD_STRENGTH,
    TSL_CARD_TIMING,
    TSL_CARD_CONTROLS,
} tsl_card_control;

// Outlines are fitted from all round, and from each of these heights in turn.
typedef struct tsl_elevations {
    double degrees[7];
} tsl_elevations;

typedef struct tsl_cards_options {
    size_t triangles, count; // either may be 0
    int kind, orient, cap;
    tsl_vec3 facing;
    const tsl_field *down; // above a half for hair that only a baked cap draws; or NULL
    const tsl_field *mask, *controls[TSL_CARD_CONTROLS];
    tsl_rect uv;       // in place of a tile, unless it is all zero
    bool has_color;    // `color` is the cards' own, and not just that of hair which has none
    tsl_vec3 color;    // linear RGB
    const char *layer; // its name
    uint32_t tier, seed;
    const tsl_mesh *body;   // at rest, or NULL
    const tsl_atlas *atlas; // may be NULL with a `resolution`, unless the hair is guides
    int resolution;         // the most texels across an atlas baked from the hair; 0 bakes none
    float boldness;         // multiplies the width of the strands that are baked
    // Fewer strands than `most_guides` stand for a full head of hair, unless there are at least
    // `fewest_hairs` with roots closer than `close` times the head's radius.
    size_t most_guides, fewest_hairs;
    float close;
    float detail; // multiplies the segments of a card; 0 lets the budget choose
    // With a `scatter`, only the outermost strands are used: this share, or a few for each card.
    float showing, scatter;
    tsl_elevations elevations;
} tsl_cards_options;

tsl_status tsl_cards_make(tsl_context *context, const tsl_strands *hair,
                          const tsl_cards_options *options, tsl_cards **out);

typedef struct tsl_decimate_options {
    size_t triangles; // or 0 for no budget
    float fold;       // a card is flattened if that moves it by less than this share of its width
    float curvature;  // a row goes if its card moves by less than this percentage of its length
    tsl_elevations elevations;
    bool keeps_outline; // what is left is fitted to the outline of the whole
} tsl_decimate_options;

// Vertices that stay keep their data. To meet a small budget, the least seen cards go too.
tsl_status tsl_cards_decimate(tsl_context *context, const tsl_cards *cards,
                              const tsl_decimate_options *options, tsl_cards **out);

typedef struct tsl_merge_options {
    const tsl_cards *const *with; // and then NULL
    int resolution;               // up to which a shared atlas may grow
} tsl_merge_options;

// Layers of one name become one, different atlases are packed into one, and bones are dropped.
tsl_status tsl_cards_merge(tsl_context *context, const tsl_cards *cards,
                           const tsl_merge_options *options, tsl_cards **out);

typedef struct tsl_tier_options {
    uint32_t tier;             // this one and those below
    tsl_names layers;          // none means all
    tsl_elevations elevations; // for decimating solids and shells to the tier
} tsl_tier_options;

tsl_status tsl_cards_select(tsl_context *context, const tsl_cards *cards,
                            const tsl_tier_options *options, tsl_cards **out);

// If the atlas has named tiles, the cards move to those; otherwise they keep their UVs.
tsl_status tsl_cards_retexture(tsl_context *context, const tsl_cards *cards, const tsl_atlas *atlas,
                               tsl_cards **out);

// Shares of the scalp, seen from straight above each place; both 0 for hair that is not on one.
typedef struct tsl_exposure {
    double bare;     // that nothing hides
    double cap_only; // that only the cap hides
} tsl_exposure;

tsl_exposure tsl_cards_exposure(const tsl_cards *cards);
