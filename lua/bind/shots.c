// What sequences need of the core.
#include "bind.h"

KERNEL(sheet, tsl_sheet_options, "image", tsl_sheet(context, options, out),
       TYPED(DATA_LIST, pictures, "image"), REQUIRED(NUMBERS, numbers), REQUIRED(INT, columns))
KERNEL(mesh_follow, tsl_mesh_follow_options, "mesh", tsl_mesh_follow(context, in[0], options, out),
       INPUT("hair"), REQUIRED_DATA(mesh, "mesh"), REQUIRED_DATA(rest, "hair"),
       REQUIRED(INT, neighbours))

EXPORTS(EXPORT(sheet), EXPORT(mesh_follow))
