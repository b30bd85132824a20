// Measures one frame of delivered hair, with no code of Tousle's: a point is inside by its
// generalised winding number (Jacobson et al. 2013; far triangles are summed as in Barill et al.
// 2018), and as deep as the nearest triangle that is not itself buried.
//
//   measure BODY.obj REST.hair NOW.hair FLOOR [BEFORE.hair AFTER.hair]
//
// FLOOR is a height, or "none". A hair is not blamed for the depth of its own root, nor for being
// under the floor within 1 cm of a body that is there too. It prints: the
// greatest depth, the share of hairs 3 mm deep, the greatest change of length, the shares that kink
// and that jump, the depth of the deepest root, how far any hair is under the floor whatever the
// body does, and the deepest hair's number. Depths under 2 mm may be missed.
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const double SEEN = 0.002, DEEP = 0.003, PINCH = 0.01, KINK = 1.3, JUMP = 0.003;

typedef struct vec {
    double x, y, z;
} vec;

static vec add(vec a, vec b, double s) {
    return (vec){a.x + s * b.x, a.y + s * b.y, a.z + s * b.z};
}
static vec sub(vec a, vec b) { return add(a, b, -1); }
static double dot(vec a, vec b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static double norm(vec a) { return sqrt(dot(a, a)); }
static double most(double a, double b) { return a > b ? a : b; }
static double least(double a, double b) { return a < b ? a : b; }
static vec cross(vec a, vec b) {
    return (vec){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static void *need(void *thing, const char *name) {
    if (thing) return thing;
    fprintf(stderr, "measure: cannot have %s\n", name);
    exit(2);
}

typedef struct triangle {
    vec p[3], middle, area;
    int buried; // 1 or -1 once it is known
} triangle;

typedef struct node {
    vec middle, area, low, high;
    double radius;
    int first, count, right; // the left child is the next node
} node;

static triangle *triangles;
static node *nodes;
static int triangle_count, node_count, sort_axis;

static void read_body(const char *path) {
    FILE *file = need(fopen(path, "r"), path);
    fseek(file, 0, SEEK_END);
    size_t room = (size_t)ftell(file) / 2 + 1, count = 0;
    rewind(file);
    vec *points = need(malloc(room * sizeof *points), "memory");
    triangles = need(malloc(room * sizeof *triangles), "memory");
    for (char line[4096]; fgets(line, sizeof line, file);) {
        char *at = line + 2;
        if (!strncmp(line, "v ", 2)) {
            points[count].x = strtod(at, &at), points[count].y = strtod(at, &at);
            points[count++].z = strtod(at, &at);
        }
        if (strncmp(line, "f ", 2) != 0) continue;
        triangle t = {0};
        int corner = 0;
        for (char *word = strtok(at, " \n"); word; word = strtok(NULL, " \n"), corner++) {
            if (corner > 2) t.p[1] = t.p[2];
            t.p[corner > 2 ? 2 : corner] = points[strtol(word, NULL, 10) - 1];
            t.middle = add((vec){0}, add(add(t.p[0], t.p[1], 1), t.p[2], 1), 1. / 3);
            t.area = add((vec){0}, cross(sub(t.p[1], t.p[0]), sub(t.p[2], t.p[0])), 0.5);
            if (corner >= 2 && norm(t.area) > 0) triangles[triangle_count++] = t;
        }
    }
    fclose(file), free(points);
}

static int by_axis(const void *a, const void *b) {
    double gap = (&((const triangle *)a)->middle.x)[sort_axis] -
                 (&((const triangle *)b)->middle.x)[sort_axis];
    return (gap > 0) - (gap < 0);
}

static int build(int first, int count) {
    int index = node_count++;
    node own = {.low = {1e30, 1e30, 1e30}, {-1e30, -1e30, -1e30}, 0, first, count};
    double total = 0;
    for (const triangle *t = triangles + first; t < triangles + first + count; t++) {
        own.area = add(own.area, t->area, 1), total += norm(t->area);
        own.middle = add(own.middle, sub(t->middle, own.middle), norm(t->area) / total);
        for (const vec *p = t->p; p < t->p + 3; p++) {
            own.low = (vec){least(own.low.x, p->x), least(own.low.y, p->y), least(own.low.z, p->z)};
            own.high =
                (vec){most(own.high.x, p->x), most(own.high.y, p->y), most(own.high.z, p->z)};
        }
    }
    for (int i = 0; i < 3 * count; i++)
        own.radius = most(own.radius, norm(sub(triangles[first + i / 3].p[i % 3], own.middle)));
    if (count > 2) {
        vec size = sub(own.high, own.low);
        sort_axis = size.x > most(size.y, size.z) ? 0 : size.y > size.z ? 1 : 2;
        qsort(triangles + first, (size_t)count, sizeof *triangles, by_axis);
        build(first, count / 2);
        own.right = build(first + count / 2, count - count / 2);
    }
    nodes[index] = own;
    return index;
}

static double solid_angle(const node *at, vec point) {
    vec arm = sub(at->middle, point);
    double far = norm(arm), sum = 0;
    if (far > 2 * at->radius) return dot(at->area, arm) / (far * far * far);
    if (at->right) return solid_angle(at + 1, point) + solid_angle(nodes + at->right, point);
    for (const triangle *t = triangles + at->first; t < triangles + at->first + at->count; t++) {
        vec a = sub(t->p[0], point), b = sub(t->p[1], point), c = sub(t->p[2], point);
        sum += 2 * atan2(dot(a, cross(b, c)), norm(a) * norm(b) * norm(c) + dot(a, b) * norm(c) +
                                                  dot(b, c) * norm(a) + dot(c, a) * norm(b));
    }
    return sum;
}

static int is_inside(vec point) { return solid_angle(nodes, point) > 2 * M_PI; }

static int is_buried(triangle *t) {
    for (int k = 0; k < 4 && t->buried >= 0 && t->buried < 4; k++) {
        vec place = k ? add(t->middle, sub(t->p[k - 1], t->middle), 0.9) : t->middle;
        t->buried = is_inside(add(place, t->area, 2e-4 / norm(t->area))) ? t->buried + 1 : -1;
    }
    return t->buried > 0;
}

static double triangle_distance(const triangle *t, vec point) {
    double best = INFINITY;
    for (int k = 0; k < 3; k++) {
        vec edge = sub(t->p[(k + 1) % 3], t->p[k]), arm = sub(point, t->p[k]);
        if (dot(cross(edge, arm), t->area) >= 0) continue;
        best =
            least(best, norm(add(arm, edge, -least(most(dot(arm, edge) / dot(edge, edge), 0), 1))));
    }
    return best < INFINITY ? best : fabs(dot(sub(point, t->p[0]), t->area)) / norm(t->area);
}

static double box_distance(const node *at, vec p) {
    return norm((vec){most(most(at->low.x - p.x, p.x - at->high.x), 0),
                      most(most(at->low.y - p.y, p.y - at->high.y), 0),
                      most(most(at->low.z - p.z, p.z - at->high.z), 0)});
}

// To the nearest triangle, or the nearest that is not buried, if that is less than `best`.
static double distance(const node *at, vec point, int open, double best) {
    if (box_distance(at, point) >= best) return best;
    if (at->right) {
        const node *a = at + 1, *b = nodes + at->right;
        if (box_distance(b, point) < box_distance(a, point))
            return distance(a, point, open, distance(b, point, open, best));
        return distance(b, point, open, distance(a, point, open, best));
    }
    for (triangle *t = triangles + at->first; t < triangles + at->first + at->count; t++) {
        double own = triangle_distance(t, point);
        if (own < best && !(open && is_buried(t))) best = own;
    }
    return best;
}

// Whether no point in the cube that holds this one can be deep enough to be seen.
static int is_shallow(vec point, int level) {
    enum { SLOTS = 1 << 19 };
    static uint64_t known[SLOTS];
    double side = 0.003 * (1 << 2 * level), corner = side * sqrt(0.75) - SEEN;
    vec cell = {floor(point.x / side), floor(point.y / side), floor(point.z / side)};
    uint64_t key = 4 + (uint64_t)level;
    for (int axis = 0; axis < 3; axis++)
        key = key << 19 | ((uint64_t)(int64_t)(&cell.x)[axis] & 0x7ffff);
    uint64_t *slot = &known[key * 0x9e3779b97f4a7c15U >> 45];
    if (*slot >> 1 != key) {
        vec middle = add((vec){0}, add(cell, (vec){1, 1, 1}, 0.5), side);
        *slot = key << 1 | (distance(nodes, middle, 1, corner) >= corner && !is_inside(middle));
    }
    return (int)(*slot & 1);
}

static double body_depth(vec point) {
    if (is_shallow(point, 2) || is_shallow(point, 1) || distance(nodes, point, 1, SEEN) < SEEN ||
        is_shallow(point, 0) || !is_inside(point))
        return 0;
    return distance(nodes, point, 1, INFINITY);
}

// Where the body itself goes through the floor, the hair that lies on it has nowhere else to be.
static double depth_of(vec point, double ground) {
    int sunk = point.y < ground && distance(nodes, point, 0, PINCH) == PINCH;
    return most(body_depth(point), sunk ? ground - point.y : 0);
}

// Cem Yuksel's .hair format.
typedef struct hair {
    uint32_t count, points, flags, segments;
    const uint16_t *counts;
    const char *places;
} hair;

static hair read_hair(const char *path) {
    FILE *file = need(fopen(path, "rb"), path);
    uint32_t head[32];
    need(fread(head, sizeof head, 1, file) ? head : NULL, path);
    size_t counts = head[3] & 1 ? 2 * (size_t)head[1] : 0, size = counts + 12 * (size_t)head[2];
    char *bytes = need(malloc(size), "memory");
    need(fread(bytes, size, 1, file) ? bytes : NULL, path);
    fclose(file);
    return (hair){head[1], head[2], head[3], head[4], (const void *)bytes, bytes + counts};
}

static vec point_of(const hair *own, size_t k) {
    float p[3];
    memcpy(p, own->places + sizeof p * k, sizeof p);
    return (vec){p[0], p[1], p[2]};
}

static vec edge_of(const hair *own, size_t k) {
    return sub(point_of(own, k), point_of(own, k - 1));
}

static double bend_at(const hair *own, size_t k) {
    vec a = edge_of(own, k - 1), b = edge_of(own, k);
    return atan2(norm(cross(a, b)), dot(a, b));
}

int main(int count, char **words) {
    need(count == 5 || count == 7 ? words : NULL, "those arguments");
    read_body(words[1]);
    nodes = need(malloc(2 * (size_t)triangle_count * sizeof *nodes), "memory");
    build(0, triangle_count);
    hair rest = read_hair(words[2]), now = read_hair(words[3]), before = now, after = now;
    if (count == 7) before = read_hair(words[5]), after = read_hair(words[6]);
    need(rest.points == now.points && before.points == now.points && after.points == now.points
             ? words
             : NULL,
         "hair that differs");
    double ground = strcmp(words[4], "none") ? strtod(words[4], NULL) : -INFINITY;
    double deepest = 0, deep = 0, longest = 0, kinked = 0, jumped = 0, deepest_root = 0, sunk = 0;
    size_t worst = 0;
    for (size_t i = 0, first = 0; i < now.count; i++) {
        size_t end = first + 1 + (now.flags & 1 ? now.counts[i] : now.segments);
        double root = body_depth(point_of(&now, first));
        double depth = 0, length = 0, groomed = 0, kink = 0, jump = 0;
        for (size_t k = first + 1; k < end; k++) {
            vec point = point_of(&now, k), edge = edge_of(&now, k);
            depth = most(depth, depth_of(point, ground) - root);
            sunk = most(sunk, ground - point.y);
            length += norm(edge), groomed += norm(edge_of(&rest, k));
            if (k > first + 1 &&
                dot(edge, edge_of(&now, k - 1)) < 0.3 * norm(edge) * norm(edge_of(&now, k - 1)))
                kink = most(kink, bend_at(&now, k) - bend_at(&rest, k));
            jump =
                most(jump, norm(add(add(point_of(&before, k), point_of(&after, k), 1), point, -2)));
        }
        if (!(length < INFINITY)) length = 1e9;
        if (depth > deepest) deepest = depth, worst = i + 1;
        deep += depth > DEEP, kinked += kink > KINK, jumped += jump > JUMP;
        longest = most(longest, groomed > 0 ? fabs(length / groomed - 1) : 0);
        deepest_root = most(deepest_root, root), first = end;
    }
    printf("%g %g %g %g %g %g %g %zu\n", deepest, deep / now.count, longest, kinked / now.count,
           jumped / now.count, deepest_root, sunk, worst);
}
