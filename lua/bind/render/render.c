// The renderer, and contact sheets.
#include "bind/bind.h"

KERNEL(sheet, tsl_sheet_options, "image", tsl_sheet(context, options, out),
       TYPED(DATA_LIST, pictures, "image"), REQUIRED(NUMBERS, numbers), REQUIRED(INT, columns))

#define LIST(member, data_type) \
    { #member, BIND_DATA_LIST, offsetof(options_type, member), .type = (data_type) }

KERNEL(render, tsl_render_options, "image", tsl_render(context, options, out), LIST(hair, "hair"),
       LIST(meshes, "mesh"), LIST(cards, "cards"), REQUIRED(INT, width), REQUIRED(INT, height),
       REQUIRED(DOUBLES, position), REQUIRED(DOUBLES, target), OPTION(FLOATS, up),
       REQUIRED(FLOAT, fov), REQUIRED(DOUBLES, low), REQUIRED(DOUBLES, high),
       REQUIRED(FLOATS, hair_color), OPTION(NUMBERS, finishes), LIST(pictures, "image"),
       OPTION(FLOATS, top), OPTION(FLOATS, bottom), OPTION(BOOL, transparent),
       OPTION(BOOL, holdout), OPTION(BOOL, draft))

EXPORTS(EXPORT(sheet), EXPORT(render))
