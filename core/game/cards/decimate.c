// Cheaper levels of finished cards. Each form has its share of the budget, and its own way to meet
// it.
#include "game/cards/steps.h"
#include "game/forms/forms.h"

// Triangles: under which a tube is opened into a strip, that such a strip needs to go round a head,
// and for each shell that is kept.
static const float IN_TUBE = 48, IN_OPEN_TUBE = 20, IN_SHELL = 50;

typedef enum family { STRIPS, TUBES, DOMES, MESHES, FAMILIES } family;

static family family_of(const tsl_card *card) {
    if (card->own_triangles) return MESHES;
    return tsl_is_tube(card) ? TUBES : card->is_cap && card->form ? DOMES : STRIPS;
}

static void widen(tsl_cards *cards, float scale) {
    for (const tsl_card *card = cards->cards; card < cards->cards + cards->count; card++)
        for (size_t row = 0; row < card->rows && family_of(card) == STRIPS && !card->is_cap;
             row++) {
            tsl_card_vertex *left = cards->vertices + card->first + row * card->columns;
            tsl_vec3 middle = {0};
            for (size_t k = 0; k < card->columns; k++)
                middle = v3_lerp(middle, left[k].position, 1 / (float)(k + 1));
            for (size_t k = 0; k < card->columns; k++)
                left[k].position = v3_lerp(middle, left[k].position, scale);
        }
}

// Most of a saving in strips comes from having fewer, since many are hidden and lost rows show as
// corners. Each rope and each modelled card is seen, so they go only when they must, and the rest
// grow to take their place.
static const tsl_cards *prune_for(tsl_scope *scope, const tsl_cards *cards, family kind,
                                  const tsl_decimate_options *options) {
    size_t budget = options->triangles, count = 0, triangles = 0;
    for (const tsl_card *card = cards->cards; card < cards->cards + cards->count; card++)
        count += !card->is_cap, triangles += card->is_cap ? 0 : tsl_card_triangles(card);
    budget -= TSL_MIN(cards->triangle_count - triangles, tsl_cap_budget(budget));
    if (budget >= triangles) return cards;
    bool modelled = cards->cards[cards->count - 1].form == TSL_FORM_MODELLED;
    float share = lerpf(0.07f, 1, (float)budget / (float)triangles);
    // A strip with too few rows stands off the head at its corners.
    float had = (float)triangles / (float)count;
    float each = kind == TUBES ? IN_OPEN_TUBE
                               : maxf(minf(had, 6), modelled ? 0 : minf(0.65f * had, IN_OPEN_TUBE));
    size_t kept = (size_t)maxf(
        minf((float)count * (kind == TUBES || modelled ? 1 : share), (float)budget / each), 1);
    if (kept >= count) return cards;
    tsl_cards *pruned = tsl_prune_cards(scope, cards, kept, &options->elevations);
    // A little widening of strips would only blur their outline.
    float growth = (float)tsl_pow((float)count / (float)kept, kind == TUBES ? 0.5 : 0.33);
    if (pruned) widen(pruned, clampf(kind == TUBES || modelled ? growth : growth / 1.16f, 1, 2));
    return pruned;
}

// Gives a tube fewer sides, as wide on average as before; or leaves out the side towards the head.
static void draft_tube(tsl_scope *scope, tsl_cards_draft *draft, const tsl_cards *cards,
                       const tsl_card *card, float triangles) {
    const tsl_card_vertex *from = cards->vertices + card->first;
    float length = 1e-9f, girth = 0, had = (float)card->columns - 1;
    for (size_t row = 1; row < card->rows; row++) {
        tsl_vec3 middle = tsl_card_spine(cards, card, row);
        length += v3_distance(middle, tsl_card_spine(cards, card, row - 1));
        girth += 2 * TSL_PIF * v3_distance(middle, from[row * card->columns].position) /
                 (float)card->rows;
    }
    bool opens = triangles < IN_TUBE;
    float sides = opens ? 3 : minf((float)tsl_solid_sides(triangles, girth / length), had);
    // A profile's few corners are its shape.
    if (!opens && card->has_profile && triangles > 12 * had) sides = had;
    float swell = (float)(had * tsl_sin(TSL_PI / had) / (sides * tsl_sin(TSL_PI / sides)));
    tsl_card made = *card;
    made.columns = opens ? 3 : (uint32_t)sides + 1, made.form = opens ? TSL_FORM_CARD : card->form;
    tsl_card_vertex *to = tsl_draft_card(scope, draft, made);
    for (size_t row = 0; to && row < card->rows; row++, from += card->columns) {
        tsl_vec3 middle = tsl_card_spine(cards, card, row);
        for (size_t k = 0; k < made.columns; k++, to++) {
            float place = ((float)k + 0.5f * (float)opens) * had / sides,
                  whole = minf(floorf(place), had - 1), share = place - whole;
            const tsl_card_vertex *a = from + (size_t)whole, *b = a + 1;
            *to = share < 0.5f ? *a : *b;
            to->position = v3_lerp(
                middle, share == 1 ? b->position : v3_lerp(a->position, b->position, share), swell);
            to->normal = v3_unit(v3_lerp(a->normal, b->normal, share), a->normal);
            to->tangent = v3_unit(v3_lerp(a->tangent, b->tangent, share), a->tangent);
            to->uv.x = lerpf(a->uv.x, b->uv.x, share);
        }
    }
}

