// Makes a rig of a glTF scene. Nodes come depth first, and each primitive brings all the vertices
// of its accessor. Roots' places and ids depend on that order, and on the rounding noted below.
#include "io/scene/gltf_file.h"

#include "base/sort.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TRIANGLES = 4, STRIP, FAN };
enum { MOST_WEIGHT_SETS = 16, NAME_SIZE = 256 };

// What is kept of a node beside its joint.
typedef struct node {
    uint32_t index, first_morph, morph_count;
    bool mirrored;
} node;

typedef struct reader {
    tsl_scope *scope;
    tsl_gltf file;
    tsl_gltf_array nodes, meshes, skins, materials, cameras;
    uint32_t *joint_of; // for each of the file's nodes; TSL_NONE outside the scene
    node *placed;       // for each joint
    tsl_rig_lists rig;
    tsl_mesh_draft faces;
    bool any_uv;
    size_t lost_faces;
} reader;

#define AT tsl_gltf_at
#define FAILED(it) ((it)->scope->context->status != TSL_OK)

static uint32_t joint_at(const reader *it, const cJSON *reference) {
    uint32_t index = tsl_gltf_index(&it->file, &it->nodes, reference);
    return index == TSL_NONE ? TSL_NONE : it->joint_of[index];
}

// Leaves `out` alone if the list is missing. JavaScript writes NaN as null, which is refused.
static bool read_floats(const reader *it, uint32_t index, const cJSON *owner, const char *key,
                        float *out, int count) {
    const cJSON *list = AT(owner, key);
    if (list && cJSON_GetArraySize(list) != count)
        tsl_gltf_fail(&it->file, "nodes[%u] needs %d numbers for its %s", index, count, key);
    TSL_GLTF_EACH(item, FAILED(it) ? NULL : list) {
        if (!cJSON_IsNumber(item) || !(fabs(item->valuedouble) < 1e38))
            tsl_gltf_fail(&it->file, "nodes[%u] has %s for a number in its %s", index,
                          cJSON_IsNull(item) ? "null" : "something else", key);
        else
            *out++ = (float)item->valuedouble;
    }
    return list;
}

static tsl_affine from_columns(const double *m) {
    return (tsl_affine){
        {{m[0], m[4], m[8], m[12]}, {m[1], m[5], m[9], m[13]}, {m[2], m[6], m[10], m[14]}}};
}

// The matrix is worked out in floats.
static void place_joint(const reader *it, uint32_t index, tsl_joint *joint) {
    const cJSON *json = it->nodes.items[index];
    float m[16] = {0}, t[3] = {0}, r[4] = {0, 0, 0, 1}, s[3] = {1, 1, 1};
    if (!read_floats(it, index, json, "matrix", m, 16)) {
        read_floats(it, index, json, "translation", t, 3);
        read_floats(it, index, json, "rotation", r, 4);
        read_floats(it, index, json, "scale", s, 3);
        tsl_quat q = {r[0], r[1], r[2], r[3]};
        tsl_vec3 columns[] = {v3_scale(quat_x(q), s[0]), v3_scale(quat_y(q), s[1]),
                              v3_scale(quat_z(q), s[2]), v3(t[0], t[1], t[2])};
        for (size_t k = 0; k < 4; k++) memcpy(m + 4 * k, &columns[k], sizeof *columns);
        joint->parts = (tsl_transform){{t[0], t[1], t[2]}, quat_unit(q), {s[0], s[1], s[2]}};
    }
    double wide[16];
    for (int k = 0; k < 16; k++) wide[k] = m[k];
    joint->local = from_columns(wide);
}

static void name_node(const reader *it, uint32_t index, char *name, size_t size) {
    const char *given = tsl_gltf_text(it->nodes.items[index], "name");
    if (*given)
        snprintf(name, size, "%s", given);
    else
        snprintf(name, size, "nodes[%u]", index);
}

