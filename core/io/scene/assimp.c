// Walks assimp's scene and writes it as records. All but tsl_assimp_load runs in the child process.
#include "base/platform.h"
#include "base/text.h"
#include "io/scene/records.h"

#include <assimp/cimport.h>
#include <assimp/material.h>
#include <assimp/scene.h>
#include <assimp/version.h>
#include <stdlib.h>
#include <string.h>

// FBX pivots and pre-rotations become nodes above their owner, named with this after its name.
#define PIVOT_MARK "_$AssimpFbx$"

static struct {
    __typeof__(aiImportFileFromMemory) *import_memory;
    __typeof__(aiGetErrorString) *error;
    __typeof__(aiGetMaterialString) *material_string;
    __typeof__(aiGetMaterialColor) *material_color;
    unsigned version[3];
} assimp;

// The Makefile gives the version of the headers. assimp changes its structs without changing its
// soname, even in a patch release, so only that very version may be loaded.
static const unsigned BUILT[3] = {TSL_ASSIMP_VERSION};

// As 100 * major + minor. Releases differ in what they make of FBX, so a new one must be tested.
enum { OLDEST = 502, NEWEST = 600 };

// Arm64 links a copy of its own (lua/packaging/arm).
#ifdef TSL_ASSIMP_LINKED
#define FUNCTION(name) (name)
#else
#define FUNCTION(name) tsl_os_function(library, #name)
#endif

static void load(void) {
#ifndef TSL_ASSIMP_LINKED
    void *library = tsl_os_library("assimp", BUILT[0]);
    if (!library) return;
#endif
    __typeof__(aiGetVersionMajor) *parts[] = {
        FUNCTION(aiGetVersionMajor), FUNCTION(aiGetVersionMinor), FUNCTION(aiGetVersionPatch)};
    for (size_t i = 0; i < TSL_COUNT(parts); i++) assimp.version[i] = parts[i] ? parts[i]() : 0;
    assimp.import_memory = FUNCTION(aiImportFileFromMemory);
    assimp.error = FUNCTION(aiGetErrorString);
    assimp.material_color = FUNCTION(aiGetMaterialColor);
    assimp.material_string = FUNCTION(aiGetMaterialString);
}

tsl_status tsl_assimp_load(tsl_context *context) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    const unsigned *found = assimp.version, series = 100 * found[0] + found[1];
    if (series && (series < OLDEST || series > NEWEST))
        return tsl_fail(context, TSL_IO,
                        "needs assimp %d.%d to %d.%d, but this system has %u.%u; install one of "
                        "those, or export the file as glTF",
                        OLDEST / 100, OLDEST % 100, NEWEST / 100, NEWEST % 100, found[0], found[1]);
    if (series && memcmp(found, BUILT, sizeof BUILT) != 0)
        return tsl_fail(context, TSL_IO,
                        "needs assimp %u.%u.%u, which Tousle was built with, but this system has "
                        "%u.%u.%u; run 'make clean', and build Tousle again",
                        BUILT[0], BUILT[1], BUILT[2], found[0], found[1], found[2]);
    if (assimp.import_memory && assimp.error && assimp.material_string && assimp.material_color)
        return TSL_OK;
    return tsl_fail(context, TSL_IO, "needs the assimp library; install libassimp-dev");
}

typedef struct joint {
    const struct aiNode *node;
    uint32_t parent, first_morph, morph_count;
    tsl_affine world;
} joint;

typedef struct walk {
    const struct aiScene *scene;
    FILE *to;
    bool binds_to_parent; // see find_binding
    uint32_t sent[TSL_RECORD_KINDS];
    tsl_end_record end;
    joint joints[TSL_MAX_JOINTS];
} walk;

// Returns the record's index among those of its kind.
static uint32_t send(walk *w, tsl_record_kind kind, const void *record, size_t size) {
    fputc((int)kind, w->to);
    fwrite(record, size, 1, w->to);
    return w->sent[kind]++;
}

#define SEND(w, kind, type, ...) send(w, TSL_RECORD_##kind, &(type){__VA_ARGS__}, sizeof(type))
#define SET_TEXT(array, text) snprintf(array, sizeof(array), "%.*s", (int)sizeof(array) - 1, text)

