#include <string.h>

#include "interp/interpreter.h"

Source *py_source(const char *name, const char *text)
{
    const size_t name_size = strlen(name) + 1, size = strlen(text);
    if (size > INT32_MAX)
        tt_raise(TT_OVERFLOW_ERROR, "the source code is too long");
    Source *source = tt_new_uninitialised(sizeof(Source) + name_size + size + 1, NULL);
    char *copies = (char *)(source + 1);
    source->name = memcpy(copies, name, name_size);
    source->text = memcpy(copies + name_size, text, size + 1);
    for (char *c = copies + name_size; (c = strchr(c, '\r')); c++)
        *c = c[1] == '\n' ? '\r' : '\n'; /* A carriage return alone ends a line too. */
    source->size = size;
    source->first_line = 1;
    source->watched = false;
    return source;
}

int py_line_of(Place place)
{
    if (!place.source)
        return 0;
    int line = place.source->first_line;
    for (uint32_t i = 0; i < place.span.start; i++)
        line += place.source->text[i] == '\n';
    return line;
}

int py_column_of(Place place)
{
    if (!place.source)
        return 0;
    int column = 1;
    for (uint32_t i = place.span.start; i > 0 && place.source->text[i - 1] != '\n'; i--)
        column += !tt_continues_character(place.source->text[i - 1]);
    return column;
}
