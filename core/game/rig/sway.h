// Vertex animation. Channels of game state pass through damped springs, which give a few uniforms;
// those and a vertex's own strength and timing say how far it moves. scripts/shaders has the same.
#pragma once

#include "game/rig/rigging.h"

enum { TSL_SPEED, TSL_FORWARD, TSL_SIDE, TSL_RISE, TSL_TURN, TSL_CHANNELS };

typedef struct tsl_sway_settings {
    double strength, damping; // x'' = strength * (target - x) - damping * x'
    double trail, lift;       // metres for each unit of a channel
    double swing, whirl;      // metres for each unit a second
    double limit;             // metres that those approach together
    double wave, frequency, bend, noise, idle;
} tsl_sway_settings;

typedef struct tsl_channels {
    double value[TSL_CHANNELS], rate[TSL_CHANNELS];
} tsl_channels;

// Exact for targets that go steadily from `from` to `to`, so no frame rate changes the result.
void tsl_channels_step(tsl_channels *channels, const tsl_sway_settings *settings,
                       const double *from, const double *to, double seconds);

typedef struct tsl_sway_uniforms {
    float push[4]; // metres along X, Y and Z; radians about Y
    float wave[4]; // metres; cycles; cycles of lag at full strength; metres of noise
} tsl_sway_uniforms;

tsl_sway_uniforms tsl_sway_uniforms_of(const tsl_channels *channels,
                                       const tsl_sway_settings *settings, double seconds);

typedef struct tsl_sway_options {
    tsl_sway_uniforms uniforms;
    const tsl_cards *rest;
    const tsl_strands *probes; // which say how the head has turned since rest
} tsl_sway_options;

tsl_status tsl_cards_sway(tsl_context *context, const tsl_cards *cards,
                          const tsl_sway_options *options, tsl_cards **out);

typedef struct tsl_sway_fit {
    tsl_takes takes;
    const double *targets;      // of the channels, for each sample
    tsl_sway_settings settings; // the first six are changed; the wave and noise are left out
    double error, still_error;  // metres, with that sway and with none
} tsl_sway_fit;

tsl_status tsl_fit_sway(tsl_context *context, const tsl_cards *cards, tsl_sway_fit *fit);
