#include "io/archive/pack.h"

#include "base/simd.h"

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

// A piece's elements as runs, one for each strand. An element's depth is the number before it in
// its run, up to three.
typedef struct runs {
    size_t count, stride; // elements; words in each
    uint32_t *ends;       // the last is `count`
    // Tokens are grouped by depth, since each has its own spread. These are the start of each
    // group, and then of whatever follows them.
    size_t starts[DEPTHS + 1];
} runs;

static runs runs_of(tsl_scope *scope, const job *work, size_t first, size_t count) {
    runs all = {count, work->head.components, TSL_NEW(scope, uint32_t, count)};
    size_t low = 0, high = tsl_block_size(work->offsets) / sizeof(uint32_t);
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(work->offsets[middle] <= first ? &low : &high) = middle;
    }
    uint32_t *end = all.ends;
    for (size_t start = 0; end && start < count; start = *end++) {
        size_t next = work->offsets ? work->offsets[++low] - first : count;
        *end = (uint32_t)(next > start ? TSL_MIN(next, count) : count);
        for (size_t depth = 1; depth < DEPTHS; depth++)
            all.starts[depth] += TSL_MIN(*end - start, depth) * all.stride;
    }
    all.starts[DEPTHS] = count * all.stride;
    return all;
}

// `root` is the same component of the last root. All arithmetic wraps at 32 bits.
static inline uint32_t predict(const uint32_t *at, size_t stride, size_t depth, uint32_t root,
                               predictor p) {
    if (depth < 2) return depth ? *(at - stride) : root;
    int32_t last = (int32_t)(*(at - stride) - *(at - 2 * stride));
    int32_t before = depth > 2 ? (int32_t)(*(at - 2 * stride) - *(at - 3 * stride)) : last;
    return *(at - stride) +
           (uint32_t)(((int64_t)p.last * last + (int64_t)p.before * before + 8) >> 4);
}

// Of the first `count` elements; `misses` has room for a vector more. All are taken as deep ones,
// with the products in two parts that each fit 32 bits, and the shallow ones are then put right.
TSL_KERNEL(tsl_pack_misses, const uint32_t *words, const runs *all, size_t count, predictor p,
           uint32_t *misses) {
    size_t stride = all->stride;
    for (size_t i = 3 * stride; i < count * stride; i += LANES) {
        vu back[DEPTHS];
        for (size_t n = 0; n < DEPTHS; n++) memcpy(back + n, words + i - n * stride, sizeof(vu));
        vi last = (vi)(back[1] - back[2]), before = (vi)(back[2] - back[3]);
        vu miss = back[0] - back[1] - (vu)(last >> 4) * (uint32_t)p.last -
                  (vu)(before >> 4) * (uint32_t)p.before -
                  (vu)((p.last * (last & 15) + p.before * (before & 15) + 8) >> 4);
        miss = miss << 1 ^ -(miss >> 31);
        memcpy(misses + i, &miss, sizeof miss);
    }
    const uint32_t *end = all->ends;
    for (size_t start = 0, root = 0; start < count; root = start, start = *end++)
        for (size_t depth = 0; depth < TSL_MIN(*end - start, (size_t)DEPTHS - 1); depth++)
            for (size_t c = 0, i = (start + depth) * stride; c < stride; c++, i++) {
                uint32_t miss = words[i] - predict(words + i, stride, depth,
                                                   start ? words[root * stride + c] : 0, p);
                misses[i] = miss << 1 ^ -(miss >> 31);
            }
}

static predictor choose_predictor(const uint32_t *words, const runs *all, uint32_t *misses) {
    size_t best = 0, least = SIZE_MAX, count = TSL_MIN(all->count, (size_t)TRIAL);
    for (size_t p = 0; p < TSL_COUNT(PREDICTORS); p++) {
        TSL_PICK(tsl_pack_misses)(words, all, count, PREDICTORS[p], misses);
        size_t bits = 0;
        for (size_t i = 0; i < count * all->stride; i++)
            bits += (size_t)(63 - __builtin_clzll(2 * (uint64_t)misses[i] + 1));
        if (bits < least) least = bits, best = p;
    }
    return PREDICTORS[best];
}

// Runs `body` for the words from `first` to `last` that each run has at each depth, in order. Their
// tokens start at `next[depth]`.
#define EACH_GROUP(all, body)                                                         \
    size_t next[DEPTHS];                                                              \
    memcpy(next, (all)->starts, sizeof next);                                         \
    const uint32_t *end = (all)->ends;                                                \
    for (size_t first = 0, last; first < (all)->starts[DEPTHS]; end++)                \
        for (size_t depth = 0; first < *end * (all)->stride; first = last, depth++) { \
            last = depth < DEPTHS - 1 ? first + (all)->stride : *end * (all)->stride; \
            body;                                                                     \
            next[depth] += last - first;                                              \
        }

// Bits on their way to `tail`, which has room for eight bytes more than it is given.
typedef struct bit_writer {
    uint8_t *tail;
    uint64_t bits;
    unsigned held;
} bit_writer;

// A token holds a miss's length and its top three bits. The other bits follow all the tokens.
static inline bit_writer write_group(const uint32_t *misses, size_t count, uint8_t *tokens,
                                     bit_writer to) {
    for (size_t i = 0; i < count; i++) {
        uint32_t miss = misses[i], low = 29 - (uint32_t)__builtin_clz(miss | (DIRECT - 1)),
                 top = miss >> low;
        tokens[i] = (uint8_t)(4 * low + top);
        to.bits |= (uint64_t)(miss - (top << low)) << to.held, to.held += low;
        memcpy(to.tail, &to.bits, sizeof to.bits);
        to.tail += to.held / 8, to.bits >>= to.held & ~7U, to.held %= 8;
    }
    return to;
}

