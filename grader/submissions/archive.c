#include "grader/submissions/archive.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "grader/submissions/libarchive.h"
#include "grader/submissions/names.h"
#include "runtime/budget.h"
#include "runtime/language.h"
#include "runtime/memory.h"

enum {
    DEEPEST_ARCHIVE = 4,
    EXPANSION = 100, /* Honest archives shrink far less. */
    LEAST_ALLOWANCE = 64 * MIB,
    MOST_ALLOWANCE = 256 * MIB,
    CLASS_ALLOWANCE = 1024 * MIB,
    COST_OF_MEMBER = 1024,
};

typedef struct {
    const char *inner_path; /* What is left of it, as the tree is built from the top. */
    size_t number;
    Entry entry;
} Member;

typedef struct Reader {
    struct Reader *outer;
    Arena *arena; /* Its own, so that what a bomb held can be dropped. */
    Entry *entry;
    const Text *bytes; /* NULL for an archive on disk. */
    struct archive *archive;
    Text *members;
    int64_t allowance; /* How many more bytes it may unpack to. */
    int depth;
} Reader;

static void list_members(Arena *arena, Reader *reader);

/* An inner archive has its own allowance, so a student's bomb goes off long before the class's runs out. */
static void charge(Reader *reader, int64_t bytes)
{
    tt_charge(1);
    for (Reader *owner = reader; owner; owner = owner->outer) {
        if (bytes > owner->allowance)
            tt_raise(TT_LIMIT, "%s", _("the archive unpacks to too much data, so it was not read"));
    }
    for (Reader *owner = reader; owner; owner = owner->outer)
        owner->allowance -= bytes;
}

static const char *damage_text(const Reader *reader)
{
    const char *reason = libarchive()->error_string(reader->archive);
    return tt_format(_("the archive is damaged or encrypted (%s)"), reason ? reason : "?");
}

/* Stops a little past `most`, since a header may lie about the size. NULL if the member is damaged. */
static Text *read_data(Reader *reader, size_t most)
{
    Text *data = tt_text();
    while (data->length <= most) {
        char block[1 << 16];
        const la_ssize_t size = libarchive()->read_data(reader->archive, block, sizeof block);
        if (size <= 0)
            return size == 0 ? data : NULL;
        charge(reader, size);
        tt_append_bytes(data, block, (size_t)size);
    }
    return data;
}

static int64_t allowance_for(size_t size)
{
    const int64_t allowance = LEAST_ALLOWANCE + EXPANSION * (int64_t)size;
    return allowance < MOST_ALLOWANCE ? allowance : MOST_ALLOWANCE;
}

/* Returns how many of the member's bytes it unpacked. */
static size_t read_file_member(Reader *reader, Entry *entry, size_t declared_size)
{
    if (!entry_fits(reader->arena, entry, declared_size))
        return 0;
    const bool is_archive = entry->kind == ENTRY_ARCHIVE;
    if (is_archive && (reader->depth == DEEPEST_ARCHIVE || declared_size > MOST_ALLOWANCE)) {
        entry_refuse(reader->arena, entry, _("this inner archive is too large or nested too deeply"));
        return 0;
    }
    const Text *data = read_data(reader, is_archive ? MOST_ALLOWANCE : LARGEST_FILE);
    if (!data)
        entry_refuse(reader->arena, entry, damage_text(reader));
    else if (is_archive)
        list_members(reader->arena,
                     &(Reader){reader, .entry = entry, .bytes = data,
                               .allowance = allowance_for(data->length), .depth = reader->depth + 1});
    else if (entry_fits(reader->arena, entry, data->length))
        entry_set_bytes(reader->arena, entry, data->bytes, data->length);
    return data ? data->length : 0;
}

/* The path with single slashes and no "." or "..", or NULL if it leads through litter. */
static const char *clean_path(const char *raw)
{
    Text *path = tt_text();
    char *rest = tt_format("%s", raw);
    for (int depth = 0; rest;) {
        const char *name = strsep(&rest, "/\\");
        if (!name[strspn(name, ".")])
            continue;
        if (is_litter(name))
            return NULL;
        tt_appendf(path, "%s%s", !depth ? "" : depth < DEEPEST_FOLDER ? "/" : "_", name);
        depth++;
    }
    return path->length ? path->bytes : NULL;
}

static size_t add_member(Reader *reader, struct archive_entry *header, const char *path)
{
    const char *inner_path = readable_name(path), *name = basename(inner_path);
    const char *parent = tt_format("%s/%.*s", reader->entry->path, (int)(name - inner_path), inner_path);
    Entry entry = entry_named(reader->arena, tt_substring(parent, strlen(parent) - 1), name,
                              libarchive()->entry_filetype(header) == AE_IFDIR);
    size_t unpacked = 0;
    if (libarchive()->entry_filetype(header) == AE_IFREG && !libarchive()->entry_hardlink(header))
        unpacked = read_file_member(reader, &entry, (size_t)libarchive()->entry_size(header));
    else if (entry.kind != ENTRY_FOLDER)
        entry_refuse(reader->arena, &entry, _("this is a link or a special file, which is not followed"));
    if (entry.kind == ENTRY_PLAIN)
        entry.kind = ENTRY_CODE;
    const Member member = {tt_arena_string(reader->arena, inner_path), reader->members->length, entry};
    tt_append_bytes(reader->members, (const char *)&member, sizeof member);
    return unpacked;
}

