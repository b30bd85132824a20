#include "game/rig/sway.h"

#include "game/rig/search.h"

static const float NOISE_SCALE = 40; // radians to the metre

void tsl_channels_step(tsl_channels *channels, const tsl_sway_settings *settings,
                       const double *from, const double *to, double seconds) {
    if (!(seconds > 0)) return;
    double k = settings->strength, half = settings->damping / 2, squared = k - half * half;
    double rate = sqrt(fabs(squared)), even = tsl_exp(-half * seconds), odd = even * seconds;
    if (squared > 1e-9) {
        odd = even * tsl_sin(rate * seconds) / rate, even *= tsl_cos(rate * seconds);
    } else if (squared < -1e-9) {
        double slow = tsl_exp((rate - half) * seconds), fast = tsl_exp(-(rate + half) * seconds);
        even = (slow + fast) / 2, odd = (slow - fast) / (2 * rate);
    }
    for (int i = 0; i < TSL_CHANNELS; i++) {
        // The spring would settle into following the target a fixed distance behind.
        double slope = (to[i] - from[i]) / seconds, lag = 2 * half * slope / k;
        double x = channels->value[i] - from[i] + lag, v = channels->rate[i] - slope;
        channels->value[i] = to[i] - lag + x * even + (v + half * x) * odd;
        channels->rate[i] = slope + v * even - (k * x + half * v) * odd;
    }
}

tsl_sway_uniforms tsl_sway_uniforms_of(const tsl_channels *channels,
                                       const tsl_sway_settings *settings, double seconds) {
    const double *value = channels->value, *rate = channels->rate;
    double push[] = {settings->trail * value[TSL_SIDE] + settings->swing * rate[TSL_SIDE],
                     settings->lift * value[TSL_RISE] + settings->swing * rate[TSL_RISE],
                     settings->trail * value[TSL_FORWARD] + settings->swing * rate[TSL_FORWARD],
                     settings->trail * value[TSL_TURN] + settings->whirl * rate[TSL_TURN]};
    double reach =
        push[0] * push[0] + push[1] * push[1] + push[2] * push[2] + 0.01 * push[3] * push[3];
    double scale = -1 / sqrt(1 + reach / (settings->limit * settings->limit));
    // Every wave in the shader repeats after ten cycles, which keeps the number small.
    double cycles = seconds * settings->frequency, speed = fabs(value[TSL_SPEED]);
    return (tsl_sway_uniforms){{(float)(push[0] * scale), (float)(push[1] * scale),
                                (float)(push[2] * scale), (float)(push[3] * scale)},
                               {(float)(settings->wave * speed),
                                (float)(cycles - 10 * floor(cycles / 10)), (float)settings->bend,
                                (float)(settings->noise * (speed + settings->idle))}};
}

static tsl_vec3 sway_of(const tsl_card_vertex *vertex, tsl_vec3 pivot,
                        const tsl_sway_uniforms *by) {
    const float *push = by->push, *wave = by->wave;
    tsl_vec3 arm = v3_sub(vertex->position, pivot), normal = vertex->normal;
    tsl_vec3 move = v3(push[0] + push[3] * arm.z, 0, push[2] - push[3] * arm.x);
    if (wave[0] != 0 || wave[3] != 0) {
        double phase = 2 * TSL_PI * (wave[1] - vertex->timing - wave[2] * vertex->strength),
               clock = 2 * TSL_PI * wave[1];
        move = v3_madd(move, normal, wave[0] * 0.6f * (float)tsl_sin(phase));
        move = v3_madd(move, vertex->tangent, wave[0] * 0.8f * (float)tsl_cos(phase));
        move = v3_madd(move,
                       v3((float)tsl_sin(0.7 * clock + NOISE_SCALE * arm.y + 11 * vertex->timing),
                          (float)tsl_sin(1.3 * clock + NOISE_SCALE * arm.z + 17 * vertex->timing),
                          (float)tsl_sin(1.9 * clock + NOISE_SCALE * arm.x + 23 * vertex->timing)),
                       wave[3]);
    }
    move = v3_reject(move, v3_cross(vertex->tangent, normal));
    move = v3_madd(move, v3(normal.x, 0.7f, normal.z), maxf(push[1], 0));
    move.y += 0.25f * minf(push[1], 0);
    move = v3_madd(move, normal, -0.8f * minf(v3_dot(move, normal), 0));
    return v3_scale(move, vertex->strength);
}