static void add_joints(reader *it, uint32_t index, uint32_t parent, int depth) {
    if (index == TSL_NONE || FAILED(it)) return;
    if (it->joint_of[index] != TSL_NONE)
        tsl_gltf_fail(&it->file, "nodes[%u] is its own ancestor, or has two parents", index);
    if (it->rig.joints.count == TSL_MAX_JOINTS || depth > TSL_MAX_JOINT_DEPTH)
        tsl_gltf_fail(&it->file, "has more than %d nodes, or %d levels of them", TSL_MAX_JOINTS,
                      TSL_MAX_JOINT_DEPTH);
    tsl_joint joint = {.parent = parent};
    name_node(it, index, joint.name, sizeof joint.name);
    place_joint(it, index, &joint);
    if (FAILED(it)) return;
    uint32_t own = it->joint_of[index] = (uint32_t)it->rig.joints.count;
    bool under_mirror = parent != TSL_NONE && it->placed[parent].mirrored;
    it->placed[own] =
        (node){index, .mirrored = (tsl_affine_determinant(&joint.local) < 0) != under_mirror};
    TSL_PUSH(it->scope, &it->rig.joints, tsl_joint, joint);
    TSL_GLTF_EACH(child, AT(it->nodes.items[index], "children")) {
        add_joints(it, tsl_gltf_index(&it->file, &it->nodes, child), own, depth + 1);
    }
}

// The default scene, or else the first; or, in a file with none, every node.
static void add_scene(reader *it) {
    tsl_gltf_array scenes = tsl_gltf_list(it->scope, it->file.root, "scenes");
    bool *is_child = TSL_ZEROED(it->scope, bool, it->nodes.count);
    if (!is_child) return;
    if (scenes.count) {
        const cJSON *scene = tsl_gltf_item(&it->file, &scenes, AT(it->file.root, "scene"));
        TSL_GLTF_EACH(root, AT(scene ? scene : scenes.items[0], "nodes")) {
            add_joints(it, tsl_gltf_index(&it->file, &it->nodes, root), TSL_NONE, 0);
        }
        return;
    }
    for (uint32_t i = 0; i < it->nodes.count; i++) {
        TSL_GLTF_EACH(child, AT(it->nodes.items[i], "children")) {
            uint32_t index = tsl_gltf_index(&it->file, &it->nodes, child);
            if (index != TSL_NONE) is_child[index] = true;
        }
    }
    for (uint32_t i = 0; i < it->nodes.count; i++)
        if (!is_child[i]) add_joints(it, i, TSL_NONE, 0);
}

// A head mesh on a head bone leaves the name to the bone.
static void yield_names(reader *it) {
    tsl_joint *joints = it->rig.joints.items;
    tsl_map bones = tsl_map_new(it->scope, it->rig.joints.count);
    for (int meshes = 0; meshes < 2; meshes++)
        for (uint32_t i = 0; i < it->rig.joints.count && !FAILED(it); i++) {
            if ((AT(it->nodes.items[it->placed[i].index], "mesh") != NULL) != meshes) continue;
            tsl_digest digest = {0};
            tsl_digest_add(&digest, joints[i].name, strlen(joints[i].name));
            if (!tsl_map_add(&bones, digest.low, (uint32_t)meshes) && meshes) *joints[i].name = 0;
        }
}

static void give_role(reader *it, const cJSON *reference, const char *role) {
    // Some writers mark a bone that is missing with -1.
    uint32_t joint = cJSON_GetNumberValue(reference) >= 0 ? joint_at(it, reference) : TSL_NONE;
    if (joint == TSL_NONE || !role) return;
    tsl_joint *found = TSL_ITEMS(it->rig.joints, tsl_joint) + joint;
    if (!*found->role) snprintf(found->role, sizeof found->role, "%s", role);
}

