#include "grader/json.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

#include "runtime/language.h"
#include "runtime/memory.h"

enum { DEEPEST = 200, UNICODE_ESCAPE_SIZE = 6 };

static const char byte_order_mark[] = "\xef\xbb\xbf";

typedef struct {
    JsonFile *file;
    const char *cursor, *end;
    bool forgives;
    Text *offsets; /* An int for each value, in the order in which they start. */
} Scan;

static bool refuse(Scan *scan, const char *fault)
{
    scan->file->fault = fault;
    scan->file->fault_offset = (size_t)(scan->cursor - scan->file->text);
    return false;
}

static bool refuse_unexpected(Scan *scan, const char *expectation)
{
    if (scan->cursor == scan->end)
        return refuse(scan, _("the file ends too early; a closing bracket may be missing"));
    if (*scan->cursor == '/' || *scan->cursor == '#')
        return refuse(scan, _("JSON has no comments"));
    if (*scan->cursor == '\'' || tt_starts_with(scan->cursor, "“") || tt_starts_with(scan->cursor, "‘"))
        return refuse(scan, _("JSON strings need straight double quotes"));
    return refuse(scan, expectation);
}

static void skip_space(Scan *scan)
{
    scan->cursor += strspn(scan->cursor, " \t\r\n");
}

static bool accept(Scan *scan, const char *expected)
{
    if (*scan->cursor != *expected || !tt_starts_with(scan->cursor, expected))
        return false;
    scan->cursor += strlen(expected);
    return true;
}

/* The code unit of a \uXXXX, or -1. */
static long escaped_unit(const char *escape)
{
    if (!tt_starts_with(escape, "\\u") || strspn(escape + 2, "0123456789abcdefABCDEF") < 4)
        return -1;
    const char digits[] = {escape[2], escape[3], escape[4], escape[5], '\0'};
    return strtol(digits, NULL, 16);
}

/* How long the escape is as written (0 if it is invalid), and how many bytes it stands for. */
static size_t measure_escape(const char *escape, size_t *bytes)
{
    *bytes = 1;
    if (escape[1] && strchr("\"\\/bfnrt", escape[1]))
        return 2;
    const long unit = escaped_unit(escape);
    if (unit >= 0xd800 && unit < 0xdc00) {
        const long low = escaped_unit(escape + UNICODE_ESCAPE_SIZE);
        *bytes = 4;
        return low >= 0xdc00 && low < 0xe000 ? 2 * UNICODE_ESCAPE_SIZE : 0;
    }
    *bytes = unit < 0x80 ? 1 : unit < 0x800 ? 2 : 3;
    return unit > 0 && !(unit >= 0xdc00 && unit < 0xe000) ? UNICODE_ESCAPE_SIZE : 0;
}

/* Overwrites what cJSON cannot read with a stand-in of the same length. */
static void forgive(Scan *scan, const char *stand_in)
{
    for (char *byte = scan->file->text + (scan->cursor - scan->file->text); *stand_in;)
        *byte++ = *stand_in++;
}

/* How long the escape at the cursor is, or 0 once it is refused. */
static size_t scan_escape(Scan *scan)
{
    size_t bytes = 0;
    const size_t size = measure_escape(scan->cursor, &bytes);
    if (size)
        return size;
    if (escaped_unit(scan->cursor) < 0) {
        refuse(scan, _("invalid escape; write a backslash as \\\\"));
    } else if (!scan->forgives) {
        refuse(scan, _("this escape stands for NUL or for half a character, which a text cannot hold"));
    } else {
        forgive(scan, "\\ufffd");
        return UNICODE_ESCAPE_SIZE;
    }
    return 0;
}