tsl_status tsl_cards_sway(tsl_context *context, const tsl_cards *cards,
                          const tsl_sway_options *options, tsl_cards **out) {
    TSL_SCOPE(scope, context);
    const tsl_cards *rest =
        options->rest->vertex_count == cards->vertex_count ? options->rest : cards;
    tsl_cards *swayed = tsl_cards_edit(scope, cards);
    TSL_TRY(context->status);
    tsl_quat turn = tsl_probe_carriage(options->probes, 0).turn;
    for (size_t i = 0; i < cards->vertex_count; i++) {
        tsl_vec3 move = sway_of(&rest->vertices[i], rest->cranium.centre, &options->uniforms);
        if (!v3_finite(move))
            return tsl_fail(context, TSL_INVALID, "the channels are too large; scale them down");
        swayed->vertices[i].position = v3_add(cards->vertices[i].position, quat_rotate(turn, move));
    }
    return TSL_PUBLISH(context, out, swayed);
}

typedef struct trial {
    const tsl_cards *cards;
    const tsl_sway_fit *fit;
} trial;

static tsl_sway_settings settings_from(const tsl_sway_fit *fit, const float *numbers) {
    tsl_sway_settings settings = fit->settings;
    settings.strength = tsl_by_ratio(4, 400, numbers[0]),
    settings.damping = tsl_by_ratio(1, 40, numbers[1]);
    double *gains[] = {&settings.trail, &settings.lift, &settings.swing, &settings.whirl};
    for (int i = 0; i < 4; i++) *gains[i] = 2 * numbers[2 + i] * numbers[2 + i];
    return settings;
}

static float misfit(const float *numbers, const void *user) {
    const trial *job = user;
    const tsl_takes *takes = &job->fit->takes;
    tsl_sway_settings settings = settings_from(job->fit, numbers);
    settings.wave = settings.noise = 0;
    tsl_channels channels = {0};
    float sum = 0;
    size_t frame = 0, count = 0;
    for (const tsl_frame_sample *now; (now = takes->samples[frame]); frame++) {
        const double *target = job->fit->targets + frame * TSL_CHANNELS;
        if (frame % takes->frames)
            tsl_channels_step(&channels, &settings, target - TSL_CHANNELS, target, takes->step);
        else
            channels = (tsl_channels){0};
        tsl_sway_uniforms uniforms = tsl_sway_uniforms_of(&channels, &settings, 0);
        for (size_t i = frame % 3; i < TSL_SAMPLE_VERTICES; i += 3, count++) {
            tsl_vec3 miss = v3_sub(
                sway_of(tsl_sample_vertex(job->cards, i), job->cards->cranium.centre, &uniforms),
                now->vertex_moves[i]);
            sum += v3_dot(miss, miss);
        }
    }
    return sum / (float)count;
}

tsl_status tsl_fit_sway(tsl_context *context, const tsl_cards *cards, tsl_sway_fit *fit) {
    trial job = {cards, fit};
    const float still[6] = {0};
    fit->error = fit->still_error = sqrtf(misfit(still, &job));
    fit->settings.trail = fit->settings.lift = fit->settings.swing = fit->settings.whirl = 0;
    for (int start = 0; start < 3 && !tsl_check(context); start++) {
        float numbers[] = {0.3f + 0.25f * (float)start, 0.5f, 0.2f, 0.2f, 0.2f, 0.2f};
        double error = sqrtf(tsl_compass_search(misfit, &job, numbers, TSL_COUNT(numbers)));
        if (error < fit->error) fit->error = error, fit->settings = settings_from(fit, numbers);
    }
    return context->status;
}
