#include "io/archive/pack.h"

#include "base/threads.h"

#include <math.h>
#include <string.h>
#include <zstd.h>

enum {
    PIECE = 1 << 16, // elements, or bytes, that are packed together
    TRIAL = 2048,    // elements on which the predictors are compared
    DIRECT = 8,      // misses below this are their own tokens
    LAST_TOKEN = 123,
    DEPTHS = 4,
    SHORTEST_FRAME = 256, // of zstd; fewer tokens do not repay a table of their own
    LEVEL = 1,
};

typedef struct header {
    uint64_t size; // unpacked
    uint32_t components, along_strands;
    double step;
} header;

// The next step along a strand, in sixteenths of the last two. These suit noise, straight lines,
// arcs, and helices of fewer and fewer points a turn.
typedef struct predictor {
    int8_t last, before;
} predictor;

static const predictor PREDICTORS[] = {{0, 0},    {16, 0},   {20, -5},  {24, -9},  {28, -13},
                                       {31, -16}, {28, -16}, {24, -16}, {18, -14}, {12, 0}};

typedef struct job {
    header head;
    const uint32_t *offsets;
    size_t elements, element_size, room; // room: for one piece before zstd
    char *data, *packed;
    size_t *starts; // of each piece in `packed`
    uint32_t *sizes;
} job;

void *tsl_pack_malformed(tsl_context *context, const char *what) {
    tsl_fail(context, TSL_INVALID, "is damaged: %s is malformed; write it again", what);
    return NULL;
}

static int32_t in_steps(float value, double step) { return (int32_t)floor(value / step + 0.5); }

// How many elements before each one in the piece are on its strand, up to three.
static void find_depths(const job *work, size_t first, size_t count, uint8_t *depths) {
    size_t low = 0, high = tsl_block_size(work->offsets) / sizeof(uint32_t);
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(work->offsets[middle] <= first ? &low : &high) = middle;
    }
    for (size_t i = 0; i < count; i++) {
        bool root = work->offsets && work->offsets[low + 1] == first + i;
        low += root;
        depths[i] = (uint8_t)(root || !i ? 0 : TSL_MIN(depths[i - 1] + 1, DEPTHS - 1));
    }
}

// `root` is the same component of the last root. All arithmetic wraps at 32 bits.
static inline uint32_t predict(const uint32_t *at, size_t stride, int depth, uint32_t root,
                               predictor p) {
    if (depth < 2) return depth ? *(at - stride) : root;
    int32_t last = (int32_t)(*(at - stride) - *(at - 2 * stride));
    int32_t before = depth > 2 ? (int32_t)(*(at - 2 * stride) - *(at - 3 * stride)) : last;
    return *(at - stride) +
           (uint32_t)(((int64_t)p.last * last + (int64_t)p.before * before + 8) >> 4);
}

static void find_misses(const uint32_t *words, const uint8_t *depths, size_t count, size_t stride,
                        predictor p, uint32_t *misses) {
    uint32_t roots[4] = {0};
    for (size_t i = 0; i < count; i++)
        for (size_t c = 0; c < stride; c++, words++) {
            uint32_t miss = *words - predict(words, stride, depths[i], roots[c], p);
            *misses++ = miss << 1 ^ -(miss >> 31);
            if (!depths[i]) roots[c] = *words;
        }
}

static predictor choose_predictor(const uint32_t *words, const uint8_t *depths, size_t count,
                                  size_t stride, uint32_t *misses) {
    size_t best = 0, least = SIZE_MAX;
    count = TSL_MIN(count, (size_t)TRIAL);
    for (size_t p = 0; p < TSL_COUNT(PREDICTORS); p++) {
        find_misses(words, depths, count, stride, PREDICTORS[p], misses);
        size_t bits = 0;
        for (size_t i = 0; i < count * stride; i++)
            bits += (size_t)(63 - __builtin_clzll(2 * (uint64_t)misses[i] + 1));
        if (bits < least) least = bits, best = p;
    }
    return PREDICTORS[best];
}

// Tokens are grouped by how much their elements' predictions had to go on, since each group has its
// own spread. Gives the start of each group's tokens, and then of whatever follows them.
static void find_groups(const uint8_t *depths, size_t count, size_t stride,
                        size_t starts[DEPTHS + 1]) {
    memset(starts, 0, (DEPTHS + 1) * sizeof *starts);
    for (size_t i = 0; i < count; i++) starts[depths[i] + 1] += stride;
    for (int depth = 0; depth < DEPTHS; depth++) starts[depth + 1] += starts[depth];
}

