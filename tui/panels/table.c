#include "tui/panels/table.h"

#include <assert.h>
#include <string.h>
#include <sys/param.h>

enum { GAP = 2, WIDE_GAP = 3, NARROWEST_LABEL = 10, EASY_LABEL = 22 };

void table_row(Table *table)
{
    if (table->count == table->capacity) {
        table->capacity = 2 * table->capacity + 8;
        TableRow *rows = tt_scratch_zeroed(table->capacity, sizeof(TableRow));
        table->rows = table->count ? memcpy(rows, table->rows, table->count * sizeof(TableRow)) : rows;
    }
    table->count++;
}

void table_lines_cell(Table *table, const Lines *cell)
{
    TableRow *row = &table->rows[table->count - 1];
    assert(row->count < MOST_COLUMNS);
    row->cells[row->count++] = cell && cell->count > 0 ? cell : NULL;
}

void table_cell(Table *table, Role role, const char *text)
{
    table_lines_cell(table, text ? lines_of(role, text) : NULL);
}

void table_note(Table *table, Role role, const char *text)
{
    table->rows[table->count - 1].note = text && *text ? lines_of(role, text) : NULL;
}

typedef struct {
    int widths[MOST_COLUMNS];
    int gap;
    bool fits;
} Layout;

static Layout layout_of(const Table *table, int width)
{
    Layout layout = {0};
    int note_width = 0, others = 0, gaps = 0;
    for (const TableRow *row = table->rows; row < table->rows + table->count; row++) {
        for (int i = 0; i < row->count; i++)
            layout.widths[i] = MAX(layout.widths[i], row->cells[i] ? lines_width(row->cells[i]) : 0);
    }
    for (const TableRow *row = table->rows; row < table->rows + table->count; row++) {
        int overhang = row->note ? lines_width(row->note) : 0;
        for (int i = row->count; i < MOST_COLUMNS; i++)
            overhang -= layout.widths[i];
        note_width = MAX(note_width, overhang);
    }
    for (int i = 1; i < MOST_COLUMNS; i++) {
        others += layout.widths[i];
        gaps += layout.widths[i] > 0;
    }
    const int roomy = layout.widths[0] + others + gaps * WIDE_GAP + (note_width ? WIDE_GAP + note_width : 0);
    layout.gap = roomy <= width ? WIDE_GAP : GAP;

    /* A long label gives way to the notes only if that lets them all stand beside their rows. */
    int room = width - others - gaps * layout.gap;
    layout.fits = layout.widths[0] + (note_width ? layout.gap + note_width : 0) <= room;
    if (note_width && room - layout.gap - note_width >= EASY_LABEL)
        room -= layout.gap + note_width;
    layout.widths[0] = MIN(layout.widths[0], MAX(room, NARROWEST_LABEL));
    return layout;
}

bool table_fits(const Table *table, int width)
{
    return layout_of(table, width).fits;
}

static void put_note(Lines *out, const Lines *note, int column, int width)
{
    if (column + lines_width(note) > width)
        column = lines_column(out) + GAP;
    if (column + lines_width(note) > width) {
        lines_end(out);
        column = MAX(width - lines_width(note), 0);
    }
    lines_pad(out, column);
    lines_add(out, lines_wrapped(note, width - column));
}

Lines *table_lines(const Table *table, int width)
{
    const Layout layout = layout_of(table, width);
    Lines *out = lines_new();
    for (const TableRow *row = table->rows; row < table->rows + table->count; row++) {
        int column = 0;
        lines_pad(out, 0);
        for (int i = 0; i < row->count; i++) {
            const int room = layout.widths[i];
            if (row->cells[i]) {
                const bool is_centred = table->first_centred && i >= table->first_centred;
                lines_pad(out, column + (is_centred ? (room - lines_width(row->cells[i])) / 2 : 0));
                lines_put_line(out, &row->cells[i]->items[0], room);
            }
            column += room ? room + layout.gap : 0;
        }
        if (row->note)
            put_note(out, row->note, column, width);
        lines_end(out);
    }
    return out;
}
