// The shaping operators. Each keeps ids, point counts, roots and attributes, and `*out` shares all
// but positions with `hair`. Lengths are metres and angles degrees. Fields are sampled at rest, and
// `mask` is how much of the change to keep.
#pragma once

#include "geometry/collider/collider.h"
#include "geometry/field/field.h"
#include "geometry/mesh/mesh.h"

typedef struct tsl_comb_options {
    bool parted;
    float parting;      // its angle from the top of the head, towards the character's left
    float crown;        // its angle behind the top of the head
    float roughness;    // of the parting
    tsl_vec3 direction; // if it is not zero, all hair goes this way, and not away from the crown
    float whorl, whorl_size; // its turn, anticlockwise, and the cranium radii over which that fades
    float whorl_side;        // its angle towards the character's left
    const tsl_field *const
        *flow;              // NULL, or x, y and z of a direction that wins as it nears length 1
    const tsl_field *angle; // above the scalp
    const tsl_field *sweep; // backwards, for hair near the forehead
    const tsl_field *turn;  // about the scalp's normal
    const tsl_field *bend;  // towards the scalp, from root to tip
    const tsl_field *mask;
} tsl_comb_options;

// Lays each strand out afresh from its root, keeping its segment lengths. A parting sets `region`.
tsl_status tsl_comb(tsl_context *context, const tsl_strands *hair, const tsl_comb_options *options,
                    tsl_strands **out);

typedef struct tsl_drape_options {
    const tsl_mesh *over;
    const tsl_field *volume; // how far the top layer stands off the body
    const tsl_field *hold; // the distance over which a strand's own direction gives way to gravity
    const tsl_field *face; // 1 steers hair clear of the face
    const tsl_field
        *front; // the share of side hair that falls before the shoulders; NULL steers none
    const tsl_field *mask;
} tsl_drape_options;

// Lets strands fall over the body in layers, the highest roots outermost. Keeps segment lengths.
tsl_status tsl_drape(tsl_context *context, const tsl_strands *hair,
                     const tsl_drape_options *options, tsl_strands **out);

typedef struct tsl_length_options {
    const tsl_field *to; // NULL starts from the strand's own length
    const tsl_field *scale, *add, *mask;
} tsl_length_options;

// Cuts each strand, or grows it straight on.
tsl_status tsl_length(tsl_context *context, const tsl_strands *hair,
                      const tsl_length_options *options, tsl_strands **out);

typedef enum tsl_unit_of_hair { TSL_EACH_PLACE, TSL_EACH_STRAND, TSL_EACH_CLUMP } tsl_unit_of_hair;

typedef struct tsl_scraggle_options {
    const tsl_field *amount, *size;
    const tsl_field *lift; // away from the body
    const tsl_field *mask;
    int octaves;
    int per; // a tsl_unit_of_hair: what wanders as one
    uint32_t seed;
} tsl_scraggle_options;

// Displaces points by smooth noise.
tsl_status tsl_scraggle(tsl_context *context, const tsl_strands *hair,
                        const tsl_scraggle_options *options, tsl_strands **out);

typedef struct tsl_loft_options {
    const tsl_field *angle, *mask;
} tsl_loft_options;

// Turns each segment away from the scalp, at most until it stands upright. Keeps segment lengths.
tsl_status tsl_loft(tsl_context *context, const tsl_strands *hair, const tsl_loft_options *options,
                    tsl_strands **out);

typedef struct tsl_clump_options {
    const tsl_field *size; // the mean distance between neighbouring centres
    const char *by;        // if set, an index attribute whose groups are the clumps
    const tsl_field *amount, *mask;
    uint32_t seed;
} tsl_clump_options;

// Draws strands towards centre strands of their own region, and sets `clump`. Smaller clumps nest
// inside larger ones, whichever came first. `amount` and `mask` see the new `clump`.
tsl_status tsl_clump(tsl_context *context, const tsl_strands *hair,
                     const tsl_clump_options *options, tsl_strands **out);

// The helix rides on a frame carried along the strand, so it cannot flip where the strand bends.
typedef struct tsl_curl_options {
    const tsl_field *radius;
    const tsl_field *pitch;    // of centre line for each turn; negative winds left-handed
    const tsl_field *phase;    // NULL is random for each clump, or each strand if there are none
    const tsl_field *flatten;  // 1 makes a wave in a plane...
    const tsl_field *tilt;     // ...which at 0 lies along the body
    const tsl_field *reversal; // mean turns between changes of hand; 0 for none
    const tsl_field *mask;
    uint32_t seed;
} tsl_curl_options;

// Winds each strand about its own centre line. Warns below 5 points a turn.
tsl_status tsl_curl(tsl_context *context, const tsl_strands *hair, const tsl_curl_options *options,
                    tsl_strands **out);

typedef struct tsl_push_out_options {
    const tsl_collider *collider;
    const tsl_field *margin; // eased in from the root
    const tsl_field *mask;
} tsl_push_out_options;

// Moves the points that are inside the collider, or within the margin, out to the margin.
tsl_status tsl_push_out(tsl_context *context, const tsl_strands *hair,
                        const tsl_push_out_options *options, tsl_strands **out);

typedef struct tsl_cut_options {
    const tsl_field *where; // per point: strands end where it first rises above 0
    const tsl_mesh *shape;  // if set, they also end where they first leave it
    const tsl_field *least; // length that is always left
    const tsl_field *mask;
} tsl_cut_options;

