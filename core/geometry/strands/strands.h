// One immutable type for guides, dense hair and simulation output.
// Metres, Y up, facing +Z. Positions are floats relative to an origin held in double.
#pragma once

#include "base/hash.h"
#include "base/maths.h"
#include "base/memory.h"

typedef enum tsl_domain { TSL_PER_STRAND, TSL_PER_POINT } tsl_domain;

// What an attribute's numbers are, which decides how they are transformed and interpolated.
typedef enum tsl_meaning {
    TSL_SCALAR, // floats that do not change with space, such as colours and UVs
    TSL_LENGTH, // floats in metres
    TSL_VECTOR, // three floats that turn and scale with the hair
    TSL_POINT,  // three floats relative to the hair's origin
    TSL_INDEX,  // uint32_t, never interpolated
} tsl_meaning;

enum { TSL_NAME_SIZE = 64, TSL_MAX_ATTRIBUTES = 32, TSL_MAX_POINTS = 65536 };

typedef struct tsl_attribute {
    char name[TSL_NAME_SIZE];
    tsl_domain domain;
    tsl_meaning meaning;
    int components; // 1 to 4, of four bytes each
    void *data;
} tsl_attribute;

// The attributes that the core itself reads and writes:
//   width          length x 1   diameter, per point or strand; TSL_DEFAULT_WIDTH when absent
//   color          scalar x 3   linear RGB, per point or strand
//   root_triangle  index  x 1   where the root is on `scalp->mesh`...
//   root_coords    scalar x 2   ...and its weights on that triangle's second and third corners
//   root_uv        scalar x 2
//   scalp          scalar x 1   the scalp's weight at the root: 0 at the hairline, 1 well inside
//   region         index  x 1   hair blends only with its own region; 0 goes with any
//   clump          index  x 1   the id of the strand at the centre of its clump
//   group          index  x 1
#define TSL_DEFAULT_WIDTH 8e-5f

// A parting is the stretch of a plane in front of the crown. Roots on its two sides are in these
// regions, clear of a user's own numbers, and roots behind the crown in region 0.
enum { TSL_LEFT_OF_PARTING = 1000001, TSL_RIGHT_OF_PARTING };
typedef struct tsl_parting {
    tsl_vec3 crown, side, forward; // `side` is zero when there is no parting
    float roughness;               // metres by which each root's side is uncertain
} tsl_parting;

typedef struct tsl_strands {
    size_t count, point_count;
    uint32_t *offsets;    // strand i has points offsets[i] to offsets[i + 1] - 1, and at least one
    uint32_t most_points; // in any one strand
    tsl_dvec3 origin;
    tsl_vec3 *positions;
    uint32_t *ids;  // unique, below 2^31, and stable under edits
    tsl_quat *base; // per strand: z leaves the scalp, and x is where twist is measured from

    // Per point: radians from the frame parallel-transported out of the base frame, on the segment
    // that starts there. NULL means zero. Read it through frames.h, because an edit leaves it as it
    // was and notes the shape it belongs to; it is solved again only if something asks.
    float *twist;
    tsl_vec3 *twist_positions;
    tsl_quat *twist_base;

    tsl_attribute attributes[TSL_MAX_ATTRIBUTES]; // sorted by name
    size_t attribute_count;

    const struct tsl_scalp *scalp;  // what the roots are bound to, or NULL
    const struct tsl_strands *rest; // for posed hair, the same points at rest; otherwise NULL
    tsl_parting parting;
    float clump_size; // of the clumps in the `clump` attribute
    bool ranked;      // every prefix of the strands covers the scalp evenly
} tsl_strands;

// Strands with these point counts, or with `points` each if `counts` is NULL. The caller fills
// positions and base frames; ids count from 1.
tsl_strands *tsl_strands_new(tsl_scope *scope, size_t count, const uint32_t *counts, size_t points);

// Like tsl_strands_new, but sharing everything that `hair` has per strand.
tsl_strands *tsl_strands_like(tsl_scope *scope, const tsl_strands *hair, const uint32_t *counts,
                              size_t points);

// A copy with fresh positions for the caller to fill, whose frames will follow those positions.
tsl_strands *tsl_strands_edit(tsl_scope *scope, const tsl_strands *hair);

// Strands from world-space points, as readers have them: checked, with base frames chosen.
tsl_strands *tsl_strands_from_points(tsl_scope *scope, size_t count, const uint32_t *counts,
                                     const tsl_dvec3 *points);

// Checks filled-in positions, naming the first that is not finite, and chooses base frames.
tsl_status tsl_strands_finish(tsl_context *context, tsl_strands *hair);

const tsl_attribute *tsl_attribute_find(const tsl_strands *hair, const char *name);

// The attribute's data if it has this domain and this many components, or else NULL.
const void *tsl_attribute_data(const tsl_strands *hair, const char *name, tsl_domain domain,
                               int components);

// Adds or replaces an attribute, retaining its data.
void tsl_attribute_set(tsl_context *context, tsl_strands *hair, const tsl_attribute *attribute);

// The same with new data, which is returned for the caller to fill.
void *tsl_attribute_add(tsl_scope *scope, tsl_strands *hair, const char *name, tsl_domain domain,
                        tsl_meaning meaning, int components);

void tsl_attribute_remove(tsl_strands *hair, const char *name);

static inline size_t tsl_domain_size(const tsl_strands *hair, tsl_domain domain) {
    return domain == TSL_PER_POINT ? hair->point_count : hair->count;
}

static inline size_t tsl_points_in(const tsl_strands *hair, size_t strand) {
    return hair->offsets[strand + 1] - hair->offsets[strand];
}
static inline tsl_vec3 tsl_root(const tsl_strands *hair, size_t strand) {
    return hair->positions[hair->offsets[strand]];
}
static inline tsl_vec3 tsl_tip(const tsl_strands *hair, size_t strand) {
    return hair->positions[hair->offsets[strand + 1] - 1];
}
static inline const tsl_strands *tsl_at_rest(const tsl_strands *hair) {
    return hair->rest ? hair->rest : hair;
}

// Reads an attribute of either domain, or a default, through one code path.
typedef struct tsl_reader {
    const float *data;
    size_t per_strand, per_point; // strides in floats
} tsl_reader;

tsl_reader tsl_attribute_reader(const tsl_strands *hair, const char *name, int components,
                                const float *fallback);
tsl_reader tsl_width_reader(const tsl_strands *hair);

static inline const float *tsl_read(tsl_reader reader, size_t strand, size_t point) {
    return reader.data + strand * reader.per_strand + point * reader.per_point;
}

// Every root, relative to `origin`; NULL on failure.
tsl_vec3 *tsl_root_points(tsl_scope *scope, const tsl_strands *hair, tsl_dvec3 origin);

// Fills `arc` with the distance of each point from the root, and returns the strand's length.
float tsl_strand_arcs(const tsl_strands *hair, size_t strand, float *arc);

uint32_t tsl_parting_region(const tsl_parting *parting, tsl_vec3 root, uint32_t id);

// The listed strands, in that order, with all their attributes.
tsl_status tsl_strands_subset(tsl_context *context, const tsl_strands *hair,
                              const uint32_t *strands, size_t count, tsl_strands **out);

// Changes units or axes: positions, frames and attributes by their meaning. Roots are unbound.
tsl_status tsl_strands_transform(tsl_context *context, const tsl_strands *hair,
                                 const tsl_affine *map, tsl_strands **out);

// Checks every promise made above.
tsl_status tsl_strands_validate(tsl_context *context, const tsl_strands *hair);
