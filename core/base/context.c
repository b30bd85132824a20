#include "base/context.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

tsl_status tsl_fail(tsl_context *context, tsl_status status, const char *format, ...) {
    tsl_status earlier = TSL_OK;
    if (!atomic_compare_exchange_strong(&context->status, &earlier, status)) return earlier;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context->message, sizeof context->message, format, arguments);
    va_end(arguments);
    return status;
}

void tsl_warn(tsl_context *context, const char *format, ...) {
    size_t used = strlen(context->warning);
    if (used + 2 >= sizeof context->warning) return;
    if (used) context->warning[used++] = '\n';
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context->warning + used, sizeof context->warning - used, format, arguments);
    va_end(arguments);
}

tsl_status tsl_check(tsl_context *context) {
    return context->cancel ? tsl_fail(context, TSL_CANCELLED, "cancelled") : context->status;
}