// A token holds a miss's length and its top three bits. The other bits follow all the tokens.
static size_t write_tokens(const uint32_t *misses, const uint8_t *depths, size_t count,
                           size_t stride, uint8_t *out) {
    size_t next[DEPTHS + 1];
    find_groups(depths, count, stride, next);
    uint8_t *tail = out + next[DEPTHS];
    uint64_t bits = 0;
    int held = 0;
    for (size_t i = 0; i < count; i++)
        for (size_t c = 0; c < stride; c++, misses++) {
            int low = *misses < DIRECT ? 0 : 29 - __builtin_clz(*misses);
            out[next[depths[i]]++] = (uint8_t)(4 * (uint32_t)low + (*misses >> low));
            bits |= (uint64_t)(*misses & ((1U << low) - 1)) << held;
            for (held += low; held >= 8; held -= 8, bits >>= 8) *tail++ = (uint8_t)bits;
        }
    if (held) *tail++ = (uint8_t)bits;
    return (size_t)(tail - out);
}

static bool read_tokens(const uint8_t *in, size_t size, const uint8_t *depths, size_t count,
                        size_t stride, uint32_t *misses) {
    size_t next[DEPTHS + 1];
    find_groups(depths, count, stride, next);
    if (size < next[DEPTHS]) return false;
    const uint8_t *tail = in + next[DEPTHS];
    uint64_t bits = 0;
    int held = 0;
    for (size_t i = 0; i < count; i++)
        for (size_t c = 0; c < stride; c++) {
            int token = in[next[depths[i]]++], low = token < DIRECT ? 0 : token / 4 - 1;
            if (token > LAST_TOKEN) return false;
            for (; held < low && tail < in + size; held += 8) bits |= (uint64_t)*tail++ << held;
            if (held < low) return false;
            *misses++ = (uint32_t)(token - 4 * low) << low | ((uint32_t)bits & ((1U << low) - 1));
            bits >>= low, held -= low;
        }
    return tail == in + size;
}

// Fills `out`, and `ends` with where in it the statistics change.
static void code_words(tsl_scope *scope, const job *work, size_t first, size_t count, uint8_t *out,
                       size_t ends[DEPTHS + 1]) {
    size_t stride = work->head.components, total = count * stride;
    uint32_t *words = tsl_alloc_copy(scope, work->data + first * work->element_size, total, 4),
             *misses = TSL_NEW(scope, uint32_t, total);
    uint8_t *depths = TSL_NEW(scope, uint8_t, count);
    if (!depths) return;
    for (size_t i = 0; work->head.step > 0 && i < total; i++)
        words[i] = (uint32_t)in_steps(((float *)words)[i], work->head.step);
    find_depths(work, first, count, depths);
    predictor p = choose_predictor(words, depths, count, stride, misses);
    find_misses(words, depths, count, stride, p, misses);
    memcpy(out, &p, sizeof p);
    find_groups(depths, count, stride, ends);
    for (int depth = 0; depth < DEPTHS; depth++) ends[depth] = sizeof p + ends[depth + 1];
    ends[DEPTHS] = sizeof p + write_tokens(misses, depths, count, stride, out + sizeof p);
}

static size_t packed_bound(const job *work) { return ZSTD_compressBound(work->room) + 1024; }

static void pack_piece(tsl_context *context, void *user, size_t first, size_t end) {
    TSL_SCOPE(scope, context);
    job *work = user;
    size_t piece = first / PIECE, bound = packed_bound(work), size = 0;
    size_t ends[DEPTHS + 1] = {[DEPTHS] = end - first};
    uint8_t *plain = (uint8_t *)work->data + first;
    if (work->head.components && (plain = TSL_NEW(scope, uint8_t, work->room)))
        code_words(scope, work, first, end - first, plain, ends);
    for (size_t part = 0, start = 0; part <= DEPTHS && !context->status; part++) {
        if (part < DEPTHS && ends[part] < start + SHORTEST_FRAME) continue;
        size_t frame = ZSTD_compress(work->packed + piece * bound + size, bound - size,
                                     plain + start, ends[part] - start, LEVEL);
        if (ZSTD_isError(frame))
            tsl_fail(context, TSL_MEMORY, "zstd: %s", ZSTD_getErrorName(frame));
        size += frame, start = ends[part];
    }
    work->sizes[piece] = (uint32_t)size;
}

static job plan(header head, const uint32_t *offsets) {
    size_t element_size = head.components ? 4 * head.components : 1,
           elements = head.size / element_size;
    return (job){head, offsets, elements, element_size,
                 TSL_MIN(elements, (size_t)PIECE) * TSL_MAX(5 * head.components, 1) + 3};
}

