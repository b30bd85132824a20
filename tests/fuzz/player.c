// Plays a .tousle file. Mutations seldom get through the manifest's compression, so any bytes that
// follow the file are taken as its manifest, in plain text.
#include "fuzz.h"

#include "player/tousle_player.h"

enum { SIZE_AT = 16, MANIFEST_AT = 24, HEADER = 40 };

static const char *with_manifest(tsl_scope *scope, const char *bytes, size_t size) {
    uint64_t end = 0;
    if (size > HEADER) memcpy(&end, bytes + SIZE_AT, sizeof end);
    if (end < HEADER || end >= size) return fuzz_path(bytes, size);
    const char *packed = tsl_pack(scope, bytes + end, size - end, (tsl_packing){0});
    uint64_t chunk[2] = {tsl_block_size(packed)}; // its size, and a checksum that is not read
    char *whole = tsl_alloc(scope, end + sizeof chunk + chunk[0], 1);
    memcpy(whole, bytes, end), memcpy(whole + MANIFEST_AT, &end, sizeof end);
    memcpy(whole + end, chunk, sizeof chunk), memcpy(whole + end + sizeof chunk, packed, chunk[0]);
    return fuzz_path(whole, tsl_block_size(whole));
}

static void use(tsl_scope *scope, const tsl_player_frame *frame) {
    fuzz_require(frame->offsets[frame->strands] == frame->points, "the counts add up",
                 scope->context);
    for (size_t a = 0; a < frame->array_count; a++) {
        size_t size = frame->points * 4 * (size_t)frame->arrays[a].components;
        fuzz_require(tsl_player_copy(frame, frame->arrays[a].name, TSL_PLAYER_PER_POINT, NULL,
                                     tsl_alloc(scope, size, 1), size, NULL),
                     "each array can be copied", scope->context);
    }
    tsl_player_bounds(frame, (double[6]){0});
}

FUZZ(scope, bytes, size) {
    tsl_player_error error = {""};
    const tsl_player *player =
        tsl_player_open(with_manifest(scope, bytes, size), size % 3 ? 1 : 0.5, &error);
    for (int step = 0; player && step < 2; step++) {
        double seconds = player->time_count ? player->times[0] + 0.01 * step : 0;
        const tsl_player_frame *frame =
            tsl_player_at(player, seconds, step ? TSL_PLAYER_VELOCITY : 0, &error);
        fuzz_require(frame || error.message[0], "a failure has a message", scope->context);
        if (frame) use(scope, frame);
        tsl_player_release(frame);
    }
    fuzz_require((player || error.message[0]) && !strchr(error.message, '\n'),
                 "an error is one line", scope->context);
    tsl_player_close(player);
}