// VRM's humanoid map is a list in version 0, and an object in version 1.
static void add_roles(reader *it) {
    const cJSON *extensions = AT(it->file.root, "extensions");
    TSL_GLTF_EACH(bone, AT(extensions, "VRMC_vrm/humanoid/humanBones")) {
        give_role(it, AT(bone, "node"), bone->string);
    }
    bool has_head = false;
    TSL_GLTF_EACH(bone, AT(extensions, "VRM/humanoid/humanBones")) {
        give_role(it, AT(bone, "node"), tsl_gltf_text(bone, "bone"));
        has_head |= strcmp(tsl_gltf_text(bone, "bone"), "head") == 0;
    }
    if (!has_head) give_role(it, AT(extensions, "VRM/firstPerson/firstPersonBone"), "head");
}

// An attribute of a primitive or of its morph target, with an element for each vertex; or NULL.
static tsl_gltf_numbers attribute(tsl_scope *scope, reader *it, const cJSON *attributes,
                                  const char *name, size_t width, size_t vertices) {
    const cJSON *reference = AT(attributes, name);
    tsl_gltf_numbers found = tsl_gltf_decode(scope, &it->file, reference, width);
    if (!found.count || found.count == vertices) return found;
    tsl_gltf_fail(&it->file, "accessors[%d] has %zu values of %s for %zu vertices",
                  reference->valueint, found.count, name, vertices);
    return (tsl_gltf_numbers){0};
}

// Adds a bone for each joint of the skin that is in the scene. Returns them, with TSL_NONE for
// others.
static const uint32_t *add_bones(tsl_scope *scope, reader *it, const cJSON *skin) {
    tsl_gltf_array joints = tsl_gltf_list(scope, skin, "joints");
    tsl_gltf_numbers binds = tsl_gltf_decode(scope, &it->file, AT(skin, "inverseBindMatrices"), 16);
    if (binds.count && binds.count < joints.count)
        tsl_gltf_fail(&it->file, "a skin has %zu inverseBindMatrices for %u joints", binds.count,
                      joints.count);
    if (!binds.count) tsl_gltf_spend(&it->file, 16 * (size_t)joints.count);
    uint32_t *bones = TSL_NEW(scope, uint32_t, joints.count);
    for (size_t i = 0; i < joints.count && !FAILED(it); i++) {
        tsl_bone bone = {joint_at(it, joints.items[i]), TSL_NONE,
                         binds.count ? from_columns(binds.values + 16 * i) : TSL_AFFINE_IDENTITY};
        bones[i] = bone.joint == TSL_NONE ? TSL_NONE : (uint32_t)it->rig.bones.count;
        if (bone.joint != TSL_NONE) TSL_PUSH(it->scope, &it->rig.bones, tsl_bone, bone);
    }
    return bones;
}

// A primitive as it is being read.
typedef struct primitive {
    const cJSON *json, *attributes;
    uint32_t owner;        // a joint
    uint32_t first, count; // its vertices
    const uint32_t *bones; // a block, or NULL
} primitive;