static bool scan_string(Scan *scan)
{
    for (scan->cursor++; *scan->cursor != '"';) {
        const unsigned char byte = (unsigned char)*scan->cursor;
        size_t size = 1;
        if (byte == '\n' || byte == '\r' || scan->cursor == scan->end)
            return refuse(
                scan, _("this string is not closed on its line; for several lines use an array of strings"));
        if (byte < ' ')
            return refuse(scan, _("a control character in a string must be escaped, such as \\t for a tab"));
        if (byte == '\\' && (size = scan_escape(scan)) == 0)
            return false;
        if (byte >= 0x80) {
            utf8proc_int32_t code = 0;
            const utf8proc_ssize_t length =
                utf8proc_iterate((const utf8proc_uint8_t *)scan->cursor, -1, &code);
            if (length < 0)
                return refuse(scan, _("the file is not UTF-8; save it as UTF-8"));
            size = (size_t)length;
        }
        scan->cursor += size;
    }
    scan->cursor++;
    return true;
}

static bool scan_value(Scan *scan, const char *start, int depth);

static bool scan_member(Scan *scan, int depth)
{
    const char *start = scan->cursor;
    if (*start != '"')
        return refuse_unexpected(scan, _("expected a field name in double quotes"));
    if (!scan_string(scan))
        return false;
    skip_space(scan);
    if (!accept(scan, ":"))
        return refuse_unexpected(scan, _("expected ':' after the field name"));
    skip_space(scan);
    return scan_value(scan, start, depth);
}

static bool scan_items(Scan *scan, bool is_object, int depth)
{
    const char *closer = is_object ? "}" : "]";
    if (depth > DEEPEST)
        return refuse(scan, _("brackets are nested too deeply"));
    skip_space(scan);
    if (accept(scan, closer))
        return true;
    while (is_object ? scan_member(scan, depth) : scan_value(scan, scan->cursor, depth)) {
        skip_space(scan);
        const char *comma = scan->cursor;
        if (accept(scan, closer))
            return true;
        if (!accept(scan, ","))
            return refuse_unexpected(scan, is_object ? _("expected ',' or '}'") : _("expected ',' or ']'"));
        skip_space(scan);
        if (*scan->cursor == *closer) {
            scan->cursor = comma;
            return refuse(scan, _("JSON allows no comma after the last item"));
        }
    }
    return false;
}

static bool scan_value(Scan *scan, const char *start, int depth)
{
    const int offset = (int)(start - scan->file->text);
    tt_append_bytes(scan->offsets, (const char *)&offset, sizeof offset);

    if (*scan->cursor == '"')
        return scan_string(scan);
    if (accept(scan, "{"))
        return scan_items(scan, true, depth + 1);
    if (accept(scan, "["))
        return scan_items(scan, false, depth + 1);
    if (accept(scan, "true") || accept(scan, "false") || accept(scan, "null"))
        return true;
    if (scan->forgives && tt_starts_with(scan->cursor, "NaN"))
        forgive(scan, "0.0");
    if (scan->forgives && tt_starts_with(scan->cursor + (*scan->cursor == '-'), "Infinity"))
        forgive(scan, *scan->cursor == '-' ? "-1.0e9999" : "1.0e9999");
    if (!isdigit((unsigned char)scan->cursor[*scan->cursor == '-']))
        return refuse_unexpected(scan, _("expected a value: a string, a number, true, false, null, [ or {"));
    scan->cursor += strspn(scan->cursor, "0123456789+-.eE");
    return true;
}

/* We read numbers from `valuedouble`, which leaves `valueint` free for the offset. */
static const int *assign_offsets(cJSON *node, const int *offset)
{
    node->valueint = *offset++;
    for (cJSON *child = node->child; child; child = child->next)
        offset = assign_offsets(child, offset);
    return offset;
}

static void finalize_file(void *object)
{
    JsonFile *file = object;
    cJSON_Delete(file->root);
    tt_free(file->path);
    tt_free(file->text);
}

static char *copy_of(const char *bytes, size_t size)
{
    char *copy = tt_alloc(size + 1);
    memcpy(copy, bytes, size);
    copy[size] = '\0';
    return copy;
}

