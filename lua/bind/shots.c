// What sequences need of the core.
#include "bind.h"

KERNEL(sheet, tsl_sheet_options, "image", tsl_sheet(context, options, out),
       TYPED(DATA_LIST, pictures, "image"), REQUIRED(NUMBERS, numbers), REQUIRED(INT, columns))

EXPORTS(EXPORT(sheet))