// A vertex's weights are summed in the order of their bones. One with none hangs on the mesh's
// node.
static void add_weights(reader *it, const primitive *part) {
    TSL_SCOPE(scope, it->scope->context);
    const double *joints[MOST_WEIGHT_SETS], *weights[MOST_WEIGHT_SETS];
    size_t sets = 0, bone_count = part->bones ? tsl_block_size(part->bones) / sizeof(uint32_t) : 0;
    for (char name[32]; part->bones && sets < MOST_WEIGHT_SETS; sets++) {
        snprintf(name, sizeof name, "JOINTS_%zu", sets);
        joints[sets] = attribute(scope, it, part->attributes, name, 4, part->count).values;
        snprintf(name, sizeof name, "WEIGHTS_%zu", sets);
        weights[sets] = attribute(scope, it, part->attributes, name, 4, part->count).values;
        if (!joints[sets] || !weights[sets]) break;
    }
    uint32_t own = (uint32_t)it->rig.bones.count;
    TSL_PUSH(it->scope, &it->rig.bones, tsl_bone,
             (tsl_bone){part->owner, TSL_NONE, TSL_AFFINE_IDENTITY});
    for (size_t i = 0; i < part->count && !FAILED(it); i++) {
        tsl_skin_weight held[4 * MOST_WEIGHT_SETS] = {{part->first + (uint32_t)i, own, 1}};
        size_t count = 0;
        for (size_t k = 0; k < 4 * sets; k++) {
            double joint = joints[k / 4][4 * i + k % 4], weight = weights[k / 4][4 * i + k % 4];
            if (weight <= 0 || !(joint >= 0 && joint < (double)bone_count)) continue;
            tsl_skin_weight next = {held->vertex, part->bones[(size_t)joint], weight};
            if (next.bone == TSL_NONE) continue;
            size_t at = count++;
            for (; at && held[at - 1].bone > next.bone; at--) held[at] = held[at - 1];
            held[at] = next;
        }
        count = TSL_MAX(count, 1);
        void *room = tsl_list_add(it->scope, &it->rig.influences, count, sizeof *held);
        if (room) memcpy(room, held, count * sizeof *held);
    }
}

// The primitives of one node share its morph weights, which are the node's own or else its mesh's.
static void add_morphs(reader *it, const primitive *part, const cJSON *weights, const cJSON *names,
                       const double *points) {
    node *owner = &it->placed[part->owner];
    const cJSON *weight = tsl_gltf_first(weights);
    const cJSON *name = tsl_gltf_first(names ? names : AT(part->json, "extras/targetNames"));
    uint32_t morph = 0;
    TSL_GLTF_EACH(target, AT(part->json, "targets")) {
        TSL_SCOPE(scope, it->scope->context);
        if (weight && !(cJSON_IsNumber(weight) && fabs(weight->valuedouble) < 1e38))
            tsl_gltf_fail(&it->file, "nodes[%u] has a morph weight that is not a number",
                          owner->index);
        if (FAILED(it)) return;
        if (morph == owner->morph_count) {
            TSL_PUSH(it->scope, &it->rig.morphs, double, weight ? (float)weight->valuedouble : 0);
            tsl_morph_name named = {owner->first_morph + owner->morph_count++};
            snprintf(named.name, sizeof named.name, "%s",
                     cJSON_IsString(name) ? name->valuestring : "");
            TSL_PUSH(it->scope, &it->rig.morph_names, tsl_morph_name, named);
        }
        const double *shifts = attribute(scope, it, target, "POSITION", 3, part->count).values;
        for (size_t i = 0; shifts && i < part->count; i++) {
            // A shift is rounded as the shifted vertex would be.
            const double *p = points + 3 * i, *by = shifts + 3 * i;
            tsl_vec3 from = v3((float)p[0], (float)p[1], (float)p[2]);
            tsl_vec3 shift =
                v3_sub(v3_add(from, v3((float)by[0], (float)by[1], (float)by[2])), from);
            if (v3_dot(shift, shift) != 0)
                TSL_PUSH(it->scope, &it->rig.deltas, tsl_morph_shift,
                         (tsl_morph_shift){part->first + (uint32_t)i, owner->first_morph + morph,
                                           shift});
        }
        weight = weight ? weight->next : NULL, name = name ? name->next : NULL;
        morph++;
    }
}