static tsl_affine affine_of(const struct aiMatrix4x4 *m) {
    return (tsl_affine){
        {{m->a1, m->a2, m->a3, m->a4}, {m->b1, m->b2, m->b3, m->b4}, {m->c1, m->c2, m->c3, m->c4}}};
}

// Whether a node with no mesh has this name. A head mesh on a head bone leaves the name to the
// bone.
static bool names_a_bone(const struct aiNode *node, const char *name) {
    if (!node->mNumMeshes && strcmp(node->mName.data, name) == 0) return true;
    for (unsigned i = 0; i < node->mNumChildren; i++)
        if (names_a_bone(node->mChildren[i], name)) return true;
    return false;
}

static void send_joints(walk *w, const struct aiNode *node, uint32_t parent, int depth) {
    if (w->sent[TSL_RECORD_JOINT] == TSL_MAX_JOINTS || depth > TSL_MAX_JOINT_DEPTH) {
        snprintf(w->end.error, sizeof w->end.error, "more than %d nodes, or %d levels of them",
                 TSL_MAX_JOINTS, TSL_MAX_JOINT_DEPTH);
        return;
    }
    tsl_joint record = {.parent = parent, .local = affine_of(&node->mTransformation)};
    // assimp 5.4 and later put their own change of unit and axes on the root. Ours comes later.
    if (parent == TSL_NONE) record.local = TSL_AFFINE_IDENTITY;
    const char *name = node->mName.data;
    bool invented = parent == TSL_NONE || strstr(name, PIVOT_MARK);
    bool yields = node->mNumMeshes && names_a_bone(w->scene->mRootNode, node->mName.data);
    if (!invented && !yields) SET_TEXT(record.name, node->mName.data);
    uint32_t index = send(w, TSL_RECORD_JOINT, &record, sizeof record);
    w->joints[index] = (joint){node, parent, .world = record.local};
    if (parent != TSL_NONE)
        w->joints[index].world = tsl_affine_mul(&w->joints[parent].world, &record.local);
    for (unsigned i = 0; i < node->mNumChildren; i++)
        send_joints(w, node->mChildren[i], index, depth + 1);
}

// assimp refers to nodes by name, and a mesh often has the name of the bone that it hangs on.
static uint32_t find_joint(walk *w, const char *name, size_t length, bool with_meshes) {
    uint32_t found[2] = {TSL_NONE, TSL_NONE};
    for (uint32_t i = 0; i < w->sent[TSL_RECORD_JOINT]; i++) {
        const struct aiNode *node = w->joints[i].node;
        if (node->mName.length != length || memcmp(node->mName.data, name, length) != 0) continue;
        bool likely = (node->mNumMeshes > 0) == with_meshes;
        if (found[likely] == TSL_NONE)
            found[likely] = i;
        else if (likely)
            SET_TEXT(w->end.ambiguous, node->mName.data);
    }
    return found[found[1] != TSL_NONE];
}

// Whether a node is one of the pivots above another.
static bool is_pivot_of(const struct aiNode *node, const struct aiNode *owner) {
    return strncmp(node->mName.data, owner->mName.data, owner->mName.length) == 0 &&
           strncmp(node->mName.data + owner->mName.length, PIVOT_MARK, strlen(PIVOT_MARK)) == 0;
}

// From a mesh's own space into that in which assimp has bound it.
static tsl_affine into_binding(const walk *w, const joint *owner) {
    if (!w->binds_to_parent) return TSL_AFFINE_IDENTITY;
    const struct aiNode *parent = owner->node->mParent;
    while (parent && is_pivot_of(parent, owner->node)) parent = parent->mParent;
    if (!parent || !parent->mParent) return owner->world;
    tsl_affine local = affine_of(&parent->mTransformation), back = tsl_affine_inverse(&local);
    return tsl_affine_mul(&back, &owner->world);
}