tsl_status tsl_cut(tsl_context *context, const tsl_strands *hair, const tsl_cut_options *options,
                   tsl_strands **out);

typedef struct tsl_gather_options {
    const tsl_mesh *body;
    tsl_vec3 toward;         // the tie's direction from the cranium's centre...
    tsl_dvec3 at;            // ...or, if that is zero, its place in the world
    float radius, hold;      // of the tie; how far the tail goes before it falls
    const tsl_field *spread; // the tail's radius beyond the tie's, per point
    const tsl_field *volume; // how far hair stands off the scalp on its way
    const tsl_field *tail;   // its length; NULL keeps each strand's
    const char *by;          // an index attribute whose groups are each tied over their own middle
    const tsl_field *mask;   // chooses the strands where it is a half or more
    const tsl_field *const *flow; // NULL, or the way that hair leaves each root, as for combing
} tsl_gather_options;

// Draws strands over the head into a tie, and hangs them from it. Sets `tie`, the length before it,
// and `bunch`, which numbers the ties on from any earlier ones. Loose hair has -1 and 0.
tsl_status tsl_gather(tsl_context *context, const tsl_strands *hair,
                      const tsl_gather_options *options, tsl_strands **out);

typedef enum tsl_plaiting { TSL_TWIST, TSL_BRAID, TSL_BUN } tsl_plaiting;

typedef struct tsl_plait_options {
    int kind;       // a tsl_plaiting
    const char *by; // an index attribute whose groups are plaited apart, or NULL for all as one
    int plies;      // of a twist
    float turns;    // of a bun
    float start;    // metres past the tie, or past the root if there is none
    const tsl_field *radius, *pitch, *mask;
} tsl_plait_options;

// Lays each group's strands about its mean line.
tsl_status tsl_plait(tsl_context *context, const tsl_strands *hair,
                     const tsl_plait_options *options, tsl_strands **out);

typedef struct tsl_feed_in_options {
    const tsl_strands *along; // paths from tsl_skin_curves
    const tsl_mesh *body;
    float radius, pitch;     // where the plait is widest
    float tail;              // metres that it hangs past the end of its path
    bool over;               // plies cross over the middle, as in a French braid, and not under
    const tsl_field *length; // how far each strand stays in the plait, at most
    const tsl_field *volume; // how far it stands off the scalp on its way there
    uint32_t seed;
} tsl_feed_in_options;

// Plaits hair along the nearest path. Sets `region` to that path's number, and `tie` to the length
// that lies on the head.
tsl_status tsl_feed_in(tsl_context *context, const tsl_strands *hair,
                       const tsl_feed_in_options *options, tsl_strands **out);

typedef struct tsl_tuck_options {
    const tsl_mesh *under, *body;
    const tsl_field *margin, *mask;
} tsl_tuck_options;

// Presses hair between the head and a hat, which may be an open shell.
tsl_status tsl_tuck(tsl_context *context, const tsl_strands *hair, const tsl_tuck_options *options,
                    tsl_strands **out);

// These five keep each segment's length.

typedef struct tsl_smooth_options {
    const tsl_field *size, *mask; // bends shorter than `size` are ironed out
} tsl_smooth_options;

tsl_status tsl_smooth(tsl_context *context, const tsl_strands *hair,
                      const tsl_smooth_options *options, tsl_strands **out);

typedef struct tsl_straighten_options {
    const tsl_field *amount, *mask; // 1 turns each segment along the line from root to tip
} tsl_straighten_options;

tsl_status tsl_straighten(tsl_context *context, const tsl_strands *hair,
                          const tsl_straighten_options *options, tsl_strands **out);

typedef struct tsl_roll_options {
    const tsl_field *angle;  // through which the end turns under; negative flicks it out
    const tsl_field *length; // of the end that turns
    const tsl_field *mask;
} tsl_roll_options;

tsl_status tsl_roll(tsl_context *context, const tsl_strands *hair, const tsl_roll_options *options,
                    tsl_strands **out);

typedef struct tsl_rotate_options {
    tsl_vec3 axis; // zero for the scalp's normal
    const tsl_field *angle, *mask;
} tsl_rotate_options;

tsl_status tsl_rotate(tsl_context *context, const tsl_strands *hair,
                      const tsl_rotate_options *options, tsl_strands **out);

typedef struct tsl_displace_options {
    tsl_vec3 direction; // zero for the scalp's normal
    const tsl_field *amount, *mask;
    bool keep_length; // if not, this one stretches
} tsl_displace_options;

tsl_status tsl_displace(tsl_context *context, const tsl_strands *hair,
                        const tsl_displace_options *options, tsl_strands **out);

typedef struct tsl_restore_length_options {
    const tsl_strands *from; // the same strands, with the lengths wanted
    const tsl_field *mask;
} tsl_restore_length_options;

tsl_status tsl_restore_length(tsl_context *context, const tsl_strands *hair,
                              const tsl_restore_length_options *options, tsl_strands **out);

typedef struct tsl_relax_options {
    const tsl_field *amount, *mask;
} tsl_relax_options;

// Turns each segment towards the mean of those of the nearest strands in its region.
tsl_status tsl_relax(tsl_context *context, const tsl_strands *hair,
                     const tsl_relax_options *options, tsl_strands **out);