static bool scan_document(Scan *scan)
{
    if (scan->end - scan->cursor > INT_MAX)
        return refuse(scan, _("the file is too large"));
    if (memchr(scan->cursor, '\0', (size_t)(scan->end - scan->cursor)))
        return refuse(scan, _("the file is not UTF-8; save it as UTF-8"));
    skip_space(scan);
    if (scan->cursor == scan->end)
        return refuse(scan, _("the file is empty"));
    if (!scan_value(scan, scan->cursor, 0))
        return false;
    skip_space(scan);
    return scan->cursor == scan->end || refuse_unexpected(scan, _("unexpected text after the end"));
}

static JsonFile *parse(const char *path, const char *text, size_t size, bool forgives)
{
    const size_t mark_size = sizeof byte_order_mark - 1;
    const size_t skipped = size >= mark_size && memcmp(text, byte_order_mark, mark_size) == 0 ? mark_size : 0;
    JsonFile *file = tt_new(sizeof(JsonFile), finalize_file);
    file->path = copy_of(path, strlen(path));
    file->text = copy_of(text + skipped, size - skipped);

    const PoolMark mark = tt_pool_mark();
    Scan scan = {.file = file,
                 .cursor = file->text,
                 .end = file->text + size - skipped,
                 .forgives = forgives,
                 .offsets = tt_text()};
    if (scan_document(&scan)) {
        file->root = cJSON_ParseWithOpts(file->text, &scan.cursor, true);
        if (file->root)
            assign_offsets(file->root, (const int *)scan.offsets->bytes);
        else
            refuse(&scan, _("invalid number"));
    }
    tt_pool_release(mark);
    return file;
}

JsonFile *json_parse(const char *path, const char *text, size_t size)
{
    return parse(path, text, size, false);
}

JsonFile *json_parse_pythons(const char *path, const char *text, size_t size)
{
    return parse(path, text, size, true);
}

const char *json_location(const JsonFile *file, size_t offset)
{
    int line = 1, column = 1;
    for (size_t i = 0; i < offset; i++) {
        line += file->text[i] == '\n';
        column = file->text[i] == '\n' ? 1 : column + !tt_continues_character(file->text[i]);
    }
    return tt_format("%s:%d:%d", file->path, line, column);
}

size_t json_offset(const cJSON *node)
{
    return (size_t)node->valueint;
}

static const char *advance_in_string(const char *cursor, size_t wanted)
{
    for (size_t passed = 0, bytes = 1; passed < wanted && *cursor != '"'; passed += bytes) {
        bytes = 1;
        cursor += *cursor == '\\' ? measure_escape(cursor, &bytes) : 1;
    }
    return cursor;
}

size_t json_offset_in_string(const JsonFile *file, const cJSON *string, size_t byte)
{
    const char *quote = file->text + json_offset(string);
    if (string->string)
        quote = strchr(advance_in_string(quote + 1, SIZE_MAX) + 1, '"');
    return (size_t)(advance_in_string(quote + 1, byte) - file->text);
}

const cJSON *json_member(const cJSON *object, const char *key)
{
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
}

const char *json_joined(const cJSON *node, const char *separator)
{
    if (cJSON_IsString(node))
        return node->valuestring;
    if (!cJSON_IsArray(node))
        return NULL;
    Text *text = tt_text();
    for (const cJSON *line = node->child; line; line = line->next) {
        if (!cJSON_IsString(line))
            return NULL;
        tt_append(text, line->valuestring);
        if (line->next)
            tt_append(text, separator);
    }
    return text->bytes;
}

static bool needs_escapes(const char *string)
{
    while ((unsigned char)*string >= ' ' && *string != '"' && *string != '\\')
        string++;
    return *string;
}

void json_append_string(Text *out, const char *string)
{
    if (string && !needs_escapes(string)) {
        tt_append_char(out, '"');
        tt_append(out, string);
        tt_append_char(out, '"');
        return;
    }
    char *quoted = cJSON_PrintUnformatted(&(cJSON){.type = cJSON_String, .valuestring = (char *)string});
    if (!quoted)
        tt_raise(TT_MEMORY_ERROR, "%s", "");
    const PoolMark mark = tt_pool_mark();
    tt_defer(cJSON_free, quoted);
    tt_append(out, quoted);
    tt_pool_release(mark);
}
