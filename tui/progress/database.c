#include "tui/progress/database.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "runtime/embed.h"
#include "runtime/language.h"

TT_EMBEDDED(progress_schema_txt);

enum { PATIENCE_MS = 2000, RETRY_MS = 10 }; /* For another tutor that is writing. */

static void expect_success(Database *database, int status)
{
    if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE)
        return;
    database->status = status;
    const int reason = database->connection ? sqlite3_system_errno(database->connection) : 0;
    const bool is_the_systems =
        reason && reason != ENOENT && (status == SQLITE_IOERR || status == SQLITE_CANTOPEN);
    tt_raise(TT_OS_ERROR, "%s: %s", database->path,
             is_the_systems ? strerror(reason) : sqlite3_errstr(status));
}

static void finalize_statement(void *statement)
{
    sqlite3_finalize(statement);
}

sqlite3_stmt *database_query(Database *database, const char *sql, const char *types, ...)
{
    sqlite3_stmt *statement;
    expect_success(database, sqlite3_prepare_v2(database->connection, sql, -1, &statement, NULL));
    tt_defer(finalize_statement, statement);
    int status = SQLITE_OK;
    va_list arguments;
    va_start(arguments, types);
    for (int i = 0; types[i] && status == SQLITE_OK; i++)
        status = types[i] == 's'
                     ? sqlite3_bind_text(statement, i + 1, va_arg(arguments, const char *), -1, SQLITE_STATIC)
                     : sqlite3_bind_int64(statement, i + 1, va_arg(arguments, int64_t));
    va_end(arguments);
    expect_success(database, status);
    return statement;
}

bool database_next(Database *database, sqlite3_stmt *statement)
{
    const int status = sqlite3_step(statement);
    expect_success(database, status);
    return status == SQLITE_ROW;
}

void database_run(Database *database, const char *sql)
{
    expect_success(database, sqlite3_exec(database->connection, sql, NULL, NULL, NULL));
}

static int stored_format(Database *database)
{
    const PoolMark mark = tt_pool_mark();
    sqlite3_stmt *version = database_query(database, "PRAGMA user_version", "");
    database_next(database, version);
    const int format = sqlite3_column_int(version, 0);
    tt_pool_release(mark);
    return format;
}

/* With a write-ahead log a save waits for no disk, and yet outlives the process. */
static void use_log(Database *database)
{
    int status;
    /* SQLite does not wait by itself for this one. */
    for (int waited = 0; waited < PATIENCE_MS; waited += sqlite3_sleep(RETRY_MS))
        if ((status = sqlite3_exec(database->connection, "PRAGMA journal_mode = WAL", NULL, NULL, NULL)) !=
            SQLITE_BUSY)
            break;
    expect_success(database, status);
    database_run(database, "PRAGMA synchronous = NORMAL");
}

static const char *address_of(const char *path, OpenMode mode)
{
    Text *address = tt_text();
    tt_append(address, *path == '/' ? "file://" : "file:");
    for (; *path; path++)
        tt_appendf(address, strchr("%?#", *path) ? "%%%02x" : "%c", *path);
    tt_append(address, mode == OPEN_TO_WRITE  ? "?mode=rwc"
                       : mode == OPEN_TO_READ ? "?mode=rw"
                                              : "?immutable=1");
    return address->bytes;
}

bool database_open(Database *database, OpenMode mode)
{
    database_close(database);
    database->status = SQLITE_OK;
    if (mode != OPEN_TO_WRITE && access(database->path, F_OK) != 0)
        return false;
    const int flags = SQLITE_OPEN_URI | SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE;
    expect_success(database,
                   sqlite3_open_v2(address_of(database->path, mode), &database->connection, flags, NULL));
    sqlite3_busy_timeout(database->connection, PATIENCE_MS);

    const int format = stored_format(database);
    if (format > PROGRESS_FORMAT)
        tt_raise(
            TT_VALUE_ERROR,
            _("%s is in progress format %d, but this tensortutor reads format %d. Use a newer tensortutor; "
              "the file was left as it is."),
            database->path, format, PROGRESS_FORMAT);
    if (mode != OPEN_TO_WRITE)
        return format > 0;
    use_log(database);
    if (format == 0)
        database_run(database, tt_format("BEGIN IMMEDIATE; %s PRAGMA user_version = %d; COMMIT",
                                         progress_schema_txt_bytes, PROGRESS_FORMAT));
    return true;
}

void database_close(Database *database)
{
    sqlite3_close_v2(database->connection);
    database->connection = NULL;
}

bool database_is_damaged(const Database *database)
{
    /* Our statements are fixed, so a plain error means that a table or a column is gone. */
    return database->status == SQLITE_CORRUPT || database->status == SQLITE_NOTADB ||
           database->status == SQLITE_ERROR;
}

const char *database_set_aside(Database *database)
{
    if (database->connection)
        sqlite3_db_config(database->connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    database_close(database);
    const char *aside;
    int number = 1;
    do
        aside = tt_format("%s.damaged-%d", database->path, number++);
    while (access(aside, F_OK) == 0);
    if (rename(database->path, aside) != 0)
        tt_raise(TT_OS_ERROR, "%s: %s", database->path, strerror(errno));
    rename(tt_format("%s-wal", database->path), tt_format("%s-wal", aside));
    unlink(tt_format("%s-shm", database->path));
    return aside;
}