static void send_skin(walk *w, const struct aiMesh *mesh, uint32_t owner, uint32_t first) {
    bool *held = calloc((size_t)mesh->mNumVertices + 1, 1);
    tsl_affine binding = into_binding(w, &w->joints[owner]);
    for (unsigned i = 0; i < mesh->mNumBones; i++) {
        const struct aiBone *bone = mesh->mBones[i];
        uint32_t target = find_joint(w, bone->mName.data, bone->mName.length, false);
        if (target == TSL_NONE) continue;
        // An FBX file's nodes stand wherever its timeline was left, so it rests in its bind pose.
        tsl_affine offset = affine_of(&bone->mOffsetMatrix);
        uint32_t index = SEND(w, BONE, tsl_bone, target, owner, tsl_affine_mul(&offset, &binding));
        for (unsigned k = 0; k < bone->mNumWeights; k++) {
            struct aiVertexWeight it = bone->mWeights[k];
            if (it.mWeight == 0 || it.mVertexId >= mesh->mNumVertices) continue;
            held[it.mVertexId] = true;
            SEND(w, INFLUENCE, tsl_skin_weight, first + it.mVertexId, index, it.mWeight);
        }
    }
    uint32_t own = SEND(w, BONE, tsl_bone, owner, TSL_NONE, TSL_AFFINE_IDENTITY);
    for (uint32_t i = 0; i < mesh->mNumVertices; i++)
        if (!held[i]) SEND(w, INFLUENCE, tsl_skin_weight, first + i, own, 1);
    free(held);
}

// The meshes of one node share its morph weights.
static void send_morphs(walk *w, const struct aiMesh *mesh, joint *owner, uint32_t first) {
    for (uint32_t i = 0; i < mesh->mNumAnimMeshes; i++) {
        const struct aiAnimMesh *target = mesh->mAnimMeshes[i];
        if (i == owner->morph_count) {
            tsl_morph_name named = {SEND(w, MORPH, double, 0)}; // assimp has 1 for every weight
            const char *dot = strrchr(target->mName.data, '.'); // after the name of its channel
            SET_TEXT(named.name, dot ? dot + 1 : target->mName.data);
            send(w, TSL_RECORD_MORPH_NAME, &named, sizeof named);
            owner->morph_count++;
        }
        if (!target->mVertices || target->mNumVertices != mesh->mNumVertices) continue;
        for (uint32_t k = 0; k < mesh->mNumVertices; k++) {
            struct aiVector3D from = mesh->mVertices[k], to = target->mVertices[k];
            tsl_vec3 shift = v3(to.x - from.x, to.y - from.y, to.z - from.z);
            if (v3_dot(shift, shift) != 0)
                SEND(w, DELTA, tsl_morph_shift, first + k, owner->first_morph + i, shift);
        }
    }
}

static void send_faces(walk *w, const struct aiMesh *mesh, const joint *owner, uint32_t first) {
    const struct aiVector3D *uvs = mesh->mTextureCoords[0];
    tsl_part_record part = {.has_uvs = uvs != NULL};
    struct aiString material = {0};
    if (mesh->mMaterialIndex < w->scene->mNumMaterials)
        assimp.material_string(w->scene->mMaterials[mesh->mMaterialIndex], AI_MATKEY_NAME,
                               &material);
    SET_TEXT(part.names[TSL_OBJECT], owner->node->mName.data);
    char *group = part.names[TSL_GROUP];
    SET_TEXT(part.names[TSL_GROUP], mesh->mName.data);
    if (strcmp(group, part.names[TSL_OBJECT]) == 0) *group = 0;
    if (strcmp(material.data, AI_DEFAULT_MATERIAL_NAME) != 0)
        SET_TEXT(part.names[TSL_MATERIAL], material.data);
    send(w, TSL_RECORD_PART, &part, sizeof part);
    bool mirrored = tsl_affine_determinant(&owner->world) < 0;
    for (const struct aiFace *face = mesh->mFaces; face < mesh->mFaces + mesh->mNumFaces; face++)
        for (unsigned k = 0, size = face->mNumIndices; size >= 3 && k < size; k++) {
            unsigned vertex = face->mIndices[mirrored ? (size - k) % size : k];
            bool real = vertex < mesh->mNumVertices;
            const struct aiColor4D *c = real && mesh->mColors[0] ? mesh->mColors[0] + vertex : NULL;
            SEND(w, CORNER, tsl_corner_record, real ? first + vertex : TSL_NONE, k + 1 == size,
                 uvs && real ? (tsl_vec2){uvs[vertex].x, uvs[vertex].y} : (tsl_vec2){0, 0},
                 c != NULL, c ? (tsl_color){{c->r, c->g, c->b, c->a}} : TSL_WHITE);
        }
}

