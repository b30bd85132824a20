// A state as a file of named arrays, so that the solver can gain and lose arrays with no new
// version: a reader skips a name that it does not know, and leaves a missing array at zero. An
// array that changes its meaning or size must therefore take a new name. docs/dynamics.md has the
// format.
#include "motion/solver/state.h"

// The arrays of one part have the same number of items, and are interleaved in memory.
typedef enum part { HEADER, NODES, LINKS, CONTACTS, EXTRAS, GRIPS, BODY, PARTS } part;

typedef struct array {
    const char *name;
    part part;
    size_t size, offset; // of one item, within the part's record
    bool required;       // one in each part is, so a file cannot claim more items than it holds
} array;

#define MEMBER(type, member) sizeof(((type *)0)->member), offsetof(type, member)
#define OF_STATE(member) #member, HEADER, MEMBER(tsl_state, member)
#define OF_NODE(member) "node." #member, NODES, MEMBER(tsl_node, member)
#define OF_LINK(member) "link." #member, LINKS, MEMBER(tsl_hair_contact, member)
#define OF_CONTACT(member) "contact." #member, CONTACTS, MEMBER(tsl_body_contact, member)
#define OF_EXTRA(member) "contact." #member, EXTRAS, MEMBER(tsl_extra_plane, member)
#define OF_GRIP(member) "grip." #member, GRIPS, MEMBER(tsl_grip, member)

// NOLINTBEGIN(bugprone-macro-parentheses)
#define PLANE(of, plane)                                                                    \
    {of(plane.seen), true}, {of(plane.normal)}, {of(plane.distance)}, {of(plane.triangle)}, \
        {of(plane.side)}, {of(plane.u)}, {of(plane.v)}, {                                   \
        of(plane.force)                                                                     \
    }
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
static const array ARRAYS[] = {
    {OF_STATE(layout), true}, {OF_STATE(shapes)}, {OF_STATE(timing), true},
    {OF_STATE(row_count), true}, {OF_STATE(link_slots)}, {OF_STATE(collider_count)},
    {OF_STATE(grab_count)}, {OF_STATE(body_points)}, {OF_STATE(steps)}, {OF_STATE(calm)},
    {OF_STATE(origin), true}, {OF_STATE(shift)}, {OF_STATE(base), true}, {OF_STATE(moving)},

    {OF_NODE(position), true}, {OF_NODE(moved)}, {OF_NODE(velocity)}, {OF_NODE(last_velocity)},
    {OF_NODE(frame), true}, {OF_NODE(last_frame), true}, {OF_NODE(goal), true},
    {OF_NODE(extension)}, {OF_NODE(last_extension)}, {OF_NODE(roughness)}, {OF_NODE(share)},

    {OF_LINK(partner), true}, {OF_LINK(rest)}, {OF_LINK(opened)}, {OF_LINK(age)},
    {OF_LINK(stiction)}, {OF_LINK(break_distance)}, {OF_LINK(shear)},

    PLANE(OF_CONTACT, facet), {OF_CONTACT(stale)}, {OF_CONTACT(clearance)},
    {OF_CONTACT(full_clearance)}, {OF_CONTACT(anchor)}, {OF_CONTACT(walled)}, {OF_CONTACT(edged)},

    PLANE(OF_EXTRA, wall), PLANE(OF_EXTRA, edge), {OF_EXTRA(along)}, {OF_EXTRA(edge_clearance)},

    {OF_GRIP(anchor), true}, {OF_GRIP(held)},

    {"body.position", BODY, sizeof(tsl_vec3), 0, true},
};

// Version 1 has no names. Its parts follow each other, each as records of these arrays. The sizes
// are in bytes, and must never change.
#define OLD_PLANE(name, part)                                                                    \
    {name ".seen", part, 96}, {name ".normal", part, 96}, {name ".distance", part, 32},          \
    {name ".triangle", part, 32}, {name ".side", part, 32}, {name ".u", part, 32},               \
    {name ".v", part, 32}, {name ".force", part, 32}