static void read_member(Reader *reader, struct archive_entry *header)
{
    const char *raw = libarchive()->entry_pathname(header);
    raw = raw ? raw : "?.py";
    charge(reader, COST_OF_MEMBER + 8 * (int64_t)strlen(raw));
    const char *path = clean_path(raw);
    const size_t unpacked = path ? add_member(reader, header, path) : 0;
    /* Only a zip can skip a member without unpacking it. */
    const int64_t skipped = libarchive()->entry_size(header) - (int64_t)unpacked;
    if (skipped > 0 && libarchive()->format(reader->archive) != ARCHIVE_FORMAT_ZIP)
        charge(reader, skipped);
}

static void close_archive(void *archive)
{
    libarchive()->read_free(archive);
}

static void read_members(void *context)
{
    Reader *reader = context;
    struct archive *archive = reader->archive = libarchive()->read_new();
    if (!archive)
        tt_raise(TT_MEMORY_ERROR, "%s", "");
    tt_defer(close_archive, archive);
    /* Not all of them: some filters start other programs, and some formats name files on this machine. */
    libarchive()->read_support_filter_gzip(archive);
    libarchive()->read_support_filter_bzip2(archive);
    libarchive()->read_support_filter_xz(archive);
    libarchive()->read_support_filter_zstd(archive);
    libarchive()->read_support_format_zip(archive);
    libarchive()->read_support_format_tar(archive);
    libarchive()->read_support_format_7zip(archive);
    libarchive()->read_support_format_rar5(archive);
    libarchive()->read_set_format_option(archive, "zip", "mac-ext", NULL);

    int status = reader->bytes
                     ? libarchive()->read_open_memory(archive, reader->bytes->bytes, reader->bytes->length)
                     : libarchive()->read_open_filename(archive, reader->entry->disk_path, 1 << 16);
    while (status == ARCHIVE_OK || status == ARCHIVE_WARN) {
        const PoolMark mark = tt_pool_mark();
        struct archive_entry *header = NULL;
        status = libarchive()->read_next_header(archive, &header);
        if (status == ARCHIVE_OK || status == ARCHIVE_WARN)
            read_member(reader, header);
        tt_pool_release(mark);
    }
    if (status != ARCHIVE_EOF)
        tt_raise(TT_OS_ERROR, "%s", damage_text(reader));
}

/* Keeps a folder's members together, right after the folder itself. */
static int compare_members(const void *left, const void *right)
{
    const Member *a = left, *b = right;
    const char *x = a->inner_path, *y = b->inner_path;
    for (; *x && *x == *y; y++)
        x++;
    if (*x == *y)
        return a->number < b->number ? -1 : 1;
    return (*x == '/' ? 1 : (unsigned char)*x * 2) - (*y == '/' ? 1 : (unsigned char)*y * 2);
}

static void build_tree(Arena *arena, Entry *folder, Member *members, size_t count)
{
    const PoolMark mark = tt_pool_mark();
    Entry *children = tt_scratch(count, sizeof(Entry));
    for (size_t i = 0; i < count;) {
        const char *name = members[i].inner_path;
        const size_t length = strcspn(name, "/");
        Entry *child = &children[folder->child_count++];
        *child = name[length] ? entry_named(arena, folder->path, tt_substring(name, length), true)
                              : members[i++].entry;
        if (child->kind != ENTRY_FOLDER)
            continue;
        const size_t first = i;
        for (; i < count && strncmp(members[i].inner_path, name, length) == 0 &&
               members[i].inner_path[length] == '/';
             i++)
            members[i].inner_path += length + 1;
        build_tree(arena, child, members + first, i - first);
    }
    folder->children = tt_arena_copy(arena, children, folder->child_count * sizeof(Entry));
    entry_sort_children(folder);
    tt_pool_release(mark);
}

static void list_members(Arena *arena, Reader *reader)
{
    const PoolMark mark = tt_pool_mark();
    reader->arena = tt_arena();
    reader->members = tt_text();
    const Error *error = tt_try(read_members, reader);
    if (error && error->kind != TT_LIMIT && error->kind != TT_OS_ERROR)
        tt_reraise(error);
    if (error)
        entry_refuse(arena, reader->entry, error->message);
    if (!error || error->kind == TT_OS_ERROR) { /* What came before the damage is still worth grading. */
        const size_t count = reader->members->length / sizeof(Member);
        qsort(reader->members->bytes, count, sizeof(Member), compare_members);
        build_tree(tt_arena_keep(arena, reader->arena), reader->entry, (Member *)reader->members->bytes,
                   count);
    }
    tt_pool_release(mark);
}

static void restore_locale(void *previous)
{
    freelocale(uselocale(previous));
}

void archive_list(Arena *arena, Entry *archive, size_t size, bool is_named)
{
    libarchive(); /* Here, so that its absence is not taken for damage to the archive. */
    /* libarchive gives names in the locale's encoding, and none at all if that cannot spell them. */
    const PoolMark mark = tt_pool_mark();
    const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    if (utf8)
        tt_defer(restore_locale, uselocale(utf8));
    const int64_t allowance = is_named ? CLASS_ALLOWANCE + EXPANSION * (int64_t)size : allowance_for(size);
    list_members(arena, &(Reader){.entry = archive, .allowance = allowance});
    tt_pool_release(mark);
}
