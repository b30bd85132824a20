#pragma once

#include "tousle.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

// Each returns the number of its tests that failed.
int test_base(void);
int test_elementary(void);
int test_geometry(void);
int test_failure(void);
int test_player(void);

// A closed ball about the origin, owned by the scope.
const tsl_mesh *test_ball(tsl_scope *scope, double radius, int rings);

static inline tsl_vec3 test_point(uint32_t seed, uint32_t index) {
    return v3(2 * tsl_random(seed, 3 * index) - 1, 2 * tsl_random(seed, 3 * index + 1) - 1,
              2 * tsl_random(seed, 3 * index + 2) - 1);
}
