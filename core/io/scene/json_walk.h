// Finding things in JSON text without building a tree. It checks nothing but its bounds: on
// malformed text it finds less, and leaves the complaint to a real parser.
#pragma once

#include "base/context.h"

// The text of one value. A missing one has a NULL `at`, and may be passed to anything here.
typedef struct tsl_json {
    const char *at, *end;
} tsl_json;

// The first value in some text.
tsl_json tsl_json_value(const char *at, const char *end);

tsl_json tsl_json_member(tsl_json object, const char *key);

// The item after `previous`; the first, if that is missing.
tsl_json tsl_json_next(tsl_json array, tsl_json previous);

#define TSL_JSON_EACH(item, array)                                                       \
    for (tsl_json item##_all = (array), item = tsl_json_next(item##_all, (tsl_json){0}); \
         (item).at; (item) = tsl_json_next(item##_all, item))

// Whether it is a string that starts so, as written.
bool tsl_json_starts(tsl_json value, const char *start);

// A whole number below TSL_NONE, or else TSL_NONE.
uint32_t tsl_json_index(tsl_json value);

bool tsl_json_is_number(tsl_json value);

// The first word that JSON does not have, such as NaN, or comma before a closing bracket.
tsl_json tsl_json_flaw(tsl_json value);

// Decodes a string into UTF-8, which takes no more room than the value did, and terminates it.
void tsl_json_text(tsl_json value, char *out);
