// The core's tests: what the Lua specs cannot reach, such as failed allocations and vector maths.
#include "suites.h"

int main(void) {
    return test_base() + test_elementary() + test_geometry() + test_failure() + test_player();
}