// Quantised UVs leave their range to the transform of the material's texture.
static const tsl_vec2 *read_uvs(tsl_scope *scope, reader *it, const primitive *part,
                                const cJSON *material) {
    tsl_gltf_numbers stored = attribute(scope, it, part->attributes, "TEXCOORD_0", 2, part->count);
    tsl_vec2 *uvs = stored.count ? TSL_NEW(scope, tsl_vec2, stored.count) : NULL;
    const cJSON *texture = AT(material, "pbrMetallicRoughness/baseColorTexture");
    const cJSON *transform =
        AT(texture ? texture : AT(material, "normalTexture"), "extensions/KHR_texture_transform");
    float offset[2] = {0, 0}, scale[2] = {1, 1};
    if (stored.quantised) {
        read_floats(it, it->placed[part->owner].index, transform, "offset", offset, 2);
        read_floats(it, it->placed[part->owner].index, transform, "scale", scale, 2);
    }
    for (size_t i = 0; uvs && i < stored.count; i++) {
        tsl_vec2 uv = {(float)stored.values[2 * i], (float)stored.values[2 * i + 1]};
        if (stored.quantised)
            uv = (tsl_vec2){uv.x * scale[0] + offset[0], uv.y * scale[1] + offset[1]};
        uvs[i] = (tsl_vec2){uv.x, 1 - uv.y};
    }
    it->any_uv |= uvs != NULL;
    return uvs;
}

static void read_colors(tsl_scope *scope, reader *it, const primitive *part) {
    const cJSON *accessor =
        tsl_gltf_item(&it->file, &it->file.accessors, AT(part->attributes, "COLOR_0"));
    size_t width = strcmp(tsl_gltf_text(accessor, "type"), "VEC3") == 0 ? 3 : 4;
    tsl_gltf_numbers stored = attribute(scope, it, part->attributes, "COLOR_0", width, part->count);
    for (size_t i = 0; i < stored.count; i++) {
        tsl_color color = TSL_WHITE;
        for (size_t c = 0; c < width; c++) color.channel[c] = (float)stored.values[i * width + c];
        tsl_color_set(it->scope, &it->rig.colors, part->first + i, color);
    }
}

static void label_faces(reader *it, const char *const names[TSL_LABEL_KINDS], uint32_t *labels) {
    for (tsl_label_kind kind = 0; kind < TSL_LABEL_KINDS; kind++) {
        size_t length = strnlen(names[kind], NAME_SIZE - 1);
        bool repeats = kind == TSL_GROUP && strcmp(names[kind], names[TSL_OBJECT]) == 0;
        labels[kind] = length && !repeats
                           ? tsl_draft_name(it->scope, &it->faces, kind, names[kind], length)
                           : TSL_NONE;
    }
}

static void name_material(const reader *it, uint32_t index, char name[NAME_SIZE]) {
    const char *given = index == TSL_NONE ? "" : tsl_gltf_text(it->materials.items[index], "name");
    snprintf(name, NAME_SIZE, "%s", given);
    if (!*given && index != TSL_NONE) snprintf(name, NAME_SIZE, "materials[%u]", index);
}

// Hair does not depend on materials, so a fault in one only leaves it without its picture.
static void add_materials(reader *it) {
    tsl_gltf_array textures = tsl_gltf_list(it->scope, it->file.root, "textures"),
                   images = tsl_gltf_list(it->scope, it->file.root, "images");
    tsl_material *pictures = TSL_ZEROED(it->scope, tsl_material, images.count);
    for (uint32_t i = 0; i < it->materials.count && !FAILED(it); i++) {
        tsl_gltf file = it->file;
        file.context = &(tsl_context){0};
        const cJSON *json = it->materials.items[i], *base = AT(json, "pbrMetallicRoughness");
        const cJSON *texture = tsl_gltf_item(&file, &textures, AT(base, "baseColorTexture/index"));
        uint32_t image = tsl_gltf_index(&file, &images, AT(texture, "source"));
        if (image != TSL_NONE && !*pictures[image].picture) {
            tsl_gltf_bytes bytes = tsl_gltf_embedded(it->scope, &file, images.items[image]);
            const char *name = tsl_gltf_text(images.items[image], "uri");
            if (bytes.size) name = *bytes.at == '\xff' ? "picture.jpg" : "picture.png";
            pictures[image] = (tsl_material){.at = it->rig.pictures.count, .size = bytes.size};
            snprintf(pictures[image].picture, sizeof pictures->picture, "%s", name);
            tsl_gltf_spend(&it->file, bytes.size);
            void *room = tsl_list_add(it->scope, &it->rig.pictures, bytes.size, 1);
            if (room && bytes.size) memcpy(room, bytes.at, bytes.size);
        }
        tsl_material own = image == TSL_NONE ? (tsl_material){0} : pictures[image];
        name_material(it, i, own.name);
        for (int c = 0; c < 3; c++) {
            const cJSON *part = cJSON_GetArrayItem(AT(base, "baseColorFactor"), c);
            own.color[c] = cJSON_IsNumber(part) ? (float)fmin(fmax(part->valuedouble, 0), 1) : 1;
        }
        const char *mode = tsl_gltf_text(json, "alphaMode");
        if (*mode && strcmp(mode, "OPAQUE") != 0)
            own.cutoff = (float)fmin(fmax(tsl_gltf_number(&file, json, "alphaCutoff", 0.5), 0), 1);
        TSL_PUSH(it->scope, &it->rig.materials, tsl_material, own);
    }
}