// One family, with fewer shells or sides if the budget is only this `share` of it.
static const tsl_cards *coarsen(tsl_scope *scope, const tsl_cards *cards, family kind, float budget,
                                float share) {
    float shells = 0;
    for (size_t c = 0; c < cards->count; c++) shells += cards->cards[c].form == TSL_FORM_SHELL;
    // Each shell has hair of its own, so they go last of all. The innermost always stays.
    float kept = floorf(clampf(budget / IN_SHELL, 1, shells)), owed = 0;
    tsl_cards_draft draft = {0};
    for (size_t c = 0; c < cards->count; c++) {
        const tsl_card *card = &cards->cards[c];
        if (family_of(card) != kind) continue;
        if (card->form == TSL_FORM_SHELL && share < 1) {
            if ((owed -= kept) + kept > 0) continue;
            owed += shells;
        }
        if (kind == TUBES && share < 1)
            draft_tube(scope, &draft, cards, card, share * (float)tsl_card_triangles(card));
        else
            tsl_draft_copy(scope, &draft, cards, c);
    }
    return tsl_cards_from(scope, cards, &draft);
}

static const tsl_cards *reduce(tsl_scope *scope, const tsl_cards *cards, family kind,
                               const tsl_decimate_options *options) {
    if (cards && kind != DOMES) cards = prune_for(scope, cards, kind, options);
    if (!cards || cards->triangle_count <= options->triangles) return cards;
    if (kind == MESHES) return tsl_simplify_cards(scope, cards, options->triangles);
    return tsl_thin_cards(scope, cards,
                          (tsl_thinning){{options->triangles},
                                         kind == TUBES && options->triangles >= 4 * cards->count,
                                         .refits = true});
}

static tsl_cards *to_budget(tsl_scope *scope, const tsl_cards *cards,
                            tsl_decimate_options options) {
    size_t had[FAMILIES] = {0}, left = options.triangles, rest = cards->triangle_count;
    for (size_t c = 0; c < cards->count; c++)
        had[family_of(&cards->cards[c])] += tsl_card_triangles(&cards->cards[c]);
    tsl_cards_draft draft = {0};
    for (int kind = FAMILIES - 1; kind >= 0; rest -= had[kind--]) {
        if (!had[kind]) continue;
        // Domes cover most for their triangles.
        size_t extra = kind == DOMES ? had[kind] / 2 : 0;
        options.triangles = TSL_MAX(left * (had[kind] + extra) / (rest + extra),
                                    TSL_MIN(left, kind == DOMES ? 18 : 2));
        float budget = (float)options.triangles;
        const tsl_cards *own = reduce(
            scope, coarsen(scope, cards, kind, budget, budget / (float)had[kind]), kind, &options);
        if (own && (own->triangle_count > left || !options.triangles))
            tsl_fail(scope->context, TSL_INVALID,
                     "these cards cannot be made so simple; raise the budget");
        if (!own || scope->context->status) return NULL;
        for (size_t c = 0; c < own->count; c++) tsl_draft_copy(scope, &draft, own, c);
        left -= own->triangle_count;
    }
    return tsl_cards_from(scope, cards, &draft);
}

// Modelled cards that are whole grids are thinned as strips are.
static const tsl_cards *as_grids(tsl_scope *scope, const tsl_cards *cards) {
    tsl_cards_draft draft = {0};
    for (size_t c = 0; c < cards->count; c++)
        if (tsl_draft_copy(scope, &draft, cards, c) && tsl_is_grid(cards, &cards->cards[c]))
            ((tsl_card *)draft.cards.items)[c].own_triangles = 0;
    return tsl_cards_from(scope, cards, &draft);
}

tsl_status tsl_cards_decimate(tsl_context *context, const tsl_cards *cards,
                              const tsl_decimate_options *options, tsl_cards **out) {
    TSL_SCOPE(scope, context);
    const tsl_cards *now = as_grids(scope, cards);
    tsl_cards *thinned = NULL;
    if (now && (options->fold > 0 || options->curvature > 0))
        now = thinned = tsl_thin_cards(
            scope, now, (tsl_thinning){{0, options->fold, options->curvature}, .refits = true});
    if (now && options->triangles && now->triangle_count > options->triangles)
        thinned = to_budget(scope, now, *options);
    TSL_TRY(context->status);
    if (!thinned || thinned->triangle_count == cards->triangle_count)
        return TSL_PUBLISH(context, out, cards);
    tsl_clear_body(context, thinned, true);
    if (options->keeps_outline)
        tsl_fit_outline(context, thinned, cards, NULL, &options->elevations);
    tsl_report_exposure(context, thinned);
    return TSL_PUBLISH(context, out, thinned);
}
