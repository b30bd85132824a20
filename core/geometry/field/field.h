// A field is a number that varies over hair or scalp: an immutable expression tree, evaluated in
// vectors inside the operator that uses it. A constant is a field too.
#pragma once

#include "geometry/field/image.h"
#include "geometry/strands/strands.h"

typedef enum tsl_field_kind {
    TSL_FIELD_CONSTANT,  // numbers: value
    TSL_FIELD_ALONG,     // 0 at the root to 1 at the tip, by arc length
    TSL_FIELD_ARC,       // metres from the root
    TSL_FIELD_RANDOM,    // 0 to 1, by strand id or by the index attribute `name`
    TSL_FIELD_NOISE,     // numbers: size, octaves; -1 to 1
    TSL_FIELD_PLANE,     // numbers: a point and a vector; their dot product with the position
    TSL_FIELD_BALL,      // numbers: centre, radius, whether it meets the hair as posed
    TSL_FIELD_MAP,       // data: tsl_image; numbers: channel, UDIM tile or 0, value to take off
    TSL_FIELD_PANORAMA,  // data: tsl_panorama
    TSL_FIELD_ATTRIBUTE, // name; numbers: component, value when absent
    TSL_FIELD_VALUES,    // data: floats, one for each strand, point or scalp probe
    TSL_FIELD_RAMP,      // of `a`; data: ascending tsl_vec2 stops; numbers: whether to ease
    TSL_FIELD_ADD,       // this and the next six combine `a` and `b`
    TSL_FIELD_SUBTRACT,
    TSL_FIELD_MULTIPLY,
    TSL_FIELD_DIVIDE,
    TSL_FIELD_POWER,
    TSL_FIELD_MIN,
    TSL_FIELD_MAX,
    TSL_FIELD_STROKES, // data: tsl_dab; numbers: their origin, the value where nothing is painted
    TSL_FIELD_LENGTH,  // of the strand, in metres
    TSL_FIELD_CURVES,  // data: tsl_strands; numbers: a tsl_curve_reading
    TSL_FIELD_TANGENT, // numbers: 0 for U or 1 for V, and an axis
} tsl_field_kind;

// A point of a painted stroke, which draws the value towards its own within `radius` of its path.
typedef struct tsl_dab {
    tsl_vec3 position;
    float radius, value, strength;
    float last; // 1 at the end of a stroke
} tsl_dab;

// A map wrapped round a head: U is azimuth, with the face in the middle, and V is height.
typedef struct tsl_panorama {
    const tsl_image *image;
    tsl_pose pose;
    float bottom, top; // heights above the pose's origin
} tsl_panorama;

enum { TSL_MAX_FIELD_TERMS = 1024 };

typedef struct tsl_field {
    tsl_field_kind kind;
    bool per_point; // otherwise it is sampled once for each strand, at the root
    double numbers[6];
    uint32_t seed;
    char name[TSL_NAME_SIZE];
    const void *data;
    const struct tsl_field *a, *b;
    size_t terms; // in the whole tree
} tsl_field;

// Copies a description, retaining its data and operands, and fills in `per_point` and `terms`.
tsl_status tsl_field_new(tsl_context *context, const tsl_field *description, tsl_field **out);

const tsl_field *tsl_field_constant(tsl_scope *scope, double value);

static inline bool tsl_field_is(const tsl_field *field, double value) {
    return field->kind == TSL_FIELD_CONSTANT && field->numbers[0] == value;
}

// One value for each strand or point, sampled at rest. `option` names the field in errors.
float *tsl_field_sample(tsl_scope *scope, const tsl_field *field, const char *option,
                        const tsl_strands *hair, tsl_domain domain);

typedef struct tsl_paint_options {
    const char *attribute;
    int meaning;                // a tsl_meaning; an index is rounded
    const tsl_field *values[4]; // one for each component, then NULL
    const tsl_field *mask;      // blends from the attribute as it was, if it was there
} tsl_paint_options;

// Stores fields as an attribute: per point if any of them varies along the strand.
tsl_status tsl_paint(tsl_context *context, const tsl_strands *hair,
                     const tsl_paint_options *options, tsl_strands **out);

typedef struct tsl_vertex_values_options {
    const struct tsl_mesh *mesh;    // at rest
    const struct tsl_rig *rig;      // its own, or NULL
    const struct tsl_color *colors; // a block of its vertices', or NULL for the rig's
    int channel;                    // a tsl_channel of those, unless there are joints
    const double *joints; // a block of numbers from 1, of joints whose skin weights are summed
    bool children;        // the joints below those count too
} tsl_vertex_values_options;

// One float for each strand, from the point of the mesh that is nearest to its root at rest.
tsl_status tsl_vertex_values(tsl_context *context, const tsl_strands *hair,
                             const tsl_vertex_values_options *options, float **out);