static void add_faces(reader *it, const primitive *part, const cJSON *mesh) {
    TSL_SCOPE(scope, it->scope->context);
    const cJSON *material = tsl_gltf_item(&it->file, &it->materials, AT(part->json, "material"));
    char object[NAME_SIZE], surface[NAME_SIZE];
    name_material(it, tsl_gltf_index(&it->file, &it->materials, AT(part->json, "material")),
                  surface);
    uint32_t labels[TSL_LABEL_KINDS];
    name_node(it, it->placed[part->owner].index, object, sizeof object);
    label_faces(it, (const char *[]){object, tsl_gltf_text(mesh, "name"), surface}, labels);
    const tsl_vec2 *uvs = read_uvs(scope, it, part, material);
    read_colors(scope, it, part);
    tsl_gltf_numbers indices = tsl_gltf_decode(scope, &it->file, AT(part->json, "indices"), 1);
    double mode = tsl_gltf_number(&it->file, part->json, "mode", TRIANGLES);
    size_t count = indices.count ? indices.count : part->count;
    if (mode != TRIANGLES && mode != STRIP && mode != FAN) return;
    bool reversed = it->placed[part->owner].mirrored && !part->bones;
    for (size_t i = 0; i + 2 < count && !FAILED(it); i += mode == TRIANGLES ? 3 : 1) {
        size_t odd = mode == STRIP && i % 2;
        size_t places[] = {mode == FAN ? 0 : i + odd, i + 1 - odd, i + 2};
        double vertices[3];
        bool sound = true;
        for (size_t k = 0; k < 3; k++) {
            size_t place = places[reversed ? (3 - k) % 3 : k];
            vertices[k] = indices.count ? indices.values[place] : (double)place;
            sound &= vertices[k] >= 0 && vertices[k] < part->count;
        }
        it->lost_faces += !sound;
        for (size_t k = 0; sound && k < 3; k++) {
            uint32_t vertex = (uint32_t)vertices[k];
            TSL_PUSH(it->scope, &it->faces.corners, uint32_t, part->first + vertex);
            TSL_PUSH(it->scope, &it->faces.uvs, tsl_vec2, uvs ? uvs[vertex] : (tsl_vec2){0, 0});
        }
        if (sound) tsl_draft_face(it->scope, &it->faces, labels);
    }
}