void *tsl_pack(tsl_scope *keeper, const void *data, size_t size, tsl_packing how) {
    TSL_SCOPE(scope, keeper->context);
    job work = plan((header){size, how.components, how.offsets != NULL, how.step}, how.offsets);
    size_t pieces = tsl_block_count(work.elements, PIECE), bound = packed_bound(&work);
    work.data = (char *)data;
    work.packed = tsl_alloc(scope, pieces, bound);
    work.sizes = TSL_NEW(scope, uint32_t, pieces);
    if (!work.sizes || tsl_parallel(scope->context, work.elements, PIECE, pack_piece, &work))
        return NULL;
    size_t total = sizeof(header) + 4 * pieces;
    for (size_t piece = 0; piece < pieces; piece++) total += work.sizes[piece];
    char *packed = tsl_alloc_zeroed(keeper, TSL_MAX(total, size / TSL_MAX_PACK_RATIO + 1), 1);
    if (!packed) return NULL;
    char *at = mempcpy(mempcpy(packed, &work.head, sizeof(header)), work.sizes, 4 * pieces);
    for (size_t piece = 0; piece < pieces; piece++)
        at = mempcpy(at, work.packed + piece * bound, work.sizes[piece]);
    return packed;
}

static bool decode_words(const job *work, const uint8_t *in, size_t size, const uint8_t *depths,
                         size_t count, uint32_t *words) {
    size_t stride = work->head.components;
    predictor p;
    if (size < sizeof p ||
        !read_tokens(in + sizeof p, size - sizeof p, depths, count, stride, words))
        return false;
    memcpy(&p, in, sizeof p);
    uint32_t roots[4] = {0}, *at = words;
    for (size_t i = 0; i < count; i++)
        for (size_t c = 0; c < stride; c++, at++) {
            *at = predict(at, stride, depths[i], roots[c], p) + (*at >> 1 ^ -(*at & 1));
            if (!depths[i]) roots[c] = *at;
        }
    for (size_t i = 0; work->head.step > 0 && i < count * stride; i++)
        ((float *)words)[i] = (float)((int32_t)words[i] * work->head.step);
    return true;
}

static void unpack_piece(tsl_context *context, void *user, size_t first, size_t end) {
    TSL_SCOPE(scope, context);
    const job *work = user;
    size_t piece = first / PIECE, count = end - first;
    uint8_t *plain = TSL_NEW(scope, uint8_t, work->room), *depths = TSL_NEW(scope, uint8_t, count);
    if (!depths) return;
    size_t size = ZSTD_decompress(plain, work->room, work->packed + work->starts[piece],
                                  work->starts[piece + 1] - work->starts[piece]);
    void *out = work->data + first * work->element_size;
    find_depths(work, first, count, depths);
    if (ZSTD_isError(size) ||
        (work->head.components ? !decode_words(work, plain, size, depths, count, out)
                               : size != count))
        tsl_pack_malformed(context, "an array");
    else if (!work->head.components)
        memcpy(out, plain, count);
}

void *tsl_unpack(tsl_scope *keeper, const void *packed, size_t size, tsl_packing how) {
    TSL_SCOPE(scope, keeper->context);
    header head = {.components = TSL_NONE};
    if (size >= sizeof head) memcpy(&head, packed, sizeof head);
    if (head.components != how.components || head.along_strands != (how.offsets != NULL) ||
        head.size / TSL_MAX_PACK_RATIO > size || !(head.step >= 0 && head.step < 1e12))
        return tsl_pack_malformed(scope->context, "an array");
    job work = plan(head, how.offsets);
    size_t pieces = tsl_block_count(work.elements, PIECE);
    if (head.size % work.element_size || sizeof head + 4 * pieces > size ||
        (how.offsets && how.offsets[tsl_block_size(how.offsets) / 4 - 1] != work.elements))
        return tsl_pack_malformed(scope->context, "an array");
    work.packed = (char *)packed;
    work.starts = TSL_NEW(scope, size_t, pieces + 1);
    if (!work.starts) return NULL;
    work.starts[0] = sizeof head + 4 * pieces;
    for (size_t piece = 0; piece < pieces; piece++) {
        uint32_t piece_size;
        memcpy(&piece_size, work.packed + sizeof head + 4 * piece, 4);
        work.starts[piece + 1] = work.starts[piece] + piece_size;
    }
    if (work.starts[pieces] > size) return tsl_pack_malformed(scope->context, "an array");
    work.data = tsl_alloc(keeper, work.elements, work.element_size);
    return !work.data || tsl_parallel(scope->context, work.elements, PIECE, unpack_piece, &work)
               ? NULL
               : work.data;
}

double tsl_pack_step(const float *values, size_t count, int components, double tolerance) {
    double largest = 0;
    for (size_t i = 0; tolerance > 0 && i < count * (size_t)components; i++)
        largest = isfinite(values[i]) ? TSL_MAX(largest, fabsf(values[i])) : INFINITY;
    // Each component misses by half a step, and then by its rounding to a float.
    double rounding = (largest + tolerance) * 0x1p-24;
    double step = 2 * (tolerance / sqrt(components) - rounding);
    return step > 4 * rounding ? step : 0;
}
