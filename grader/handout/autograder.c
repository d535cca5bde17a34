#include "grader/handout/autograder.h"

#include <link.h>
#include <string.h>
#include <sys/auxv.h>

#include "engine/cpu/blas.h"
#include "grader/submissions/libarchive.h"
#include "runtime/embed.h"
#include "runtime/file.h"

TT_EMBEDDED(autograder_setup_sh);
TT_EMBEDDED(autograder_run_sh);

enum { MOST_LIBRARIES = 128, FIRST_DAY_OF_2000 = 946684800, ZIP_OVERHEAD = 1 << 20 };

typedef struct {
    const char *name, *bytes;
    size_t size;
    bool is_program;
} Member;

static void add_member(Text *members, Member member)
{
    tt_append_bytes(members, (const char *)&member, sizeof member);
}

static void add_program_file(Text *members, const char *name, const char *path)
{
    const Text *file = tt_read_file(path);
    add_member(members, (Member){name, file->bytes, file->length, true});
}

typedef struct {
    const char *paths[MOST_LIBRARIES], *loader;
    int count;
} Libraries;

static int note_library(struct dl_phdr_info *library, size_t size, void *context)
{
    Libraries *libraries = context;
    if (library->dlpi_addr == getauxval(AT_BASE))
        libraries->loader = library->dlpi_name;
    else if (strchr(library->dlpi_name, '/'))
        libraries->paths[libraries->count++] = library->dlpi_name;
    return libraries->count == MOST_LIBRARIES;
}

/* Gradescope's system may be older than ours, so the program takes along all that it has loaded. */
static void add_program(Text *members)
{
    if (!tt_blas_load())
        tt_raise(TT_OS_ERROR, "%s", tt_blas_description());
    libarchive();
    Libraries libraries = {0};
    if (dl_iterate_phdr(note_library, &libraries) || !libraries.loader || !getauxval(AT_BASE))
        tt_raise(TT_OS_ERROR, "%s", _("cannot list this program's libraries for the autograder"));
    add_program_file(members, "tensortutor", "/proc/self/exe");
    add_program_file(members, "lib/loader", libraries.loader);
    for (int i = 0; i < libraries.count; i++)
        add_program_file(members, tt_format("lib/%s", basename(libraries.paths[i])), libraries.paths[i]);
}

static void free_archive(void *archive)
{
    libarchive()->write_free(archive);
}

static bool write_member(struct archive *zip, const Member *member)
{
    struct archive_entry *entry = libarchive()->entry_new();
    if (!entry)
        return false;
    libarchive()->entry_set_pathname(entry, member->name);
    libarchive()->entry_set_mode(entry, AE_IFREG | (member->is_program ? 0755 : 0644));
    libarchive()->entry_set_size(entry, (la_int64_t)member->size);
    libarchive()->entry_set_mtime(entry, FIRST_DAY_OF_2000, 0);
    const int status = libarchive()->write_header(zip, entry);
    libarchive()->entry_free(entry);
    return status == ARCHIVE_OK &&
           libarchive()->write_data(zip, member->bytes, member->size) == (la_ssize_t)member->size;
}

static void write_zip(const char *path, const Member *members, size_t count)
{
    size_t room = ZIP_OVERHEAD;
    for (size_t i = 0; i < count; i++)
        room += members[i].size + members[i].size / 100;
    char *bytes = tt_scratch(room, 1);
    size_t *size = tt_scratch_zeroed(1, sizeof(size_t)); /* The archive writes to it until it is freed. */
    struct archive *zip = libarchive()->write_new();
    if (!zip)
        tt_raise(TT_MEMORY_ERROR, "%s", "");
    tt_defer(free_archive, zip);

    bool is_sound = libarchive()->write_set_format_zip(zip) == ARCHIVE_OK &&
                    libarchive()->write_set_options(zip, "compression-level=1") == ARCHIVE_OK &&
                    libarchive()->write_open_memory(zip, bytes, room, size) == ARCHIVE_OK;
    for (size_t i = 0; is_sound && i < count; i++)
        is_sound = write_member(zip, &members[i]);
    if (!is_sound || libarchive()->write_close(zip) != ARCHIVE_OK)
        tt_raise(TT_OS_ERROR, "%s: %s", path, libarchive()->error_string(zip));
    tt_write_file(path, bytes, *size);
}

const char *autograder_write(const Course *course, const char *folder)
{
    Text *members = tt_text();
    const char *language = tt_language_code(tt_language);
    add_member(members, (Member){"setup.sh", autograder_setup_sh_bytes, autograder_setup_sh_size, true});
    add_member(members, (Member){"run_autograder", autograder_run_sh_bytes, autograder_run_sh_size, true});
    add_member(members, (Member){"language", language, strlen(language)});
    for (int i = 0; i < course->lessons.count; i++) {
        const char *text = course->lessons.items[i]->file->text;
        add_member(members, (Member){tt_format("lessons/%03d.json", i + 1), text, strlen(text)});
    }
    add_program(members);

    const char *path = tt_format("%s/autograder.zip", folder);
    tt_make_folder(folder);
    write_zip(path, (const Member *)members->bytes, members->length / sizeof(Member));
    return path;
}
