#include "io/mesh/point_cache.h"

#include "geometry/rig/transform.h"

#include <inttypes.h>
#include <string.h>

enum { PC2_HEADER = 32, MDD_HEADER = 8, POINT_SIZE = 12 };

// PC2 is little-endian and MDD big-endian.
static uint32_t word_at(const unsigned char *bytes, tsl_cache_format format) {
    uint32_t word = 0;
    for (int i = 0; i < 4; i++) word = word << 8 | bytes[format == TSL_MDD ? i : 3 - i];
    return word;
}

static double float_at(const unsigned char *bytes, tsl_cache_format format) {
    uint32_t word = word_at(bytes, format);
    float value;
    memcpy(&value, &word, sizeof value);
    return value;
}

static void cache_children(const void *value, tsl_visitor *visit, void *user) {
    visit(((const tsl_point_cache *)value)->times, user);
}

tsl_status tsl_point_cache_open(tsl_context *context, const tsl_source *source,
                                tsl_cache_format format, double fps, tsl_point_cache **out) {
    TSL_SCOPE(scope, context);
    bool pc2 = format == TSL_PC2;
    unsigned char header[PC2_HEADER];
    TSL_TRY(tsl_source_read(context, source, 0, header, pc2 ? PC2_HEADER : MDD_HEADER));
    if (pc2 && (memcmp(header, "POINTCACHE2", 12) != 0 || word_at(header + 12, format) != 1))
        return tsl_fail(context, TSL_INVALID, "does not start as PC2 does; check the file's type");
    size_t points = word_at(header + (pc2 ? 16 : 4), format);
    size_t samples = word_at(header + (pc2 ? 28 : 0), format);
    uint64_t offset = pc2 ? PC2_HEADER : MDD_HEADER + 4 * samples;
    double promised = (double)offset + (double)points * (double)samples * POINT_SIZE;
    if (!points || !samples || promised != (double)source->size)
        return tsl_fail(context, TSL_INVALID,
                        "ends at byte %" PRIu64
                        ", but its header promises %zu frames of %zu points "
                        "(%.0f bytes); copy or export it again",
                        source->size, samples, points, promised);

    const unsigned char *listed =
        pc2 ? NULL : tsl_source_block(scope, source, MDD_HEADER, 4 * samples);
    double *times = TSL_NEW(scope, double, samples);
    tsl_point_cache *cache = tsl_alloc_value(scope, sizeof *cache, cache_children);
    TSL_TRY(context->status);
    *cache = (tsl_point_cache){format, points, samples, offset, tsl_retain(times)};
    for (size_t i = 0; i < samples; i++) {
        times[i] =
            pc2 ? (float_at(header + 20, format) + (double)i * float_at(header + 24, format)) / fps
                : float_at(listed + 4 * i, format);
        if (!(fabs(times[i]) < 1e12) || (i && times[i] <= times[i - 1]))
            return tsl_fail(context, TSL_INVALID,
                            "the time of frame %zu is not after the one before; export it again",
                            i + 1);
    }
    return TSL_PUBLISH(context, out, cache);
}

static double listed_time(const void *times, size_t index) {
    return ((const double *)times)[index];
}

static tsl_dvec3 point_at(const unsigned char *bytes, tsl_cache_format format) {
    return (tsl_dvec3){float_at(bytes, format), float_at(bytes + 4, format),
                       float_at(bytes + 8, format)};
}

tsl_status tsl_point_cache_pose(tsl_context *context, const tsl_point_cache *cache,
                                const tsl_source *source, const tsl_clip_moment *moment,
                                tsl_mesh **out) {
    TSL_TRY(tsl_moment_fits(context, moment, cache->points));
    TSL_SCOPE(scope, context);
    tsl_bracket span = tsl_bracket_at(listed_time, cache->times, cache->samples, moment->seconds);
    size_t frame = cache->points * POINT_SIZE, apart = (span.second - span.first) * frame;
    const unsigned char *bytes =
        tsl_source_block(scope, source, cache->offset + span.first * frame, frame + apart);
    tsl_dvec3 *points = TSL_NEW(scope, tsl_dvec3, cache->points);
    TSL_TRY(context->status);
    for (size_t i = 0; i < cache->points; i++, bytes += POINT_SIZE)
        points[i] =
            d3_mix(point_at(bytes, cache->format), point_at(bytes + apart, cache->format), span.t);
    return tsl_mesh_posed(context, moment, points, out);
}
