// Plays a shot as a host would, and prints a digest of each array at several times. It has no
// manifest, so on Windows only the player itself can make sense of the accent.
#include <stdio.h>
#include <tousle_player.h>

int main(void) {
    tsl_player_error error;
    const tsl_player *player = tsl_player_open("été/shot.tousle", 1, &error);
    if (!player) return puts(error.message), 1;
    for (int step = 2; step < 12; step += 3) {
        const tsl_player_frame *frame =
            tsl_player_at(player, step / 48.0, TSL_PLAYER_VELOCITY, &error);
        if (!frame) return puts(error.message), 1;
        for (size_t i = 0; i < frame->array_count; i++) {
            const tsl_player_array *array = &frame->arrays[i];
            size_t count = array->domain == TSL_PLAYER_PER_POINT ? frame->points : frame->strands;
            uint32_t digest = 2166136261;
            for (size_t k = 0; k < count * (size_t)array->components * 4; k++)
                digest = (digest ^ ((const uint8_t *)array->data)[k]) * 16777619;
            printf("%d %s %u %08x\n", step, array->name, (unsigned)count, (unsigned)digest);
        }
        tsl_player_release(frame);
    }
    tsl_player_close(player);
    return 0;
}