static const array VERSION_1[] = {
    {"layout", HEADER, 16}, {"shapes", HEADER, 16}, {"timing", HEADER, 24},
    {"row_count", HEADER, 8}, {"link_slots", HEADER, 8}, {"collider_count", HEADER, 8},
    {"grab_count", HEADER, 8}, {"steps", HEADER, 8}, {"calm", HEADER, 8}, {"origin", HEADER, 24},
    {"shift", HEADER, 12}, {"base", HEADER, 16}, {"moving", HEADER, 4}, {"padding", HEADER, 32},

    {"node.position", NODES, 96}, {"node.moved", NODES, 96}, {"node.velocity", NODES, 96},
    {"node.last_velocity", NODES, 96}, {"node.frame", NODES, 128}, {"node.last_frame", NODES, 128},
    {"node.goal", NODES, 96}, {"node.extension", NODES, 32}, {"node.roughness", NODES, 32},
    {"node.share", NODES, 32},

    {"link.partner", LINKS, 32}, {"link.rest", LINKS, 32}, {"link.opened", LINKS, 32},
    {"link.age", LINKS, 32}, {"link.stiction", LINKS, 32}, {"link.break_distance", LINKS, 32},

    OLD_PLANE("contact.facet", CONTACTS), {"contact.stale", CONTACTS, 32},
    {"contact.clearance", CONTACTS, 32}, {"contact.full_clearance", CONTACTS, 32},
    {"contact.anchor", CONTACTS, 96}, {"contact.walled", CONTACTS, 32},
    {"contact.edged", CONTACTS, 32},

    OLD_PLANE("contact.wall", EXTRAS), OLD_PLANE("contact.edge", EXTRAS),
    {"contact.along", EXTRAS, 32}, {"contact.edge_clearance", EXTRAS, 32},

    {"grip.anchor", GRIPS, 96}, {"grip.held", GRIPS, 32},
};
// clang-format on

typedef struct file_head {
    char signature[16];
    tsl_digest digest; // of all that follows
} file_head;

typedef struct array_head {
    char name[40];
    uint64_t size; // in bytes
} array_head;

static const char SIGNATURE[16] = "Tousle state 2\n";
enum { VERSION_AT = 13 };

// Items of `size` bytes, `stride` apart.
typedef struct view {
    char *first;
    size_t count, size, stride;
} view;

// In doubles, since the counts may come from a file.
static double items_in(const tsl_state *state, part which) {
    const uint64_t per_row[PARTS] = {
        0, 1, state->link_slots, state->collider_count, state->collider_count, state->grab_count};
    return which == HEADER ? 1
           : which == BODY ? (double)state->body_points
                           : (double)state->row_count * (double)per_row[which];
}

static view in_state(const tsl_state *state, const array *of) {
    const view parts[PARTS] = {
        {(char *)state, .stride = sizeof *state},
        {(char *)tsl_nodes(state), .stride = sizeof(tsl_node)},
        {(char *)tsl_hair_contacts(state, 0), .stride = sizeof(tsl_hair_contact)},
        {(char *)tsl_body_contacts(state, 0), .stride = sizeof(tsl_body_contact)},
        {(char *)tsl_extra_planes(state, 0), .stride = sizeof(tsl_extra_plane)},
        {(char *)tsl_grips(state, 0), .stride = sizeof(tsl_grip)},
        {(char *)tsl_body_points(state), .stride = sizeof(tsl_vec3)}};
    return (view){parts[of->part].first + of->offset, (size_t)items_in(state, of->part), of->size,
                  parts[of->part].stride};
}

static void copy_items(view from, view to) {
    for (size_t i = 0; i < to.count; i++)
        memcpy(to.first + i * to.stride, from.first + i * from.stride, to.size);
}

static void keep_lanes(vi lanes, void *from, const void *to) {
    for (vi *it = from; it < (const vi *)to; it++) *it &= lanes;
}

// The vector paths differ in the signs of zeros, and in what they leave in unused planes.
static void tidy(tsl_state *state) {
    for (size_t i = 0; i < state->collider_count * state->row_count; i++) {
        tsl_extra_plane *extra = tsl_extra_planes(state, 0) + i;
        keep_lanes(tsl_body_contacts(state, 0)[i].walled, extra, &extra->edge);
        keep_lanes(tsl_body_contacts(state, 0)[i].edged, &extra->edge, extra + 1);
    }
    for (int32_t *it = (int32_t *)tsl_nodes(state); it < (int32_t *)tsl_body_points(state); it++)
        *it = *it == INT32_MIN ? 0 : *it;
}

tsl_status tsl_state_encode(tsl_context *context, const tsl_state *state, void **out) {
    TSL_SCOPE(scope, context);
    size_t size = sizeof(file_head);
    for (const array *it = ARRAYS; it < ARRAYS + TSL_COUNT(ARRAYS); it++)
        size += sizeof(array_head) + in_state(state, it).count * it->size;
    file_head *head = tsl_alloc_zeroed(scope, size, 1);
    tsl_state *clean = tsl_alloc_zeroed(scope, tsl_block_size(state), 1);
    TSL_TRY(context->status);
    tsl_state_copy(state, clean);
    tidy(clean);
    char *at = (char *)(head + 1);
    for (const array *it = ARRAYS; it < ARRAYS + TSL_COUNT(ARRAYS); it++) {
        view from = in_state(clean, it);
        array_head named = {.size = from.count * from.size};
        memcpy(named.name, it->name, strlen(it->name));
        memcpy(at, &named, sizeof named);
        copy_items(from, (view){at + sizeof named, from.count, from.size, from.size});
        at += sizeof named + named.size;
    }
    memcpy(head->signature, SIGNATURE, sizeof SIGNATURE);
    tsl_digest_add(&head->digest, head + 1, size - sizeof *head);
    return TSL_PUBLISH(context, out, head);
}

