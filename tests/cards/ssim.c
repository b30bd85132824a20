// ssim BALD STRANDS CARDS: how alike two pictures of hair are, from three PNGs of one size.
// The pictures are halved, in grey. SSIM (Wang et al. 2004) is taken over 7 x 7 windows, and
// averaged where either hair differs from the bald head. Also prints the ratio of their brightness.
#include <math.h>
#include <png.h>
#include <stdio.h>
#include <stdlib.h>

enum { REACH = 3, WINDOW = (2 * REACH + 1) * (2 * REACH + 1) };

static const double DIFFERS = 0.03, C1 = 0.01 * 0.01, C2 = 0.03 * 0.03;

static double *read_halved(const char *path, int *width, int *height) {
    png_image png = {.version = PNG_IMAGE_VERSION};
    png_image_begin_read_from_file(&png, path);
    png.format = PNG_FORMAT_RGB;
    png_byte *bytes = malloc(PNG_IMAGE_SIZE(png) + 1);
    double *grey = calloc((size_t)png.width * png.height / 4 + 1, sizeof *grey);
    if (!bytes || !grey || !png.opaque || !png_image_finish_read(&png, NULL, bytes, 0, NULL) ||
        (*width && (*width != (int)png.width / 2 || *height != (int)png.height / 2))) {
        fprintf(stderr, "%s: not a PNG of the same size as the others\n", path);
        exit(2);
    }
    *width = (int)png.width / 2, *height = (int)png.height / 2;
    for (int y = 0; y < 2 * *height; y++)
        for (int x = 0; x < 2 * *width; x++) {
            const png_byte *rgb = bytes + 3 * ((size_t)y * png.width + (size_t)x);
            grey[y / 2 * *width + x / 2] +=
                (0.299 * rgb[0] + 0.587 * rgb[1] + 0.114 * rgb[2]) / (4 * 255);
        }
    free(bytes);
    return grey;
}

static double similarity(const double *a, const double *b, int width) {
    double mean_a = 0, mean_b = 0, aa = 0, bb = 0, ab = 0;
    for (int y = -REACH; y <= REACH; y++)
        for (int at = y * width - REACH; at <= y * width + REACH; at++) {
            mean_a += a[at] / WINDOW, mean_b += b[at] / WINDOW;
            aa += a[at] * a[at] / WINDOW, bb += b[at] * b[at] / WINDOW;
            ab += a[at] * b[at] / WINDOW;
        }
    double squares = mean_a * mean_a + mean_b * mean_b;
    return (2 * mean_a * mean_b + C1) * (2 * (ab - mean_a * mean_b) + C2) /
           ((squares + C1) * (aa + bb - squares + C2));
}

int main(int count, char **paths) {
    if (count != 4) return fputs("usage: ssim BALD STRANDS CARDS\n", stderr), 2;
    int width = 0, height = 0;
    double *bald = read_halved(paths[1], &width, &height),
           *strands = read_halved(paths[2], &width, &height),
           *cards = read_halved(paths[3], &width, &height);
    double sum = 0, pixels = 0, ours = 0, theirs = 0;
    for (int y = REACH; y < height - REACH; y++)
        for (int at = y * width + REACH; at < (y + 1) * width - REACH; at++) {
            if (fmax(fabs(strands[at] - bald[at]), fabs(cards[at] - bald[at])) <= DIFFERS) continue;
            sum += similarity(strands + at, cards + at, width), pixels++;
            ours += cards[at], theirs += strands[at];
        }
    printf("%.4f %.4f\n", sum / pixels, ours / theirs);
    free(bald), free(strands), free(cards);
    return 0;
}
