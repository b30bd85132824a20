#include "io/scene/json_walk.h"

#include <stdlib.h>
#include <string.h>

static bool is_gap(char c) { return (unsigned char)c <= ' ' || c == ',' || c == ':'; }

static const char *string_end(const char *at, const char *end) {
    for (at++; at < end; at++) {
        if (*at == '"') return at + 1;
        if (*at == '\\' && ++at == end) break;
    }
    return NULL;
}

tsl_json tsl_json_value(const char *at, const char *end) {
    while (at < end && is_gap(*at)) at++;
    const char *start = at;
    for (size_t depth = 0; at && at < end;) {
        char c = *at;
        bool closes = c == '}' || c == ']';
        if (!depth && (closes || is_gap(c)))
            return at > start ? (tsl_json){start, at} : (tsl_json){0};
        at = c == '"' ? string_end(at, end) : at + 1;
        depth = depth + (c == '{' || c == '[') - closes;
        if (at && !depth && (closes || c == '"')) return (tsl_json){start, at};
    }
    return (tsl_json){0};
}

bool tsl_json_starts(tsl_json value, const char *start) {
    size_t length = strlen(start);
    return value.at && (size_t)(value.end - value.at) >= length + 2 && *value.at == '"' &&
           memcmp(value.at + 1, start, length) == 0;
}

tsl_json tsl_json_member(tsl_json object, const char *key) {
    if (!object.at || *object.at != '{') return (tsl_json){0};
    for (const char *at = object.at + 1; at;) {
        tsl_json name = tsl_json_value(at, object.end);
        tsl_json value = name.at ? tsl_json_value(name.end, object.end) : name;
        if (tsl_json_starts(name, key) && (size_t)(name.end - name.at) == strlen(key) + 2)
            return value;
        at = value.end;
    }
    return (tsl_json){0};
}

tsl_json tsl_json_next(tsl_json array, tsl_json previous) {
    if (!array.at || *array.at != '[') return (tsl_json){0};
    return tsl_json_value(previous.at ? previous.end : array.at + 1, array.end);
}

uint32_t tsl_json_index(tsl_json value) {
    uint64_t number = 0;
    for (const char *at = value.at; at && at < value.end && *at != '.'; at++)
        if (*at < '0' || *at > '9' || (number = number * 10 + (uint64_t)(*at - '0')) >= TSL_NONE)
            return TSL_NONE;
    return value.at ? (uint32_t)number : TSL_NONE;
}

bool tsl_json_is_number(tsl_json value) {
    const char *first = value.at ? value.at + (*value.at == '-') : NULL;
    return first && first < value.end && *first >= '0' && *first <= '9';
}

static bool is_word(tsl_json value, const char *word) {
    size_t length = strlen(word);
    return (size_t)(value.end - value.at) == length && memcmp(value.at, word, length) == 0;
}

tsl_json tsl_json_flaw(tsl_json value) {
    const char *comma = NULL;
    for (const char *at = value.at; at && at < value.end;) {
        bool closes = *at == '}' || *at == ']';
        if (closes && comma) return (tsl_json){comma, comma + 1};
        if ((unsigned char)*at > ' ') comma = *at == ',' ? at : NULL;
        if (closes || is_gap(*at) || *at == '{' || *at == '[') {
            at++;
            continue;
        }
        tsl_json word = tsl_json_value(at, value.end);
        if (*at != '"' && !tsl_json_is_number(word) && !is_word(word, "true") &&
            !is_word(word, "false") && !is_word(word, "null"))
            return word;
        at = word.end;
    }
    return (tsl_json){0};
}

static uint32_t code_unit(const char *digits) {
    char text[5] = "";
    memcpy(text, digits, 4);
    return (uint32_t)strtoul(text, NULL, 16) & 0xffff;
}

void tsl_json_text(tsl_json value, char *out) {
    const char *end = tsl_json_starts(value, "") ? value.end - 1 : NULL;
    for (const char *at = end ? value.at + 1 : NULL; at && at < end; at++) {
        if (*at != '\\' || *++at != 'u' || end - at < 5) {
            *out++ = *at;
            continue;
        }
        uint32_t code = code_unit(at + 1);
        at += 4;
        if (code >> 10 == 0x36 && end - at >= 7 && at[1] == '\\') {
            code = 0x10000 + ((code & 0x3ff) << 10 | (code_unit(at + 3) & 0x3ff));
            at += 6;
        }
        int extra = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
        *out++ = (char)(extra ? 0xff80U >> extra | code >> 6 * extra : code);
        while (extra--) *out++ = (char)(0x80 | (code >> 6 * extra & 0x3f));
    }
    *out = 0;
}