static void add_mesh(reader *it, uint32_t joint) {
    TSL_SCOPE(scope, it->scope->context);
    const cJSON *json = it->nodes.items[it->placed[joint].index];
    const cJSON *mesh = tsl_gltf_item(&it->file, &it->meshes, AT(json, "mesh"));
    const cJSON *skin = tsl_gltf_item(&it->file, &it->skins, AT(json, "skin"));
    const cJSON *weights = AT(AT(json, "weights") ? json : mesh, "weights");
    const uint32_t *bones = mesh && skin ? add_bones(scope, it, skin) : NULL;
    it->placed[joint].first_morph = (uint32_t)it->rig.morphs.count;
    TSL_GLTF_EACH(entry, AT(mesh, "primitives")) {
        primitive part = {entry, AT(entry, "attributes"), joint, (uint32_t)it->rig.points.count};
        tsl_gltf_numbers points =
            tsl_gltf_decode(scope, &it->file, AT(part.attributes, "POSITION"), 3);
        part.count = (uint32_t)points.count, part.bones = bones;
        void *room = tsl_list_add(it->scope, &it->rig.points, points.count, sizeof(tsl_dvec3));
        if (!room || !points.count) continue;
        memcpy(room, points.values, points.count * sizeof(tsl_dvec3));
        add_weights(it, &part);
        add_morphs(it, &part, weights, AT(mesh, "extras/targetNames"), points.values);
        add_faces(it, &part, mesh);
        tsl_drop(scope, points.values);
    }
}

// Camera i has the morph i for its lens, so that a clip can move the lens of any node that uses it.
static void add_cameras(reader *it) {
    for (uint32_t i = 0; i < it->cameras.count; i++)
        TSL_PUSH(it->scope, &it->rig.morphs, double,
                 tsl_gltf_number(&it->file, it->cameras.items[i], "perspective/yfov", 0));
    for (uint32_t i = 0; i < it->rig.joints.count; i++) {
        const cJSON *reference = AT(it->nodes.items[it->placed[i].index], "camera");
        uint32_t lens = tsl_gltf_index(&it->file, &it->cameras, reference);
        if (lens != TSL_NONE)
            TSL_PUSH(it->scope, &it->rig.cameras, tsl_rig_camera,
                     (tsl_rig_camera){i, lens, {0, 0, -1}, {0, 1, 0}, TSL_NONE});
    }
}

// Fills in the kind and first target of a channel. Returns how many targets it has, side by side.
static uint32_t find_targets(const reader *it, const cJSON *channel, tsl_track *track) {
    static const char *const paths[] = {"translation", "rotation", "scale", "weights"};
    const char *pointer = tsl_gltf_text(channel, "target/extensions/KHR_animation_pointer/pointer");
    if (strncmp(pointer, "/cameras/", 9) == 0) {
        char *rest;
        unsigned long lens = strtoul(pointer + 9, &rest, 10);
        track->kind = TSL_MORPH, track->target = (uint32_t)lens;
        return lens < it->cameras.count && strcmp(rest, "/perspective/yfov") == 0;
    }
    uint32_t joint = joint_at(it, AT(channel, "target/node"));
    for (tsl_track_kind kind = 0; joint != TSL_NONE && kind <= TSL_MORPH; kind++) {
        if (strcmp(tsl_gltf_text(channel, "target/path"), paths[kind]) != 0) continue;
        track->kind = kind;
        track->target = kind == TSL_MORPH ? it->placed[joint].first_morph : joint;
        return kind == TSL_MORPH ? it->placed[joint].morph_count : 1;
    }
    return 0;
}

