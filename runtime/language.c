/* The compiled catalogue is inside the program and is searched here, because libc's gettext only reads
 * installed files, and only under a locale that is installed too: `--lang ko` must work without either. */
#include "runtime/language.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/embed.h"

TT_EMBEDDED(korean_catalogue);

/* The start of a .mo file. Both tables hold `count` entries, sorted by the original. */
typedef struct {
    uint32_t magic, revision, count, originals_offset, translations_offset;
} Catalogue;

typedef struct {
    uint32_t length, offset;
} Entry;

Language tt_language;

const char *tt_language_code(Language language)
{
    return language == TT_KOREAN ? "ko" : "en";
}

static int compare_with_entry(const void *message, const void *entry)
{
    return strcmp(message, korean_catalogue_bytes + ((const Entry *)entry)->offset);
}

const char *tt_translate(const char *message)
{
    if (tt_language == TT_ENGLISH || !message[0])
        return message;
    const Catalogue *catalogue = (const Catalogue *)korean_catalogue_bytes;
    const Entry *originals = (const Entry *)(korean_catalogue_bytes + catalogue->originals_offset);
    const Entry *translations = (const Entry *)(korean_catalogue_bytes + catalogue->translations_offset);
    const Entry *found = bsearch(message, originals, catalogue->count, sizeof(Entry), compare_with_entry);
    return found ? korean_catalogue_bytes + translations[found - originals].offset : message;
}
