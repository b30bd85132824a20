#include "io/scene/gltf_file.h"

#include "base/platform.h"
#include "base/text.h"
#include "io/scan.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { GLB_JSON_AT = 20, CHUNK_HEADER = 8 };
enum { I8 = 5120, U8, I16, U16, U32 = 5125, F32 };

// Instances and sparse accessors stand for more numbers than a file holds, up to this many.
enum { NUMBERS = 1 << 21, NUMBERS_PER_BYTE = 100 };

tsl_status tsl_gltf_fail(const tsl_gltf *file, const char *format, ...) {
    char text[256], clean[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    tsl_clean_text(clean, sizeof clean, text, strlen(text));
    return tsl_fail(file->context, TSL_INVALID, "%s; copy or export it again", clean);
}

const cJSON *tsl_gltf_at(const cJSON *value, const char *path) {
    size_t length = strcspn(path, "/");
    TSL_GLTF_EACH(member, value) {
        if (member->string && strncmp(member->string, path, length) == 0 && !member->string[length])
            return path[length] ? tsl_gltf_at(member, path + length + 1) : member;
    }
    return NULL;
}

const char *tsl_gltf_text(const cJSON *value, const char *path) {
    const char *text = cJSON_GetStringValue(tsl_gltf_at(value, path));
    return text ? text : "";
}

double tsl_gltf_number(const tsl_gltf *file, const cJSON *value, const char *path, double absent) {
    value = tsl_gltf_at(value, path);
    if (cJSON_IsNumber(value) && isfinite(value->valuedouble)) return value->valuedouble;
    if (value) tsl_gltf_fail(file, "has a '%s' that is not a number", path);
    return absent;
}

static bool is_whole(double number, double most) {
    return number >= 0 && number <= most && number == floor(number);
}

static size_t size_at(const tsl_gltf *file, const cJSON *value, const char *path) {
    double number = tsl_gltf_number(file, value, path, 0);
    if (is_whole(number, UINT32_MAX)) return (size_t)number;
    tsl_gltf_fail(file, "has a '%s' of %g", path, number);
    return 0;
}

tsl_gltf_array tsl_gltf_list(tsl_scope *scope, const cJSON *value, const char *name) {
    value = tsl_gltf_at(value, name);
    tsl_gltf_array array = {name, TSL_NEW(scope, const cJSON *, (size_t)cJSON_GetArraySize(value))};
    TSL_GLTF_EACH(item, array.items ? value : NULL) array.items[array.count++] = item;
    return array;
}

uint32_t tsl_gltf_index(const tsl_gltf *file, const tsl_gltf_array *array, const cJSON *value) {
    if (!value) return TSL_NONE;
    if (!cJSON_IsNumber(value))
        tsl_gltf_fail(file, "refers to one of its %s by something other than a number",
                      array->name);
    else if (!is_whole(value->valuedouble, array->count - 1.0))
        tsl_gltf_fail(file, "refers to %s[%g], but has %u of them", array->name, value->valuedouble,
                      array->count);
    return file->context->status ? TSL_NONE : (uint32_t)value->valuedouble;
}

const cJSON *tsl_gltf_item(const tsl_gltf *file, const tsl_gltf_array *array, const cJSON *value) {
    uint32_t index = tsl_gltf_index(file, array, value);
    return index == TSL_NONE ? NULL : array->items[index];
}

static uint32_t word_at(const char *bytes) {
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static tsl_status explain_flaw(const tsl_gltf *file, tsl_scanner text, const char *flaw) {
    size_t line = 1, length = 1;
    const char *before = flaw;
    while (before > text.at && isspace((unsigned char)*--before)) {
    }
    if (*before == ',' && (*flaw == ']' || *flaw == '}')) flaw = before;
    for (const char *at = text.at; at < flaw; at++) line += *at == '\n';
    while (length < 20 && flaw + length < text.end && isalnum((unsigned char)flaw[length]))
        length++;
    return tsl_gltf_fail(file, "line %zu: has %.*s where JSON does not allow it, or is cut short",
                         line, (int)length, flaw);
}

static void delete_json(void *block) { cJSON_Delete(*(cJSON **)block); }

// Also finds the binary chunk of a GLB file.
static tsl_status parse(tsl_scope *scope, const char *bytes, size_t size, tsl_gltf *file,
                        tsl_gltf_bytes *chunk) {
    *file = (tsl_gltf){scope->context, .allowance = NUMBERS + NUMBERS_PER_BYTE * (double)size};
    if (size > INT32_MAX)
        return tsl_fail(file->context, TSL_INVALID, "is past the limit of 2 GiB for this format");
    tsl_scanner text = {0};
    if (size < 4 || memcmp(bytes, "glTF", 4) != 0) {
        text = tsl_scan_start(scope, bytes, size);
    } else if (size < GLB_JSON_AT || word_at(bytes + 8) > size ||
               word_at(bytes + 12) > size - GLB_JSON_AT) {
        return tsl_gltf_fail(file, "ends at byte %zu, but its header promises more", size);
    } else {
        text.at = bytes + GLB_JSON_AT, text.end = text.at + word_at(bytes + 12);
        size_t start = GLB_JSON_AT + ((size_t)word_at(bytes + 12) + 3) / 4 * 4 + CHUNK_HEADER;
        if (start <= size) *chunk = (tsl_gltf_bytes){bytes + start, size - start};
    }
    TSL_TRY(file->context->status);
    while (text.at < text.end && (*text.at == ' ' || *text.at == '\t')) text.at++;
    if (text.at == text.end || !strchr("{\r\n", *text.at))
        return tsl_gltf_fail(file, size ? "is not glTF" : "is empty");
    size_t values = 0;
    for (const char *at = text.at; at < text.end; at++) values += *at == ',';
    TSL_TRY(tsl_memory_expect(file->context, (double)values * 2 * sizeof(cJSON)));
    cJSON **tree = TSL_NEW(scope, cJSON *, 1);
    TSL_TRY(file->context->status);
    const char *flaw = text.at;
    file->root = *tree =
        cJSON_ParseWithLengthOpts(text.at, (size_t)(text.end - text.at), &flaw, false);
    tsl_on_free(tree, delete_json);
    if (!file->root) return explain_flaw(file, text, flaw);
    if (!tsl_gltf_at(file->root, "asset")) return tsl_gltf_fail(file, "is not glTF");
    if (*tsl_gltf_text(file->root, "asset/version") == '1')
        return tsl_fail(file->context, TSL_INVALID, "is glTF 1; export it as glTF 2");
    file->buffers = tsl_gltf_list(scope, file->root, "buffers");
    return file->context->status;
}

static bool names_a_file(const char *uri) { return *uri && strncmp(uri, "data:", 5) != 0; }

tsl_names tsl_gltf_buffers(tsl_scope *scope, const char *bytes, size_t size) {
    tsl_gltf file;
    tsl_list paths = {0};
    size_t count = 0;
    parse(scope, bytes, size, &file, &(tsl_gltf_bytes){0});
    for (uint32_t i = 0; i < file.buffers.count; i++) {
        const char *uri = tsl_gltf_text(file.buffers.items[i], "uri");
        if (!names_a_file(uri)) continue;
        for (const unsigned char *at = (const unsigned char *)uri; *at; at++) {
            bool escaped = *at == '%' && isxdigit(at[1]) && isxdigit(at[2]) && at[1] >= '2';
            long letter = escaped ? strtol((char[]){(char)at[1], (char)at[2], 0}, NULL, 16) : *at;
            TSL_PUSH(scope, &paths, char, (char)(*at == '\\' ? '/' : letter));
            at += escaped ? 2 : 0;
        }
        TSL_PUSH(scope, &paths, char, 0);
        count++;
    }
    return (tsl_names){scope->context->status ? 0 : count, paths.items};
}

// Other extensions that a file may require concern materials, textures and lights.
static tsl_status refuse_compression(const tsl_gltf *file) {
    TSL_GLTF_EACH(name, tsl_gltf_at(file->root, "extensionsRequired")) {
        const char *text = cJSON_IsString(name) ? name->valuestring : "";
        bool draco = strstr(text, "_draco_");
        if (draco || strstr(text, "_meshopt_"))
            return tsl_fail(file->context, TSL_INVALID,
                            "is compressed with %s, which cannot be read; export it without %s",
                            draco ? "Draco" : "meshopt",
                            draco ? "compression" : "compression (in gltfpack, without -c or -cc)");
    }
    return TSL_OK;
}

static tsl_gltf_bytes decode_base64(tsl_scope *scope, const char *uri) {
    const char *comma = strchr(uri, ',');
    size_t room = strlen(uri);
    char *bytes = TSL_NEW(scope, char, room);
    return (tsl_gltf_bytes){bytes, bytes && comma ? tsl_os_from_base64(comma + 1, bytes, room) : 0};
}

tsl_gltf_bytes tsl_gltf_embedded(tsl_scope *scope, const tsl_gltf *file, const cJSON *image) {
    const char *uri = tsl_gltf_text(image, "uri");
    if (*uri) return names_a_file(uri) ? (tsl_gltf_bytes){0} : decode_base64(scope, uri);
    const cJSON *view = tsl_gltf_item(file, &file->views, tsl_gltf_at(image, "bufferView"));
    uint32_t buffer = tsl_gltf_index(file, &file->buffers, tsl_gltf_at(view, "buffer"));
    size_t start = size_at(file, view, "byteOffset"), length = size_at(file, view, "byteLength");
    if (buffer == TSL_NONE || start + length > file->data[buffer].size) return (tsl_gltf_bytes){0};
    return (tsl_gltf_bytes){file->data[buffer].at + start, length};
}

tsl_status tsl_gltf_open(tsl_scope *scope, const char *bytes, size_t size, const char *const *files,
                         tsl_gltf *out) {
    tsl_gltf_bytes chunk = {0};
    TSL_TRY(parse(scope, bytes, size, out, &chunk));
    TSL_TRY(refuse_compression(out));
    out->accessors = tsl_gltf_list(scope, out->root, "accessors");
    out->views = tsl_gltf_list(scope, out->root, "bufferViews");
    out->data = TSL_ZEROED(scope, tsl_gltf_bytes, out->buffers.count);
    for (uint32_t i = 0; i < out->buffers.count && !out->context->status; i++) {
        const char *uri = tsl_gltf_text(out->buffers.items[i], "uri");
        tsl_gltf_bytes *data = &out->data[i];
        if (!names_a_file(uri)) {
            *data = *uri ? decode_base64(scope, uri) : chunk;
        } else if (files && *files) {
            *data = (tsl_gltf_bytes){*files, tsl_block_size(*files)};
            out->allowance += NUMBERS_PER_BYTE * (double)tsl_block_size(*files++);
        }
        size_t promised = size_at(out, out->buffers.items[i], "byteLength");
        if (data->size < promised)
            tsl_gltf_fail(out, "buffers[%u]%s%.80s holds %zu of its %zu bytes", i,
                          names_a_file(uri) ? " in " : "", names_a_file(uri) ? uri : "", data->size,
                          promised);
    }
    return out->context->status;
}

static double component(const char *bytes, size_t type, bool normalised) {
    uint16_t half = 0;
    if (type == I16 || type == U16) memcpy(&half, bytes, sizeof half);
    switch (type) {
    case I8: return normalised ? fmax((int8_t)*bytes / 127.0, -1) : (int8_t)*bytes;
    case U8: return (uint8_t)*bytes / (normalised ? 255.0 : 1);
    case I16: return normalised ? fmax((int16_t)half / 32767.0, -1) : (int16_t)half;
    case U16: return half / (normalised ? 65535.0 : 1);
    case U32: return word_at(bytes);
    default: break;
    }
    float real;
    memcpy(&real, bytes, sizeof real);
    return real;
}

// The elements in the buffer view that `where` names, of the type that `kind` states.
static double *gather(tsl_scope *scope, const tsl_gltf *file, uint32_t accessor, const cJSON *where,
                      const cJSON *kind, size_t count, size_t width) {
    size_t type = size_at(file, kind, "componentType");
    size_t size = type == I8 || type == U8 ? 1 : type == I16 || type == U16 ? 2 : 4;
    const cJSON *view = tsl_gltf_item(file, &file->views, tsl_gltf_at(where, "bufferView"));
    uint32_t buffer = tsl_gltf_index(file, &file->buffers, tsl_gltf_at(view, "buffer"));
    tsl_gltf_bytes data = buffer == TSL_NONE ? (tsl_gltf_bytes){0} : file->data[buffer];
    size_t start = size_at(file, view, "byteOffset"), length = size_at(file, view, "byteLength");
    size_t offset = size_at(file, where, "byteOffset"), stride = size_at(file, view, "byteStride");
    if (!stride) stride = size * width;
    if (size == 4 && type != U32 && type != F32)
        tsl_gltf_fail(file, "accessors[%u] has the unknown componentType %zu", accessor, type);
    if (!data.at || start + length > data.size || stride < size * width ||
        (count && offset + (count - 1) * stride + size * width > length))
        tsl_gltf_fail(file, "accessors[%u] does not fit in its buffer", accessor);
    double *values = TSL_NEW(scope, double, count *width);
    bool normalised = cJSON_IsTrue(tsl_gltf_at(kind, "normalized"));
    for (size_t i = 0; values && data.at && i < count; i++)
        for (size_t k = 0; k < width; k++)
            values[i * width + k] =
                component(data.at + start + offset + i * stride + k * size, type, normalised);
    return values;
}

static void apply_sparse(const tsl_gltf *file, uint32_t index, tsl_gltf_numbers all, size_t width) {
    TSL_SCOPE(scope, file->context);
    const cJSON *accessor = file->accessors.items[index];
    const cJSON *indices = tsl_gltf_at(accessor, "sparse/indices");
    size_t count = size_at(file, accessor, "sparse/count");
    if (count > all.count) tsl_gltf_fail(file, "accessors[%u] replaces more than it has", index);
    if (!count) return;
    const double *places = gather(scope, file, index, indices, indices, count, 1);
    const double *values =
        gather(scope, file, index, tsl_gltf_at(accessor, "sparse/values"), accessor, count, width);
    for (size_t i = 0; i < count && !file->context->status; i++)
        if (is_whole(places[i], (double)all.count - 1))
            memcpy(all.values + (size_t)places[i] * width, values + i * width,
                   width * sizeof *values);
        else
            tsl_gltf_fail(file, "accessors[%u] replaces element %g of %zu", index, places[i],
                          all.count);
}

void tsl_gltf_spend(tsl_gltf *file, size_t numbers) {
    if ((file->allowance -= (double)numbers) < 0)
        tsl_fail(file->context, TSL_INVALID,
                 "stands for more than %d numbers for each byte of the file; export it with fewer "
                 "instances or morph targets",
                 NUMBERS_PER_BYTE);
}

tsl_gltf_numbers tsl_gltf_decode(tsl_scope *scope, tsl_gltf *file, const cJSON *value,
                                 size_t width) {
    static const char *const types[] = {[1] = "SCALAR", "VEC2", "VEC3", "VEC4", [16] = "MAT4"};
    uint32_t index = tsl_gltf_index(file, &file->accessors, value);
    if (index == TSL_NONE || tsl_check(file->context)) return (tsl_gltf_numbers){0};
    const cJSON *accessor = file->accessors.items[index];
    tsl_gltf_numbers all = {.count = size_at(file, accessor, "count"),
                            .quantised = size_at(file, accessor, "componentType") != F32};
    if (strcmp(tsl_gltf_text(accessor, "type"), types[width]) != 0)
        tsl_gltf_fail(file, "accessors[%u] is not of the type %s", index, types[width]);
    if (!all.count) tsl_gltf_fail(file, "accessors[%u] is empty", index);
    bool stored = tsl_gltf_at(accessor, "bufferView");
    if (stored) all.values = gather(scope, file, index, accessor, accessor, all.count, width);
    tsl_gltf_spend(file, all.count * width);
    if (!stored) all.values = TSL_ZEROED(scope, double, all.count *width);
    if (all.values) apply_sparse(file, index, all, width);
    return file->context->status ? (tsl_gltf_numbers){0} : all;
}
