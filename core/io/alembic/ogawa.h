// Ogawa, the container of Alembic files: a tree whose nodes are groups of references or runs of
// bytes. Also Alembic's constants. Files are written by lua/tousle/io/writers/ogawa.lua.
#pragma once

#include "io/file.h"
#include "io/source.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "Ogawa's numbers are copied as they are");

// A node's offset in the file, with the top bit set for data. Offset 0 is an empty node.
typedef uint64_t tsl_ogawa_node;

#define TSL_OGAWA_DATA ((tsl_ogawa_node)1 << 63)

typedef struct tsl_extent {
    uint64_t offset, size;
} tsl_extent;

// These give zero once the job has failed. Whatever they do give lies inside the file.
tsl_ogawa_node tsl_ogawa_root(tsl_context *context, const tsl_source *source);
uint64_t tsl_ogawa_count(tsl_context *context, const tsl_source *source, tsl_ogawa_node group);
tsl_ogawa_node tsl_ogawa_child(tsl_context *context, const tsl_source *source, tsl_ogawa_node group,
                               uint64_t index);
tsl_extent tsl_ogawa_data(tsl_context *context, const tsl_source *source, tsl_ogawa_node data);

// Fails, saying what is wrong with the file's structure.
tsl_status tsl_ogawa_damaged(tsl_context *context, const char *what, tsl_ogawa_node near);

// What stands before a sample's values: MurmurHash3 (x64, 128 bits, seed 0) of them.
typedef struct tsl_sample_key {
    uint64_t halves[2];
} tsl_sample_key;

tsl_sample_key tsl_sample_key_of(const void *bytes, size_t size);

typedef enum tsl_abc_kind { TSL_ABC_COMPOUND, TSL_ABC_SCALAR, TSL_ABC_ARRAY } tsl_abc_kind;

typedef enum tsl_abc_type {
    TSL_ABC_BOOL,
    TSL_ABC_U8,
    TSL_ABC_I8,
    TSL_ABC_U16,
    TSL_ABC_I16,
    TSL_ABC_U32,
    TSL_ABC_I32,
    TSL_ABC_U64,
    TSL_ABC_I64,
    TSL_ABC_F16,
    TSL_ABC_F32,
    TSL_ABC_F64,
    TSL_ABC_STRING,
    TSL_ABC_WIDE_STRING,
} tsl_abc_type;

// Bytes in a number or character.
static inline size_t tsl_abc_type_size(tsl_abc_type type) {
    static const uint8_t sizes[] = {1, 1, 1, 2, 2, 4, 4, 8, 8, 2, 4, 8, 1, 4};
    return sizes[type];
}

// The flags in a property's header.
enum {
    TSL_ABC_HAS_CLOCK = 1 << 8,
    TSL_ABC_HAS_CHANGES = 1 << 9,
    TSL_ABC_ONE_LENGTH = 1 << 10,
    TSL_ABC_CONSTANT = 1 << 11,
};

// The metadata index that means "the text follows".
enum { TSL_ABC_INLINE = 255 };

// The cycle of a clock whose times are simply listed.
#define TSL_ABC_ACYCLIC 0x1.fffffffffffffp1018
