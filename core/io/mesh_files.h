// Readers of meshes and characters.
#pragma once

#include "io/obj_read.h"
