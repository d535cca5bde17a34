/* Interned strings. */
#include <string.h>

#include "interp/types.h"
#include "runtime/budget.h"
#include "runtime/memory.h"

enum { FIRST_CAPACITY = 2048, WORK_PER_NAME = 400, WORK_PER_BYTE = 8 };

static Name first_table[FIRST_CAPACITY];
static Name *table = first_table;
static size_t mask = FIRST_CAPACITY - 1, count;

uint64_t py_hash_bytes(const char *bytes, size_t size)
{
    const uint64_t multiplier = 0x9E3779B97F4A7C15;
    uint64_t hash = size, word;
    for (; size >= sizeof word; bytes += sizeof word, size -= sizeof word) {
        memcpy(&word, bytes, sizeof word);
        hash = (hash ^ word) * multiplier;
        hash ^= hash >> 32;
    }
    for (word = 0; size > 0; size--)
        word = word << 8 | (unsigned char)bytes[size - 1];
    hash = (hash ^ word) * multiplier;
    hash = (hash ^ hash >> 32) * multiplier;
    return (hash ^ hash >> 29) | UINT64_C(1) << 62;
}

static Name *find_slot(const char *bytes, size_t size, uint64_t hash)
{
    size_t i = hash & mask;
    while (table[i] &&
           (table[i]->hash != hash || table[i]->size != size || memcmp(table[i]->bytes, bytes, size) != 0))
        i = (i + 1) & mask;
    return &table[i];
}

static void grow_table(void)
{
    const Name *old = table;
    const size_t old_capacity = mask + 1;
    table = tt_alloc_permanent(2 * old_capacity * sizeof(Name));
    mask = 2 * old_capacity - 1;
    for (size_t i = 0; i < old_capacity; i++)
        if (old[i])
            *find_slot(old[i]->bytes, old[i]->size, old[i]->hash) = old[i];
}

Name py_name_sized(const char *bytes, size_t size)
{
    if (count > mask / 2)
        grow_table();
    const uint64_t hash = py_hash_bytes(bytes, size);
    Name *slot = find_slot(bytes, size, hash);
    if (*slot)
        return *slot;

    Str *name = tt_alloc_permanent(sizeof(Str) + size + 1);
    name->header = (Counted)PY_STATIC_OBJECT(&py_str_type);
    name->size = size;
    name->length = py_count_characters(bytes, size);
    name->hash = hash;
    name->interned = true;
    memcpy(name->bytes, bytes, size);
    count++;
    return *slot = name;
}

Name py_name(const char *text)
{
    return py_name_sized(text, strlen(text));
}

Name py_name_of(Value string)
{
    const Str *text = string.object;
    if (text->interned)
        return text;
    /* Names are outside the memory budget, so the work budget must bound them, whether or not this is new. */
    tt_charge(WORK_PER_NAME + WORK_PER_BYTE * (int64_t)text->size);
    return py_name_sized(text->bytes, text->size);
}

const char *py_name_text(Name name)
{
    return name->bytes;
}