static void send_meshes(walk *w, uint32_t index) {
    joint *owner = &w->joints[index];
    owner->first_morph = w->sent[TSL_RECORD_MORPH];
    for (unsigned i = 0; i < owner->node->mNumMeshes; i++) {
        const struct aiMesh *mesh = w->scene->mMeshes[owner->node->mMeshes[i]];
        uint32_t first = w->sent[TSL_RECORD_POINT];
        for (const struct aiVector3D *p = mesh->mVertices; p < mesh->mVertices + mesh->mNumVertices;
             p++)
            SEND(w, POINT, tsl_dvec3, p->x, p->y, p->z);
        send_skin(w, mesh, index, first);
        send_morphs(w, mesh, owner, first);
        send_faces(w, mesh, owner, first);
    }
}

// Announces `count` keys, which the caller sends next.
static void send_track(walk *w, uint32_t owner, tsl_track_kind kind, uint32_t morph,
                       uint32_t count) {
    if (count)
        SEND(w, TRACK, tsl_track, w->sent[TSL_RECORD_CLIP] - 1,
             kind == TSL_MORPH ? w->joints[owner].first_morph + morph : owner, kind,
             w->sent[TSL_RECORD_KEY], count);
}

// Keys on a joint itself hold its whole transform, so the pivot nodes above it must add nothing.
static void silence_pivots(walk *w, uint32_t target) {
    for (uint32_t at = w->joints[target].parent;
         at != TSL_NONE && is_pivot_of(w->joints[at].node, w->joints[target].node);
         at = w->joints[at].parent) {
        for (tsl_track_kind kind = TSL_TRANSLATE; kind <= TSL_SCALE; kind++) {
            double part = kind == TSL_SCALE;
            send_track(w, at, kind, 0, 1);
            SEND(w, KEY, tsl_keyframe, 0, {part, part, part, 1});
        }
    }
}

// In keys on a joint itself, assimp applies the post-rotation where its inverse belongs. The pivot
// node has that inverse, and twice that puts the keys right.
static tsl_quat post_rotation_mend(const walk *w, uint32_t target) {
    const struct aiNode *owner = w->joints[target].node;
    for (const struct aiNode *at = owner->mParent; at && is_pivot_of(at, owner); at = at->mParent) {
        if (strcmp(at->mName.data + owner->mName.length, PIVOT_MARK "_PostRotation") != 0) continue;
        tsl_affine local = affine_of(&at->mTransformation);
        tsl_quat inverse = tsl_transform_of(&local).rotation;
        return quat_mul(inverse, inverse);
    }
    return TSL_IDENTITY;
}

static void send_vectors(walk *w, const struct aiVectorKey *keys, unsigned count, double rate) {
    for (unsigned k = 0; k < count; k++)
        SEND(w, KEY, tsl_keyframe, keys[k].mTime / rate,
             {keys[k].mValue.x, keys[k].mValue.y, keys[k].mValue.z});
}

static void send_joint_tracks(walk *w, const struct aiNodeAnim *channel, double rate) {
    uint32_t target = find_joint(w, channel->mNodeName.data, channel->mNodeName.length, false);
    if (target == TSL_NONE) return;
    silence_pivots(w, target);
    send_track(w, target, TSL_TRANSLATE, 0, channel->mNumPositionKeys);
    send_vectors(w, channel->mPositionKeys, channel->mNumPositionKeys, rate);
    send_track(w, target, TSL_SCALE, 0, channel->mNumScalingKeys);
    send_vectors(w, channel->mScalingKeys, channel->mNumScalingKeys, rate);
    send_track(w, target, TSL_ROTATE, 0, channel->mNumRotationKeys);
    tsl_quat mend = post_rotation_mend(w, target);
    for (unsigned k = 0; k < channel->mNumRotationKeys; k++) {
        struct aiQuaternion key = channel->mRotationKeys[k].mValue;
        tsl_quat q = quat_mul((tsl_quat){key.x, key.y, key.z, key.w}, mend);
        SEND(w, KEY, tsl_keyframe, channel->mRotationKeys[k].mTime / rate, {q.x, q.y, q.z, q.w});
    }
}

