// A sparse correction to one frame of dense hair: only the points that move, in ten bytes each.
#pragma once

#include "geometry/collider/collider.h"
#include "geometry/field/field.h"

typedef struct tsl_keep_out_options {
    const tsl_collider *const *colliders; // NULL-terminated, or NULL
    const tsl_field *margin;              // metres, less near the root
    const tsl_field *mask;
} tsl_keep_out_options;

// Steers hair round the colliders, keeping the length of every edge. A strand is left exactly as it
// is up to where it first meets one.
tsl_status tsl_keep_out(tsl_context *context, const tsl_strands *hair,
                        const tsl_keep_out_options *options, tsl_strands **out);

typedef struct tsl_nudge {
    uint16_t point[2]; // low half first, so that nothing needs padding
    int16_t shift[3];  // in units
} tsl_nudge;

typedef struct tsl_overlay {
    uint32_t point_count, count;
    float unit; // metres
    tsl_nudge nudges[];
} tsl_overlay;

// What turns `hair` into `corrected`, to a 65,000th of the largest move.
tsl_status tsl_overlay_new(tsl_context *context, const tsl_strands *hair,
                           const tsl_strands *corrected, tsl_overlay **out);

// Whether a block from a file is a sound overlay.
bool tsl_overlay_is_sound(const tsl_overlay *overlay);

tsl_status tsl_overlay_apply(tsl_context *context, const tsl_strands *hair,
                             const tsl_overlay *overlay, tsl_strands **out);