// What follows a file's head.
typedef struct contents {
    char *bytes;
    size_t size;
    bool named;
} contents;

// These two return false if the file is damaged, and leave `*found` empty if it lacks the array.
static bool find_named(contents file, const array *wanted, double count, view *found) {
    for (array_head head; file.size; file.bytes += head.size, file.size -= head.size) {
        if (file.size < sizeof head) return false;
        memcpy(&head, file.bytes, sizeof head);
        file.bytes += sizeof head, file.size -= sizeof head;
        if (head.size > file.size) return false;
        if (strncmp(head.name, wanted->name, sizeof head.name) != 0) continue;
        *found = (view){file.bytes, .stride = wanted->size};
        return (double)head.size == count * (double)wanted->size;
    }
    return true;
}

static bool find_in_version_1(contents file, const array *wanted, const tsl_state *header,
                              view *found) {
    size_t strides[PARTS] = {0}, offset = SIZE_MAX;
    for (const array *it = VERSION_1; it < VERSION_1 + TSL_COUNT(VERSION_1); it++) {
        if (!strcmp(it->name, wanted->name)) offset = strides[it->part];
        strides[it->part] += it->size;
    }
    double start = 0;
    for (part before = HEADER; before < wanted->part; before++)
        start += items_in(header, before) * (double)strides[before];
    size_t stride = strides[wanted->part];
    if (start + items_in(header, wanted->part) * (double)stride > (double)file.size) return false;
    if (offset != SIZE_MAX) *found = (view){file.bytes + (size_t)start + offset, .stride = stride};
    return true;
}

// Finds every array, and reads those of the header, which come first and give the others' sizes.
static bool find_arrays(contents file, tsl_state *header, view *found) {
    for (const array *it = ARRAYS; it < ARRAYS + TSL_COUNT(ARRAYS); it++, found++) {
        bool sound = file.named ? find_named(file, it, items_in(header, it->part), found)
                                : find_in_version_1(file, it, header, found);
        if (!sound || (it->required && !found->first && items_in(header, it->part) > 0))
            return false;
        if (it->part == HEADER && found->first)
            memcpy((char *)header + it->offset, found->first, it->size);
    }
    tsl_timing timing = header->timing;
    return timing.step > 0 && timing.step <= 1 && fabs(timing.start) + fabs(timing.index) < 1e12;
}

tsl_status tsl_state_decode(tsl_context *context, const void *bytes, size_t size, tsl_state **out) {
    const char *text = bytes;
    if (size < sizeof SIGNATURE || memcmp(text, SIGNATURE, VERSION_AT) != 0)
        return tsl_fail(context, TSL_INVALID, "is not a simulation's state");
    if ((text[VERSION_AT] != '1' && text[VERSION_AT] != '2') || text[VERSION_AT + 1] != '\n')
        return tsl_fail(context, TSL_INVALID,
                        "is a state from a later version of Tousle; upgrade to read it");
    tsl_state header = {0};
    view found[TSL_COUNT(ARRAYS)] = {0};
    bool sound = size > sizeof(file_head);
    if (sound) {
        contents file = {(char *)text + sizeof(file_head), size - sizeof(file_head),
                         text[VERSION_AT] == '2'};
        tsl_digest digest = {0};
        tsl_digest_add(&digest, file.bytes, file.size);
        sound = !memcmp(&digest, text + sizeof SIGNATURE, sizeof digest) &&
                find_arrays(file, &header, found);
    }
    if (!sound)
        return tsl_fail(context, TSL_INVALID, "is cut short or damaged; simulate and save again");
    TSL_SCOPE(scope, context);
    tsl_state *state = tsl_alloc_zeroed(scope, (size_t)tsl_state_size(&header), 1);
    TSL_TRY(context->status);
    memcpy(state, &header, sizeof header);
    for (size_t i = 0; i < TSL_COUNT(ARRAYS); i++)
        if (found[i].first) copy_items(found[i], in_state(state, &ARRAYS[i]));
    return TSL_PUBLISH(context, out, state);
}
