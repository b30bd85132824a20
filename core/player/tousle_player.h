// Plays the hair in a .tousle file: dense strands at any time, with the bytes that Tousle gives.
// Link with -ltousle_player. docs/player.md is the guide.
//
// Space is in metres with Y up, time is in seconds, and frame n is at n / fps. Any threads may call
// these functions at once, on one player too. Nothing is printed, and a damaged file is an error.
#pragma once

#include <stddef.h>
#include <stdint.h>

#if !defined TSL_PLAYER_API && defined __GNUC__
#define TSL_PLAYER_API __attribute__((visibility("default")))
#elif !defined TSL_PLAYER_API
#define TSL_PLAYER_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

// Filled by a call that fails; pass NULL to ignore it. The message does not name the file.
typedef struct tsl_player_error {
    char message[1024];
} tsl_player_error;

// An open file. Members may be added at the end of this struct and of tsl_player_frame.
typedef struct tsl_player {
    size_t strands, points; // at rest, of the share that was asked for
    double fps;             // 0 for still hair
    size_t time_count;      // of the stored samples; with fewer than two, nothing moves
    const double *times;    // ascending
    int dense; // 1 if each frame is stored whole, so its counts and attributes may vary
} tsl_player;

// `share` is above 0 and at most 1. Below 1, the same even share of the hairs is played in every
// frame, and they are widened to cover as much as all would. Returns NULL on failure.
TSL_PLAYER_API const tsl_player *tsl_player_open(const char *path, double share,
                                                 tsl_player_error *error);

// Frames outlive their player. This accepts NULL.
TSL_PLAYER_API void tsl_player_close(const tsl_player *player);

enum { TSL_PLAYER_PER_STRAND, TSL_PLAYER_PER_POINT };

enum {
    TSL_PLAYER_SCALAR, // floats that do not change with space, such as colours and UVs
    TSL_PLAYER_LENGTH, // floats in metres
    TSL_PLAYER_VECTOR, // three floats that turn with the hair
    TSL_PLAYER_POINT,  // three floats, measured from the frame's origin
    TSL_PLAYER_INDEX,  // uint32_t
};

typedef struct tsl_player_array {
    const char *name;
    int domain, meaning; // from the two lists above
    int components;      // 1 to 4, of four bytes each
    const void *data;
} tsl_player_array;

// The hair at one time, as polylines from root to tip. It never changes.
// The arrays are "position", "id", "width" (a diameter), then any other attributes by name, such as
// "color" (linear RGB), "root_uv" and "velocity" (metres a second).
typedef struct tsl_player_frame {
    size_t strands, points;
    const uint32_t *offsets; // strand i has the points offsets[i] to offsets[i + 1] - 1
    double origin[3];
    size_t array_count;
    const tsl_player_array *arrays;
} tsl_player_frame;

enum {
    TSL_PLAYER_VELOCITY = 1, // add "velocity", from the hair one sample before and one after
    TSL_PLAYER_REST = 2,     // give the rest pose, whatever the time
};

// The hair at any time; it holds still beyond the ends. `flags` is 0 or a sum of those above.
// The last three times are kept, so playing in order costs little more with velocities.
// Returns NULL on failure, after which the player can still be used.
TSL_PLAYER_API const tsl_player_frame *tsl_player_at(const tsl_player *player, double seconds,
                                                     int flags, tsl_player_error *error);

// This accepts NULL.
TSL_PLAYER_API void tsl_player_release(const tsl_player_frame *frame);

// NULL if the frame has no such array.
TSL_PLAYER_API const tsl_player_array *tsl_player_find(const tsl_player_frame *frame,
                                                       const char *name);

// Writes an array into the caller's `size` bytes, which must be exactly enough. In the other
// `domain`, a strand's value is repeated for its points, or its root's value is taken.
// Points are written in the world. If `transform` is not NULL, it is a 3 x 4 matrix, row by row,
// that takes points, vectors and lengths on into the caller's space. Returns 1, or 0 on failure.
TSL_PLAYER_API int tsl_player_copy(const tsl_player_frame *frame, const char *name, int domain,
                                   const double *transform, void *out, size_t size,
                                   tsl_player_error *error);

// The least x, y and z in the world and then the greatest, with room for the widths.
TSL_PLAYER_API void tsl_player_bounds(const tsl_player_frame *frame, double box[6]);

// How many threads work on a frame, for all players; 0, the default, is one for each processor.
// The bytes are the same with any number.
TSL_PLAYER_API void tsl_player_set_threads(int count);

#ifdef __cplusplus
}
#endif
