// Readers and writers of strands.
#pragma once

#include "io/obj_read.h"
