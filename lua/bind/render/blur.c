// Motion blur.
#include "bind/bind.h"

KERNEL(blur, tsl_blur_options, "image", tsl_blur(context, options, out),
       TYPED(DATA_LIST, pictures, "image"))

EXPORTS(EXPORT(blur))
