#include "io/scene/gltf_prepare.h"

#include "base/text.h"
#include "io/scan.h"
#include "io/scene/json_walk.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { GLB_JSON_AT = 20, FLOAT_COMPONENT = 5126 };

static const char EXPORT_AGAIN[] = "copy or export it again";

static bool is_glb(const char *bytes, size_t size) {
    return size >= 4 && memcmp(bytes, "glTF", 4) == 0;
}

static uint32_t word_at(const char *bytes) {
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static tsl_json find_json(tsl_scope *scope, const char *bytes, size_t size) {
    tsl_scanner text = {0};
    if (!is_glb(bytes, size)) {
        text = tsl_scan_start(scope, bytes, size);
    } else if (size < GLB_JSON_AT || word_at(bytes + 8) > size ||
               word_at(bytes + 12) > size - GLB_JSON_AT) {
        tsl_fail(scope->context, TSL_INVALID, "ends at byte %zu, but its header promises more; %s",
                 size, EXPORT_AGAIN);
    } else {
        text.at = bytes + GLB_JSON_AT, text.end = text.at + word_at(bytes + 12);
    }
    tsl_json root = text.at ? tsl_json_value(text.at, text.end) : (tsl_json){0};
    if (!tsl_json_member(root, "asset").at)
        tsl_fail(scope->context, TSL_INVALID, "is not glTF, or is cut short; %s", EXPORT_AGAIN);
    return scope->context->status ? (tsl_json){0} : root;
}

// A buffer's "uri" if it names a file.
static tsl_json file_of(tsl_json buffer) {
    tsl_json uri = tsl_json_member(buffer, "uri");
    return tsl_json_starts(uri, "") && !tsl_json_starts(uri, "data:") ? uri : (tsl_json){0};
}

tsl_names tsl_gltf_buffers(tsl_scope *scope, const char *bytes, size_t size) {
    tsl_list paths = {0};
    size_t count = 0;
    TSL_JSON_EACH(buffer, tsl_json_member(find_json(scope, bytes, size), "buffers")) {
        tsl_json uri = file_of(buffer);
        char *path = uri.at ? tsl_list_add(scope, &paths, (size_t)(uri.end - uri.at), 1) : NULL,
             *to = path;
        if (!path) continue;
        tsl_json_text(uri, path);
        for (const unsigned char *at = (unsigned char *)path; *at; at++) {
            bool escaped = *at == '%' && isxdigit(at[1]) && isxdigit(at[2]) && at[1] >= '2';
            *to++ = (char)(escaped       ? strtol((char[]){(char)at[1], (char)at[2], 0}, NULL, 16)
                           : *at == '\\' ? '/'
                                         : *at);
            at += escaped ? 2 : 0;
        }
        *to++ = 0;
        paths.count = (size_t)(to - (char *)paths.items);
        count++;
    }
    return (tsl_names){count, paths.items};
}

// Copies the JSON, with changes made in rising order of place.
typedef struct editor {
    tsl_scope *scope;
    tsl_list *to;
    const char *copied;
} editor;

static void append(editor *it, const char *bytes, size_t size) {
    char *room = tsl_list_add(it->scope, it->to, size, 1);
    if (room) memcpy(room, bytes, size);
}

static void replace(editor *it, const char *from, const char *end, const char *text) {
    append(it, it->copied, (size_t)(from - it->copied));
    append(it, text, strlen(text));
    it->copied = end;
}

static void number_nodes(editor *it, tsl_json nodes) {
    size_t number = 0;
    TSL_JSON_EACH(node, nodes) {
        char text[80];
        tsl_json name = tsl_json_member(node, "name");
        if (tsl_json_starts(name, "")) {
            snprintf(text, sizeof text, name.end - name.at > 2 ? "%zu|" : "%zu|nodes[%zu]", number,
                     number);
            replace(it, name.at + 1, name.at + 1, text);
        } else if (*node.at == '{') {
            snprintf(text, sizeof text, "\"name\":\"%zu|nodes[%zu]\"%s", number, number,
                     tsl_json_value(node.at + 1, node.end).at ? "," : "");
            replace(it, node.at + 1, node.at + 1, text);
        }
        number++;
    }
}

static void number_buffers(editor *it, tsl_json buffers) {
    size_t number = 0;
    TSL_JSON_EACH(buffer, buffers) {
        char text[32];
        tsl_json uri = file_of(buffer);
        if (!uri.at) continue;
        snprintf(text, sizeof text, "\"%zu\"", number++);
        replace(it, uri.at, uri.end, text);
    }
}

static void rewrite(tsl_scope *scope, const char *bytes, size_t size, tsl_json root,
                    tsl_gltf *out) {
    editor it = {scope, &out->bytes, root.at};
    if (out->binary) append(&it, bytes, GLB_JSON_AT);
    tsl_json nodes = tsl_json_member(root, "nodes"), buffers = tsl_json_member(root, "buffers");
    bool nodes_first = nodes.at && buffers.at && nodes.at < buffers.at;
    if (nodes_first) number_nodes(&it, nodes);
    number_buffers(&it, buffers);
    if (!nodes_first) number_nodes(&it, nodes);
    replace(&it, root.end, root.end, "");
    if (!out->binary) return;
    append(&it, "   ", -out->bytes.count % 4);
    uint32_t json_size = (uint32_t)out->bytes.count - GLB_JSON_AT;
    size_t rest = TSL_MIN(GLB_JSON_AT + ((size_t)word_at(bytes + 12) + 3) / 4 * 4, size);
    append(&it, bytes + rest, size - rest);
    if (scope->context->status) return;
    memcpy((char *)out->bytes.items + 8, &(uint32_t){(uint32_t)out->bytes.count}, 4);
    memcpy((char *)out->bytes.items + 12, &json_size, 4);
}

typedef struct checker {
    tsl_scope *scope;
    tsl_list floats; // bool for each accessor
} checker;

static void expect_floats(checker *it, tsl_json accessor, const char *what) {
    uint32_t index = tsl_json_index(accessor);
    if (index < it->floats.count && !((bool *)it->floats.items)[index])
        tsl_fail(it->scope->context, TSL_INVALID,
                 "stores %s as whole numbers; export it without quantisation", what);
}

static tsl_status refuse(tsl_context *context, tsl_json root, tsl_json value, const char *why) {
    size_t line = 1;
    for (const char *at = root.at; at < value.at; at++) line += *at == '\n';
    char text[40];
    tsl_clean_text(text, sizeof text, value.at, (size_t)(value.end - value.at));
    return tsl_fail(context, TSL_INVALID, "line %zu: has %s %s; mend it or export it again", line,
                    text, why);
}

// assimp says only that it has no reader for flawed JSON, and reads a null in a transform, which
// is how JavaScript writes NaN, as 0.
static tsl_status check_text(tsl_context *context, tsl_json root) {
    static const char *const keys[] = {"translation", "rotation", "scale", "matrix"};
    tsl_json flaw = tsl_json_flaw(root);
    if (flaw.at) return refuse(context, root, flaw, "where JSON does not allow it");
    TSL_JSON_EACH(node, tsl_json_member(root, "nodes")) {
        for (size_t key = 0; key < TSL_COUNT(keys); key++) {
            TSL_JSON_EACH(item, tsl_json_member(node, keys[key])) {
                if (!tsl_json_is_number(item))
                    return refuse(context, root, item, "for a number in a node's transform");
            }
        }
    }
    return TSL_OK;
}

static void check_meshes(checker *it, tsl_json meshes) {
    bool many_joints = false;
    TSL_JSON_EACH(mesh, meshes) {
        TSL_JSON_EACH(primitive, tsl_json_member(mesh, "primitives")) {
            tsl_json attributes = tsl_json_member(primitive, "attributes");
            expect_floats(it, tsl_json_member(attributes, "POSITION"), "positions");
            expect_floats(it, tsl_json_member(attributes, "TEXCOORD_0"), "UVs");
            expect_floats(it, tsl_json_member(attributes, "WEIGHTS_0"), "skin weights");
            many_joints |= tsl_json_member(attributes, "JOINTS_1").at != NULL;
        }
    }
    if (many_joints)
        tsl_warn(it->scope->context, "only the first four joints on each vertex count; for all of "
                                     "them, export FBX or Alembic");
}

static bool note_channels(checker *it, tsl_json animation, uint32_t clip, tsl_list *noted) {
    static const char *const paths[] = {"translation", "rotation", "scale", "weights"};
    tsl_list kinds = {0}; // char: the first letter of each sampler's interpolation
    bool any_cubic = false;
    TSL_JSON_EACH(sampler, tsl_json_member(animation, "samplers")) {
        tsl_json name = tsl_json_member(sampler, "interpolation");
        TSL_PUSH(it->scope, &kinds, char, tsl_json_starts(name, "") ? name.at[1] : 'L');
        expect_floats(it, tsl_json_member(sampler, "output"), "keys");
    }
    TSL_JSON_EACH(channel, tsl_json_member(animation, "channels")) {
        uint32_t sampler = tsl_json_index(tsl_json_member(channel, "sampler"));
        int letter = sampler < kinds.count ? ((char *)kinds.items)[sampler] : 'L';
        tsl_json target = tsl_json_member(channel, "target");
        for (tsl_track_kind kind = TSL_TRANSLATE; kind <= TSL_MORPH && letter != 'L'; kind++)
            if (tsl_json_starts(tsl_json_member(target, "path"), paths[kind]))
                TSL_PUSH(it->scope, noted, tsl_gltf_channel,
                         (tsl_gltf_channel){clip, tsl_json_index(tsl_json_member(target, "node")),
                                            kind, letter == 'C'});
        any_cubic |= letter == 'C';
    }
    tsl_drop(it->scope, kinds.items);
    return any_cubic;
}

tsl_status tsl_gltf_prepare(tsl_scope *scope, const char *bytes, size_t size, tsl_gltf *out) {
    tsl_json root = find_json(scope, bytes, size);
    if (!root.at) return scope->context->status;
    if (tsl_json_starts(tsl_json_member(tsl_json_member(root, "asset"), "version"), "1"))
        return tsl_fail(scope->context, TSL_INVALID, "is glTF 1; export it as glTF 2");
    TSL_TRY(check_text(scope->context, root));
    *out = (tsl_gltf){.binary = is_glb(bytes, size)};
    checker it = {scope};
    TSL_JSON_EACH(accessor, tsl_json_member(root, "accessors")) {
        uint32_t type = tsl_json_index(tsl_json_member(accessor, "componentType"));
        TSL_PUSH(scope, &it.floats, bool, type == FLOAT_COMPONENT);
    }
    check_meshes(&it, tsl_json_member(root, "meshes"));
    TSL_JSON_EACH(skin, tsl_json_member(root, "skins")) {
        if (!tsl_json_member(skin, "inverseBindMatrices").at)
            return tsl_fail(scope->context, TSL_INVALID,
                            "has a skin with no inverseBindMatrices, which cannot be read; export "
                            "it with them");
    }
    uint32_t clip = 0;
    bool any_cubic = false;
    TSL_JSON_EACH(animation, tsl_json_member(root, "animations")) {
        any_cubic |= note_channels(&it, animation, clip++, &out->channels);
    }
    if (any_cubic)
        tsl_warn(scope->context, "cubic-spline keys are joined by straight lines, and left out for "
                                 "morph weights; export with sampled animation");
    rewrite(scope, bytes, size, root, out);
    return scope->context->status;
}
