// The heart of a renderer's hair procedural: it opens a .tousle file, and hands the renderer the
// curves at each motion key of one frame. The renderer here is two functions that print what they
// get.
//
//     cc procedural.c $(pkg-config --cflags --libs tousle-player) -o procedural
//     ./procedural shot.tousle FRAME [SHARE]
#include <stdio.h>
#include <stdlib.h>
#include <tousle_player.h>

// The shutter's samples, as offsets in frames.
static const double SHUTTER[] = {-0.25, 0, 0.25};

// From Tousle's metres with Y up into this renderer's centimetres with Z up.
static const double TO_RENDERER[12] = {100, 0, 0, 0, 0, 0, -100, 0, 0, 100, 0, 0};

// Replace these two with the calls that make a curves node in your renderer.
static void renderer_curves(size_t count, const uint32_t *offsets, const float *diameters,
                            const float *colors) {
    printf("%zu curves, %u points; the first is %.4g cm wide\n", count, offsets[count],
           count ? diameters[0] : 0);
    if (colors && count)
        printf("and has the colour %.3f %.3f %.3f\n", colors[0], colors[1], colors[2]);
}

static void renderer_motion_key(double offset, const float *points, size_t count) {
    const float *last = points + 3 * (count - 1);
    printf("at %+.2f the last point is %.4f %.4f %.4f\n", offset, last[0], last[1], last[2]);
}

// One of the frame's arrays, with a value for each point, in the renderer's space. NULL if it has
// none.
static float *per_point(const tsl_player_frame *frame, const char *name, int components) {
    size_t size = frame->points * (size_t)components * sizeof(float);
    float *values = size ? malloc(size) : NULL;
    if (values &&
        tsl_player_copy(frame, name, TSL_PLAYER_PER_POINT, TO_RENDERER, values, size, NULL))
        return values;
    free(values);
    return NULL;
}

// A renderer may call this from any thread, and for several frames of one player at once.
static int expand(const tsl_player *player, double frame_number, tsl_player_error *error) {
    double fps = player->fps > 0 ? player->fps : 24;
    size_t keys = player->time_count > 1 ? sizeof SHUTTER / sizeof *SHUTTER : 1;
    for (size_t key = 0; key < keys; key++) {
        double offset = keys > 1 ? SHUTTER[key] : 0;
        const tsl_player_frame *frame =
            tsl_player_at(player, (frame_number + offset) / fps, 0, error);
        if (!frame) return 0;
        float *points = per_point(frame, "position", 3);
        if (key == 0) {
            float *widths = per_point(frame, "width", 1), *colors = per_point(frame, "color", 3);
            if (widths) renderer_curves(frame->strands, frame->offsets, widths, colors);
            free(widths), free(colors);
        }
        if (points) renderer_motion_key(offset, points, frame->points);
        free(points);
        tsl_player_release(frame);
    }
    return 1;
}

int main(int count, char **words) {
    if (count < 3) return fputs("usage: procedural FILE FRAME [SHARE]\n", stderr), 2;
    // A procedural would choose the share from the hair's size on the screen.
    double share = count > 3 ? strtod(words[3], NULL) : 1;
    tsl_player_error error;
    const tsl_player *player = tsl_player_open(words[1], share, &error);
    int done = player && expand(player, strtod(words[2], NULL), &error);
    if (!done) fprintf(stderr, "%s: %s\n", words[1], error.message);
    tsl_player_close(player);
    return !done;
}
