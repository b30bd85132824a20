// Heads, roots, growth and the shaping operators.
#include "bind.h"

typedef struct mask_options {
    const tsl_field *mask;
    bool refit;
} mask_options;

#define HEAD(kind, member) \
    { #member, BIND_##kind, BIND_MEMBER(head.member), .result = true }

KERNEL(blobs, tsl_blobs_options, "mesh", tsl_blobs(context, options, out), REQUIRED(NUMBERS, blobs),
       REQUIRED(NUMBERS, x), REQUIRED(NUMBERS, y), REQUIRED(NUMBERS, z), OPTION(DOUBLES, pole))
KERNEL(head_measure, tsl_head_options, "triangles", tsl_head_measure(context, in[0], options, out),
       INPUT("mesh"), OPTION(NAMES, faces), OPTION(BOOL, finds_tilt), OPTION(FLOATS, tilt),
       OPTION(BOOL, has_centre), OPTION(DOUBLES, centre), OPTION(FLOAT, radius),
       HEAD(DOUBLES, centre), HEAD(FLOATS, rotation), HEAD(FLOAT, radius), HEAD(FLOAT, width),
       HEAD(FLOAT, nose), HEAD(FLOAT, bridge), HEAD(FLOAT, mouth), HEAD(FLOAT, chin),
       HEAD(FLOAT, face), HEAD(FLOAT, ear_top), HEAD(FLOAT, ear_bottom), HEAD(FLOAT, ear_front),
       HEAD(FLOAT, ear_back), HEAD(FLOATS, tilt), HEAD(BOOL, has_face), HEAD(BOOL, has_ears))
KERNEL(outline, tsl_outline_options, "panorama", tsl_outline(context, options, out),
       OPTION(DOUBLES, centre), REQUIRED(FLOATS, rotation), REQUIRED(FLOAT, radius),
       REQUIRED(NUMBERS, points))
KERNEL(scalp_mask, mask_options, "scalp",
       tsl_scalp_mask(context, in[0], options->mask, options->refit, out), INPUT("scalp"),
       FIELD(mask), OPTION(BOOL, refit))

KERNEL(scatter, tsl_scatter_options, "hair", tsl_scatter(context, in[0], options, out),
       INPUT("scalp"), OPTION(SIZE, count), OPTION(DOUBLE, per_area), FIELD(density),
       OPTION(SIZE, points), OPTION(U32, seed))
KERNEL(interpolate, tsl_interpolate_options, "hair",
       tsl_interpolate(context, in[0], in[1], options, out), INPUT("hair"), INPUT("hair"),
       REQUIRED(SIZE, points), TYPED(CHOICE, weights, "nearest natural"), OPTION(FLOAT, split),
       OPTION(STRING, by), REQUIRED(SIZE, neighbours))
KERNEL(bind, tsl_bind_options, "hair", tsl_bind(context, in[0], in[1], options, out), INPUT("hair"),
       INPUT("scalp"), OPTION(BOOL, snap))

SHAPER(sprout, REQUIRED(SIZE, points), FIELD(length))
SHAPER(resample, OPTION(SIZE, points), OPTION(FLOAT, spacing), OPTION(BOOL, smooth))
SHAPER(comb, OPTION(BOOL, parted), OPTION(FLOAT, parting), OPTION(FLOAT, crown),
       OPTION(FLOAT, roughness), OPTION(FLOATS, direction), FIELD(angle), FIELD(sweep), FIELD(turn),
       FIELD(bend), FIELD(mask))
SHAPER(drape, REQUIRED_DATA(over, "mesh"), FIELD(volume), FIELD(hold), FIELD(face),
       OPTIONAL_FIELD(front), FIELD(mask))
SHAPER(length, OPTIONAL_FIELD(to), FIELD(scale), FIELD(add), FIELD(mask))
SHAPER(scraggle, FIELD(amount), FIELD(size), FIELD(lift), FIELD(mask), REQUIRED(INT, octaves),
       TYPED(CHOICE, per, "place strand clump"), OPTION(U32, seed))
SHAPER(loft, FIELD(angle), FIELD(mask))
SHAPER(clump, REQUIRED(FLOAT, size), OPTION(STRING, by), FIELD(amount), FIELD(mask),
       OPTION(U32, seed))
SHAPER(curl, FIELD(radius), FIELD(pitch), OPTIONAL_FIELD(phase), FIELD(flatten), FIELD(tilt),
       FIELD(reversal), FIELD(mask), OPTION(U32, seed))
SHAPER(push_out, REQUIRED_DATA(body, "mesh"), FIELD(margin), FIELD(mask))

EXPORTS(EXPORT(blobs), EXPORT(head_measure), EXPORT(outline), EXPORT(scalp_mask), EXPORT(scatter),
        EXPORT(interpolate), EXPORT(bind), EXPORT(sprout), EXPORT(resample), EXPORT(comb),
        EXPORT(drape), EXPORT(length), EXPORT(scraggle), EXPORT(loft), EXPORT(clump), EXPORT(curl),
        EXPORT(push_out))
