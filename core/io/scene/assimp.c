// Walks assimp's scene and writes it as records. All but tsl_assimp_load runs in the child process.
#include "io/scene/records.h"

#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/material.h>
#include <assimp/scene.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

// FBX pivots and pre-rotations become nodes above their owner, named with this after its name.
#define PIVOT_MARK "_$AssimpFbx$"

static struct {
    __typeof__(aiImportFileEx) *import_file;
    __typeof__(aiImportFileFromMemory) *import_memory;
    __typeof__(aiGetErrorString) *error;
    __typeof__(aiGetMaterialString) *material_string;
} assimp;

static void load(void) {
    // The unversioned name belongs to the headers that this was compiled with.
    void *library = dlopen("libassimp.so", RTLD_NOW);
    if (!library) library = dlopen("libassimp.so.5", RTLD_NOW);
    if (!library) return;
    assimp.import_file = dlsym(library, "aiImportFileEx");
    assimp.import_memory = dlsym(library, "aiImportFileFromMemory");
    assimp.error = dlsym(library, "aiGetErrorString");
    assimp.material_string = dlsym(library, "aiGetMaterialString");
}

tsl_status tsl_assimp_load(tsl_context *context) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    if (assimp.import_file && assimp.import_memory && assimp.error && assimp.material_string)
        return TSL_OK;
    return tsl_fail(context, TSL_IO, "needs the assimp library; install libassimp-dev");
}

// assimp reads glTF through these, so that it sees our blocks and never the disk.
static size_t read_block(struct aiFile *file, char *to, size_t size, size_t count) {
    return fread(to, size, count, (FILE *)file->UserData);
}
static size_t tell_block(struct aiFile *file) { return (size_t)ftell((FILE *)file->UserData); }
static enum aiReturn seek_block(struct aiFile *file, size_t offset, enum aiOrigin origin) {
    return fseek((FILE *)file->UserData, (long)offset, (int)origin) ? aiReturn_FAILURE
                                                                    : aiReturn_SUCCESS;
}

typedef struct block_file {
    struct aiFile file;
    size_t size;
} block_file;

static size_t size_of_block(struct aiFile *file) { return ((block_file *)file)->size; }

static struct aiFile *open_block(struct aiFileIO *system, const char *name, const char *mode) {
    const tsl_assimp_input *input = (const tsl_assimp_input *)system->UserData;
    const char *slash = strrchr(name, '/'), *bytes = NULL;
    name = slash ? slash + 1 : name;
    size_t size = input->size;
    if (strncmp(name, "scene.", 6) == 0) bytes = input->bytes;
    for (long i = 0; input->buffers && input->buffers[i] && *name >= '0' && *name <= '9'; i++)
        if (i == strtol(name, NULL, 10)) size = tsl_block_size(bytes = input->buffers[i]);
    FILE *stream = bytes ? fmemopen((void *)bytes, size, "rb") : NULL;
    block_file *file = stream ? malloc(sizeof *file) : NULL;
    if (file)
        *file = (block_file){{read_block, .TellProc = tell_block, .FileSizeProc = size_of_block,
                              .SeekProc = seek_block, .UserData = (aiUserData)stream},
                             size};
    return (struct aiFile *)file;
}

static void close_block(struct aiFileIO *system, struct aiFile *file) {
    fclose((FILE *)file->UserData);
    free(file);
}

typedef struct joint {
    const struct aiNode *node;
    uint32_t parent, first_morph, morph_count;
    bool mirrored;
} joint;

typedef struct walk {
    const struct aiScene *scene;
    const tsl_gltf *gltf;
    bool fbx;
    FILE *to;
    uint32_t sent[TSL_RECORD_KINDS];
    tsl_end_record end;
    joint joints[TSL_MAX_JOINTS];
} walk;

// Returns the record's index among those of its kind.
static uint32_t send(walk *w, tsl_record_kind kind, const void *record, size_t size) {
    fputc_unlocked((int)kind, w->to);
    fwrite_unlocked(record, size, 1, w->to);
    return w->sent[kind]++;
}

#define SEND(w, kind, type, ...) send(w, TSL_RECORD_##kind, &(type){__VA_ARGS__}, sizeof(type))
#define SET_TEXT(array, text) snprintf(array, sizeof(array), "%.*s", (int)sizeof(array) - 1, text)