static const double *weight_in(const struct aiMeshMorphKey *key, uint32_t morph) {
    for (unsigned i = 0; i < key->mNumValuesAndWeights; i++)
        if (key->mValues[i] == morph) return &key->mWeights[i];
    return NULL;
}

static void send_morph_tracks(walk *w, const struct aiMeshMorphAnim *channel, double rate) {
    const char *name = channel->mName.data, *star = strrchr(name, '*');
    uint32_t owner = find_joint(w, name, star ? (size_t)(star - name) : strlen(name), true);
    for (uint32_t i = 0; owner != TSL_NONE && i < w->joints[owner].morph_count; i++) {
        uint32_t count = 0;
        for (unsigned k = 0; k < channel->mNumKeys; k++)
            count += weight_in(&channel->mKeys[k], i) != NULL;
        send_track(w, owner, TSL_MORPH, i, count);
        for (unsigned k = 0; k < channel->mNumKeys; k++) {
            const double *weight = weight_in(&channel->mKeys[k], i);
            if (weight) SEND(w, KEY, tsl_keyframe, channel->mKeys[k].mTime / rate, {*weight});
        }
    }
}

static void send_clip(walk *w, const struct aiAnimation *animation) {
    double rate = animation->mTicksPerSecond > 0 ? animation->mTicksPerSecond : 25;
    tsl_clip clip = {.duration = TSL_MAX(animation->mDuration, 0) / rate};
    SET_TEXT(clip.name, animation->mName.data);
    send(w, TSL_RECORD_CLIP, &clip, sizeof clip);
    for (unsigned i = 0; i < animation->mNumChannels; i++)
        send_joint_tracks(w, animation->mChannels[i], rate);
    for (unsigned i = 0; i < animation->mNumMorphMeshChannels; i++)
        send_morph_tracks(w, animation->mMorphMeshChannels[i], rate);
}

// A binary file holds its pictures as they are, so the parent is told only where.
static void send_material(walk *w, const struct aiMaterial *material, const char *bytes,
                          size_t size) {
    struct aiString name = {0}, path = {0};
    struct aiColor4D color = {1, 1, 1, 1};
    assimp.material_string(material, AI_MATKEY_NAME, &name);
    assimp.material_string(material, AI_MATKEY_TEXTURE_DIFFUSE(0), &path);
    if (!path.length) assimp.material_color(material, AI_MATKEY_COLOR_DIFFUSE, &color);
    tsl_material own = {.color = {color.r, color.g, color.b}, .cutoff = 0.5f};
    SET_TEXT(own.name, name.data);
    SET_TEXT(own.picture, path.data);
    for (unsigned i = 0; path.length && i < w->scene->mNumTextures; i++) {
        const struct aiTexture *held = w->scene->mTextures[i];
        if (held->mHeight || strcmp(held->mFilename.data, path.data) != 0) continue;
        const char *found = tsl_find(bytes, size, held->pcData, held->mWidth);
        if (found) own.at = (size_t)(found - bytes), own.size = held->mWidth;
    }
    send(w, TSL_RECORD_MATERIAL, &own, sizeof own);
}

// An FBX camera looks along its X axis. assimp's lenses are unreliable, so the parent finds them.
static void send_camera(walk *w, const struct aiCamera *camera) {
    uint32_t owner = find_joint(w, camera->mName.data, camera->mName.length, false);
    if (owner == TSL_NONE) return;
    uint32_t lens = SEND(w, MORPH, double, 0);
    SEND(w, CAMERA, tsl_rig_camera, owner, lens, {1, 0, 0}, {0, 1, 0}, TSL_NONE);
}