static void add_tracks(reader *it, const cJSON *channel, const cJSON *sampler, tsl_clip *clip) {
    TSL_SCOPE(scope, it->scope->context);
    tsl_track track = {.clip = (uint32_t)it->rig.clips.count};
    size_t targets = find_targets(it, channel, &track);
    if (!targets) return;
    const char *joined = tsl_gltf_text(sampler, "interpolation");
    track.interpolation = strcmp(joined, "CUBICSPLINE") == 0 ? TSL_KEYS_CUBIC
                          : strcmp(joined, "STEP") == 0      ? TSL_KEYS_STEP
                                                             : TSL_KEYS_LINEAR;
    size_t width = track.kind == TSL_MORPH ? 1 : track.kind == TSL_ROTATE ? 4 : 3;
    size_t rows = track.interpolation == TSL_KEYS_CUBIC ? 3 : 1;
    tsl_gltf_numbers times = tsl_gltf_decode(scope, &it->file, AT(sampler, "input"), 1);
    tsl_gltf_numbers values = tsl_gltf_decode(scope, &it->file, AT(sampler, "output"), width);
    if (!times.count || values.count < times.count * rows * targets)
        tsl_gltf_fail(&it->file, "animations[%u] has %zu values for %zu keys", track.clip,
                      values.count, times.count);
    track.count = (uint32_t)times.count;
    for (size_t target = 0; target < targets && !FAILED(it); target++, track.target++) {
        track.first = (uint32_t)it->rig.keys.count;
        TSL_PUSH(it->scope, &it->rig.tracks, tsl_track, track);
        tsl_keyframe *key = tsl_list_add(it->scope, &it->rig.keys, rows * times.count, sizeof *key);
        for (size_t row = 0; key && row < rows; row++)
            for (size_t k = 0; k < times.count; k++, key++) {
                // The file has each value between its two tangents.
                size_t stored = rows == 1 ? k : 3 * k + (row == 2 ? 2 : 1 - row);
                *key = (tsl_keyframe){times.values[k]};
                memcpy(key->value, values.values + (stored * targets + target) * width,
                       width * sizeof(double));
                clip->duration = TSL_MAX(clip->duration, key->time);
            }
    }
}

static void add_clip(reader *it, const cJSON *animation) {
    TSL_SCOPE(scope, it->scope->context);
    tsl_gltf_array samplers = tsl_gltf_list(scope, animation, "samplers");
    tsl_clip clip = {0};
    snprintf(clip.name, sizeof clip.name, "%s", tsl_gltf_text(animation, "name"));
    TSL_GLTF_EACH(channel, AT(animation, "channels")) {
        add_tracks(it, channel, tsl_gltf_item(&it->file, &samplers, AT(channel, "sampler")), &clip);
    }
    TSL_PUSH(it->scope, &it->rig.clips, tsl_clip, clip);
}

tsl_status tsl_gltf_read(tsl_context *context, const char *bytes, size_t size,
                         const char *const *buffers, tsl_convention *convention, tsl_rig **out) {
    TSL_SCOPE(scope, context);
    reader it = {scope};
    TSL_TRY(tsl_gltf_open(scope, bytes, size, buffers, &it.file));
    const cJSON *root = it.file.root;
    it.nodes = tsl_gltf_list(scope, root, "nodes");
    it.meshes = tsl_gltf_list(scope, root, "meshes");
    it.skins = tsl_gltf_list(scope, root, "skins");
    it.materials = tsl_gltf_list(scope, root, "materials");
    it.cameras = tsl_gltf_list(scope, root, "cameras");
    it.joint_of = TSL_NEW(scope, uint32_t, it.nodes.count);
    it.placed = TSL_NEW(scope, node, it.nodes.count);
    TSL_TRY(context->status);
    memset(it.joint_of, 0xff, it.nodes.count * sizeof *it.joint_of);
    add_scene(&it);
    TSL_TRY(context->status);
    yield_names(&it);
    add_roles(&it);
    add_cameras(&it);
    add_materials(&it);
    for (uint32_t i = 0; i < it.rig.joints.count && !context->status; i++) add_mesh(&it, i);
    TSL_GLTF_EACH(animation, AT(root, "animations")) add_clip(&it, animation);
    TSL_TRY(context->status);
    if (it.lost_faces)
        tsl_warn(context, "leaving out %zu faces that use vertices which it lacks", it.lost_faces);
    bool vrm_0 = AT(root, "extensions/VRM") && !AT(root, "extensions/VRMC_vrm");
    *convention = (tsl_convention){1, 2, vrm_0 ? -3 : 3};
    if (!it.any_uv) it.faces.uvs.count = 0;
    return tsl_rig_build(context, &it.rig, it.faces.ends.count ? &it.faces : NULL, out);
}
