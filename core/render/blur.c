#include "render/blur.h"

#include "base/simd.h"
#include "base/threads.h"

enum { BLOCK = 16384 };

typedef struct blurring {
    const tsl_image *const *pictures;
    tsl_image *mean;
} blurring;

TSL_INLINE vf to_linear(vf value) {
    return vf_select(vf_below(value, 0.04045f), value / 12.92f,
                     vf_exp(2.4f * vf_log((vf_at_least(value, 0) + 0.055f) / 1.055f)));
}

TSL_INLINE vf to_srgb(vf value) {
    return vf_select(vf_below(value, 0.0031308f), 12.92f * value,
                     1.055f * vf_exp(vf_log(vf_at_least(value, 1e-9f)) / 2.4f) - 0.055f);
}

// Each lane is a pixel. Spare lanes repeat the last.
TSL_KERNEL_TASK(tsl_blur_block) {
    const blurring *job = user;
    int channels = job->mean->channels;
    for (size_t first = begin; first < end; first += LANES) {
        vi last = vi_all((int32_t)end - 1), pixel = VI_LANE + (int32_t)first;
        vi at = vi_select(vi_less(pixel, last), pixel, last) * channels;
        vf sums[4] = {0};
        float count = 0;
        for (const tsl_image *const *it = job->pictures; *it; it++, count++) {
            vf alpha = channels == 4 ? vf_gather((*it)->pixels, at + 3) : vf_all(1);
            for (int c = 0; c < 3; c++)
                sums[c] += alpha * to_linear(vf_gather((*it)->pixels, at + c));
            sums[3] += alpha;
        }
        for (int c = 0; c < channels; c++) {
            vf mean = c == 3 ? sums[3] / count : to_srgb(sums[c] / vf_at_least(sums[3], 1e-6f));
            for (int lane = 0; lane < LANES; lane++) job->mean->pixels[at[lane] + c] = mean[lane];
        }
    }
}

tsl_status tsl_blur(tsl_context *context, const tsl_blur_options *options, tsl_image **out) {
    const tsl_image *first = options->pictures ? options->pictures[0] : NULL;
    if (!first || first->channels < 3)
        return tsl_fail(context, TSL_INVALID, "motion blur needs pictures in colour");
    for (const tsl_image *const *it = options->pictures; *it; it++)
        if ((*it)->width != first->width || (*it)->height != first->height ||
            (*it)->channels != first->channels)
            return tsl_fail(context, TSL_INVALID, "the pictures of a frame must be of one size");
    TSL_SCOPE(scope, context);
    blurring job = {options->pictures,
                    tsl_image_new(scope, first->width, first->height, first->channels)};
    TSL_TRY(context->status);
    tsl_parallel(context, (size_t)first->width * (size_t)first->height, BLOCK,
                 TSL_PICK(tsl_blur_block), &job);
    return TSL_PUBLISH(context, out, job.mean);
}