static size_t write_tokens(const uint32_t *misses, const runs *all, uint8_t *out) {
    bit_writer to = {out + all->starts[DEPTHS]};
    EACH_GROUP(all, to = write_group(misses + first, last - first, out + next[depth], to))
    return (size_t)(to.tail - out) + (to.held > 0);
}

static inline uint32_t low_bits_of(uint8_t token) { return TSL_MAX(token / 4U, 1U) - 1; }

// Returns the bit of `tail` after the group's.
static inline size_t read_group(const uint8_t *tokens, size_t count, const uint8_t *tail,
                                size_t bit, uint32_t *misses) {
    for (size_t i = 0; i < count; i++) {
        uint32_t low = low_bits_of(tokens[i]);
        uint64_t bits;
        memcpy(&bits, tail + bit / 8, sizeof bits);
        misses[i] =
            (tokens[i] - 4 * low) << low | ((uint32_t)(bits >> bit % 8) & ((1U << low) - 1));
        bit += low;
    }
    return bit;
}

// Eight bytes past the end of `in` may be read.
static bool read_tokens(const uint8_t *in, size_t size, const runs *all, uint32_t *misses) {
    size_t tokens = all->starts[DEPTHS], bits = 0, bit = 0;
    if (size < tokens) return false;
    uint8_t most = 0;
    for (size_t i = 0; i < tokens; i++) bits += low_bits_of(in[i]), most = TSL_MAX(most, in[i]);
    if (most > LAST_TOKEN || tokens + (bits + 7) / 8 != size) return false;
    EACH_GROUP(all,
               bit = read_group(in + next[depth], last - first, in + tokens, bit, misses + first))
    return true;
}

// Fills `out`, and `ends` with where in it the statistics change.
static void code_words(tsl_scope *scope, const job *work, size_t first, size_t count, uint8_t *out,
                       size_t ends[DEPTHS + 1]) {
    size_t total = count * work->head.components;
    const uint32_t *words = (const uint32_t *)(work->data + first * work->element_size);
    uint32_t *misses = TSL_NEW(scope, uint32_t, total + LANES),
             *own = tsl_alloc_copy(scope, words, total, 4);
    runs all = runs_of(scope, work, first, count);
    if (!all.ends) return;
    for (size_t i = 0; work->head.step > 0 && i < total; i++)
        own[i] = (uint32_t)in_steps(((const float *)words)[i], work->head.step);
    predictor p = choose_predictor(own, &all, misses);
    TSL_PICK(tsl_pack_misses)(own, &all, count, p, misses);
    memcpy(out, &p, sizeof p);
    for (int depth = 0; depth < DEPTHS; depth++) ends[depth] = sizeof p + all.starts[depth + 1];
    ends[DEPTHS] = sizeof p + write_tokens(misses, &all, out + sizeof p);
}

static size_t packed_bound(const job *work) { return ZSTD_compressBound(work->room) + 1024; }

static void pack_piece(tsl_context *context, void *user, size_t first, size_t end) {
    TSL_SCOPE(scope, context);
    job *work = user;
    size_t piece = first / PIECE, bound = packed_bound(work), size = 0;
    size_t ends[DEPTHS + 1] = {[DEPTHS] = end - first};
    uint8_t *plain = (uint8_t *)work->data + first;
    if (work->head.components && (plain = TSL_NEW(scope, uint8_t, work->room + 8)))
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

// Turns one component of a run from misses into words.
static inline void add_predictions(uint32_t *at, size_t count, size_t stride, uint32_t value,
                                   predictor p) {
    int64_t last = 0, before = 0;
    for (size_t depth = 0; depth < count; depth++, at += stride) {
        uint32_t step =
            (uint32_t)((p.last * last + p.before * before + 8) >> 4) + (*at >> 1 ^ -(*at & 1));
        *at = value += step;
        before = depth == 1 ? (int32_t)step : last, last = depth ? (int32_t)step : 0;
    }
}

static bool decode_words(const job *work, const uint8_t *in, size_t size, const runs *all,
                         uint32_t *words) {
    size_t stride = all->stride, count = all->count;
    predictor p;
    if (size < sizeof p || !read_tokens(in + sizeof p, size - sizeof p, all, words)) return false;
    memcpy(&p, in, sizeof p);
    const uint32_t *end = all->ends;
    for (size_t start = 0, root = 0; start < count; root = start, start = *end++)
        for (size_t c = 0; c < stride; c++)
            add_predictions(words + start * stride + c, *end - start, stride,
                            start ? words[root * stride + c] : 0, p);
    for (size_t i = 0; work->head.step > 0 && i < count * stride; i++)
        ((float *)words)[i] = (float)((int32_t)words[i] * work->head.step);
    return true;
}

static void unpack_piece(tsl_context *context, void *user, size_t first, size_t end) {
    TSL_SCOPE(scope, context);
    const job *work = user;
    size_t piece = first / PIECE, count = end - first;
    uint8_t *plain = TSL_NEW(scope, uint8_t, work->room + 8);
    runs all = runs_of(scope, work, first, count);
    if (!all.ends) return;
    size_t size = ZSTD_decompress(plain, work->room, work->packed + work->starts[piece],
                                  work->starts[piece + 1] - work->starts[piece]);
    void *out = work->data + first * work->element_size;
    if (ZSTD_isError(size) ||
        (work->head.components ? !decode_words(work, plain, size, &all, out) : size != count))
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