static tsl_affine affine_of(const struct aiMatrix4x4 *m) {
    return (tsl_affine){
        {{m->a1, m->a2, m->a3, m->a4}, {m->b1, m->b2, m->b3, m->b4}, {m->c1, m->c2, m->c3, m->c4}}};
}

// Without the number that tsl_gltf_prepare put in front.
static const char *name_of(const walk *w, const struct aiNode *node) {
    const char *bar = w->gltf ? strchr(node->mName.data, '|') : NULL;
    return bar ? bar + 1 : node->mName.data;
}

// Whether a node with no mesh has this name. A head mesh on a head bone leaves the name to the
// bone.
static bool names_a_bone(const walk *w, const struct aiNode *node, const char *name) {
    if (!node->mNumMeshes && strcmp(name_of(w, node), name) == 0) return true;
    for (unsigned i = 0; i < node->mNumChildren; i++)
        if (names_a_bone(w, node->mChildren[i], name)) return true;
    return false;
}

static void send_joints(walk *w, const struct aiNode *node, uint32_t parent, int depth) {
    if (w->sent[TSL_RECORD_JOINT] == TSL_MAX_JOINTS || depth > TSL_MAX_JOINT_DEPTH) {
        snprintf(w->end.error, sizeof w->end.error, "more than %d nodes, or %d levels of them",
                 TSL_MAX_JOINTS, TSL_MAX_JOINT_DEPTH);
        return;
    }
    tsl_joint record = {.parent = parent, .local = affine_of(&node->mTransformation)};
    const char *name = node->mName.data;
    bool invented = w->fbx ? parent == TSL_NONE || strstr(name, PIVOT_MARK) : !strchr(name, '|');
    bool yields = node->mNumMeshes && names_a_bone(w, w->scene->mRootNode, name_of(w, node));
    if (!invented && !yields) SET_TEXT(record.name, name_of(w, node));
    uint32_t index = send(w, TSL_RECORD_JOINT, &record, sizeof record);
    bool under_mirror = parent != TSL_NONE && w->joints[parent].mirrored;
    w->joints[index] = (joint){
        node, parent, .mirrored = (tsl_affine_determinant(&record.local) < 0) != under_mirror};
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

static void send_skin(walk *w, const struct aiMesh *mesh, uint32_t owner, uint32_t first) {
    bool *held = calloc((size_t)mesh->mNumVertices + 1, 1);
    for (unsigned i = 0; i < mesh->mNumBones; i++) {
        const struct aiBone *bone = mesh->mBones[i];
        uint32_t target = find_joint(w, bone->mName.data, bone->mName.length, false);
        if (target == TSL_NONE) continue;
        // An FBX file's nodes stand wherever its timeline was left, so it rests in its bind pose.
        uint32_t index = SEND(w, BONE, tsl_bone, target, w->fbx ? owner : TSL_NONE,
                              affine_of(&bone->mOffsetMatrix));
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
            SEND(w, MORPH, double, w->fbx ? 0 : target->mWeight); // assimp has 1 for all of FBX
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
    SET_TEXT(part.names[TSL_OBJECT], name_of(w, owner->node));
    char *group = part.names[TSL_GROUP];
    SET_TEXT(part.names[TSL_GROUP], mesh->mName.data);
    char *primitive = w->gltf && owner->node->mNumMeshes > 1 ? strrchr(group, '-') : NULL;
    if (primitive) *primitive = 0;
    if (strcmp(group, part.names[TSL_OBJECT]) == 0 || strncmp(group, "meshes[", 7) == 0) *group = 0;
    if (strcmp(material.data, AI_DEFAULT_MATERIAL_NAME) != 0)
        SET_TEXT(part.names[TSL_MATERIAL], material.data);
    send(w, TSL_RECORD_PART, &part, sizeof part);
    bool reversed = owner->mirrored && (w->fbx || !mesh->mNumBones);
    for (const struct aiFace *face = mesh->mFaces; face < mesh->mFaces + mesh->mNumFaces; face++)
        for (unsigned k = 0, size = face->mNumIndices; size >= 3 && k < size; k++) {
            unsigned vertex = face->mIndices[reversed ? (size - k) % size : k];
            bool real = vertex < mesh->mNumVertices;
            SEND(w, CORNER, tsl_corner_record, real ? first + vertex : TSL_NONE, k + 1 == size,
                 uvs && real ? (tsl_vec2){uvs[vertex].x, uvs[vertex].y} : (tsl_vec2){0, 0});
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

// How a glTF node's keys in the current clip are joined, unless by straight lines.
static const tsl_gltf_channel *find_channel(const walk *w, uint32_t owner, tsl_track_kind kind) {
    uint32_t node = (uint32_t)strtoul(w->joints[owner].node->mName.data, NULL, 10);
    for (size_t i = 0; w->gltf && i < w->gltf->channels.count; i++) {
        const tsl_gltf_channel *it = TSL_ITEMS(w->gltf->channels, tsl_gltf_channel) + i;
        if (it->clip + 1 == w->sent[TSL_RECORD_CLIP] && it->node == node && it->kind == kind)
            return it;
    }
    return NULL;
}

// Announces `count` keys, which the caller sends next.
static void send_track(walk *w, uint32_t owner, tsl_track_kind kind, uint32_t morph,
                       uint32_t count) {
    const tsl_gltf_channel *channel = find_channel(w, owner, kind);
    bool cubic = channel && channel->cubic;
    if (count && !(cubic && kind == TSL_MORPH))
        SEND(w, TRACK, tsl_track, w->sent[TSL_RECORD_CLIP] - 1,
             kind == TSL_MORPH ? w->joints[owner].first_morph + morph : owner, kind,
             w->sent[TSL_RECORD_KEY], count, channel && !cubic);
}

// Keys on a joint itself hold its whole transform, so the pivot nodes above it must add nothing.
static void silence_pivots(walk *w, uint32_t target) {
    const struct aiString *name = &w->joints[target].node->mName;
    for (uint32_t at = w->joints[target].parent; w->fbx && at != TSL_NONE;
         at = w->joints[at].parent) {
        const char *above = w->joints[at].node->mName.data;
        if (strncmp(above, name->data, name->length) != 0 ||
            strncmp(above + name->length, PIVOT_MARK, strlen(PIVOT_MARK)) != 0)
            return;
        for (tsl_track_kind kind = TSL_TRANSLATE; kind <= TSL_SCALE; kind++) {
            double part = kind == TSL_SCALE;
            send_track(w, at, kind, 0, 1);
            SEND(w, KEY, tsl_keyframe, 0, {part, part, part, 1});
        }
    }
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
    for (unsigned k = 0; k < channel->mNumRotationKeys; k++) {
        struct aiQuaternion q = channel->mRotationKeys[k].mValue;
        SEND(w, KEY, tsl_keyframe, channel->mRotationKeys[k].mTime / rate, {q.x, q.y, q.z, q.w});
    }
}

static const double *weight_in(const struct aiMeshMorphKey *key, uint32_t morph) {
    for (unsigned i = 0; i < key->mNumValuesAndWeights; i++)
        if (key->mValues[i] == morph) return &key->mWeights[i];
    return NULL;
}

static void send_morph_tracks(walk *w, const struct aiMeshMorphAnim *channel, double rate) {
    const char *name = channel->mName.data, *star = w->fbx ? strrchr(name, '*') : NULL;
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

void tsl_assimp_describe(const tsl_assimp_input *input, FILE *to) {
    walk *w = calloc(1, sizeof *w);
    w->to = to;
    w->gltf = input->gltf;
    w->fbx = !input->gltf;
    struct aiFileIO blocks = {open_block, close_block, (aiUserData)input};
    const struct aiScene *scene = w->scene =
        w->fbx ? assimp.import_memory(input->bytes, (unsigned)input->size, 0, "fbx")
               : assimp.import_file(w->gltf->binary ? "scene.glb" : "scene.gltf", 0, &blocks);
    if (scene && scene->mRootNode) {
        send_joints(w, scene->mRootNode, TSL_NONE, 0);
        for (uint32_t i = 0; i < w->sent[TSL_RECORD_JOINT]; i++) send_meshes(w, i);
        for (unsigned i = 0; i < scene->mNumAnimations; i++) send_clip(w, scene->mAnimations[i]);
        const struct aiMetadata *settings = w->fbx ? scene->mMetaData : NULL;
        w->end.convention =
            (tsl_convention){setting(settings, "UnitScaleFactor", w->fbx ? 1 : 100) / 100,
                             axis_setting(settings, "UpAxis", "UpAxisSign", 1),
                             axis_setting(settings, "FrontAxis", "FrontAxisSign", 2)};
    } else {
        SET_TEXT(w->end.error, scene || !*assimp.error() ? "no scene" : assimp.error());
    }
    send(w, TSL_RECORD_END, &w->end, sizeof w->end);
    fflush(to);
    free(w);
}