// Releases differ in the space that a bone's offset starts from: the mesh's, as the file has it or
// as its nodes place it, or (in 5.4.3) that of its parent's local transform alone. This asks the
// one that is loaded, with a mesh whose nodes scale by 2, 3 and 5, and whose skin says 7.
static bool find_binding(walk *w) {
#define MODEL(id, scale)                                                                    \
    "Model: " #id ", \"Model::" #id "\", \"Null\" {\nProperties70: {\nP: \"Lcl Scaling\", " \
    "\"Lcl Scaling\", \"\", \"A\"," #scale ",1,1\n}\n}\n"
#define MATRIX(name, scale) name ": *16 {\na: " #scale ",0,0,0,0,1,0,0,0,0,1,0,0,0,0,1\n}\n"
    // clang-format off
    static const char probe[] =
        "FBXHeaderExtension: {\nFBXVersion: 7400\n}\nObjects: {\n"
        MODEL(1, 2) MODEL(2, 3) MODEL(3, 5) MODEL(4, 1)
        "Geometry: 5, \"Geometry::\", \"Mesh\" {\nVertices: *9 {\na: 0,0,0,1,0,0,0,1,0\n}\n"
        "PolygonVertexIndex: *3 {\na: 0,1,-3\n}\n}\n"
        "Deformer: 6, \"Deformer::\", \"Skin\" {\nVersion: 101\n}\n"
        "Deformer: 7, \"SubDeformer::\", \"Cluster\" {\nIndexes: *1 {\na: 0\n}\nWeights: *1 {\na: 1\n}\n"
        MATRIX("Transform", 7) MATRIX("TransformLink", 1) "}\n}\nConnections: {\n"
        "C: \"OO\",1,0\nC: \"OO\",2,1\nC: \"OO\",3,2\nC: \"OO\",4,0\n"
        "C: \"OO\",5,3\nC: \"OO\",6,5\nC: \"OO\",7,6\nC: \"OO\",4,7\n}\n";
    // clang-format on
    const struct aiScene *scene = assimp.import_memory(probe, sizeof probe - 1, 0, "fbx");
    bool skinned = scene && scene->mNumMeshes && scene->mMeshes[0]->mNumBones;
    long scale = skinned ? lroundf(scene->mMeshes[0]->mBones[0]->mOffsetMatrix.a1) : 0;
    w->binds_to_parent = scale == 3;
    return scale == 3 || scale == 7 || scale == 2 * 3 * 5;
}

static double setting(const struct aiMetadata *settings, const char *name, double fallback) {
    for (unsigned i = 0; settings && i < settings->mNumProperties; i++) {
        struct aiMetadataEntry entry = settings->mValues[i];
        if (strcmp(settings->mKeys[i].data, name) != 0) continue;
        if (entry.mType == AI_INT32) return *(const int32_t *)entry.mData;
        if (entry.mType == AI_FLOAT) return *(const float *)entry.mData;
        if (entry.mType == AI_DOUBLE) return *(const double *)entry.mData;
    }
    return fallback;
}

static int axis_setting(const struct aiMetadata *settings, const char *axis, const char *sign,
                        int fallback) {
    double index = setting(settings, axis, fallback);
    return (index >= 0 && index <= 2 ? (int)index + 1 : 0) *
           (setting(settings, sign, 1) < 0 ? -1 : 1);
}

void tsl_assimp_describe(const char *bytes, size_t size, FILE *to) {
    if (tsl_assimp_load(&(tsl_context){0})) return;
    walk *w = calloc(1, sizeof *w);
    w->to = to;
    const struct aiScene *scene = w->scene = assimp.import_memory(bytes, (unsigned)size, 0, "fbx");
    if (scene && scene->mRootNode) {
        w->end.unknown_binding = !find_binding(w);
        send_joints(w, scene->mRootNode, TSL_NONE, 0);
        for (uint32_t i = 0; i < w->sent[TSL_RECORD_JOINT]; i++) send_meshes(w, i);
        for (unsigned i = 0; i < scene->mNumMaterials; i++)
            send_material(w, scene->mMaterials[i], bytes, size);
        for (unsigned i = 0; i < scene->mNumCameras; i++) send_camera(w, scene->mCameras[i]);
        for (unsigned i = 0; i < scene->mNumAnimations; i++) send_clip(w, scene->mAnimations[i]);
        const struct aiMetadata *settings = scene->mMetaData;
        w->end.convention =
            (tsl_convention){setting(settings, "UnitScaleFactor", 1) / 100,
                             axis_setting(settings, "UpAxis", "UpAxisSign", 1),
                             axis_setting(settings, "FrontAxis", "FrontAxisSign", 2)};
    } else {
        SET_TEXT(w->end.error, scene || !*assimp.error() ? "no scene" : assimp.error());
    }
    send(w, TSL_RECORD_END, &w->end, sizeof w->end);
    fflush(to);
    free(w);
}
