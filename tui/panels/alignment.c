#include "tui/panels/alignment.h"

#include <inttypes.h>

#include "grader/judge/verdict.h"
#include "tui/panels/table.h"

static AlignedRow row_of(const char *name, Ints shape, int end)
{
    AlignedRow row = {name, shape, .role = ROLE_CODE};
    for (int column = 0; column < MOST_ALIGNED_DIMS; column++) {
        const int dim = column - end + shape.count;
        row.sizes[column] = column >= end ? SIZE_BLANK : dim < 0 ? SIZE_MISSING : shape.items[dim];
    }
    return row;
}

AlignedRow *align_row(Alignment *alignment, const char *name, Ints shape, int end)
{
    alignment->rows[alignment->count] = row_of(name, shape, end);
    return &alignment->rows[alignment->count++];
}

void align_result(Alignment *alignment, Ints shape)
{
    alignment->result = row_of(_("result"), shape, alignment->column_count);
    alignment->result.role = ROLE_STRONG;
}

static int64_t counted_size(const AlignedRow *row, int column)
{
    return row->sizes[column] == SIZE_MISSING ? 1 : row->sizes[column];
}

int64_t common_size(const Alignment *alignment, int column)
{
    for (int i = 0; i < alignment->count; i++) {
        const int64_t size = counted_size(&alignment->rows[i], column);
        if (size != SIZE_BLANK && (size != 1 || alignment->columns[column].rule != MUST_BROADCAST))
            return size;
    }
    return 1;
}

/* The first row that breaks the column's rule; NULL for none. */
static const AlignedRow *clashing_row(const Alignment *alignment, int column)
{
    const ColumnRule rule = alignment->columns[column].rule;
    for (int i = 0; rule != MUST_NOTHING && i < alignment->count; i++) {
        const int64_t size = counted_size(&alignment->rows[i], column);
        const bool has_extra_dim = rule == MUST_FIT_FIRST &&
                                   alignment->rows[0].sizes[column] == SIZE_MISSING &&
                                   alignment->rows[i].sizes[column] >= 0;
        if (has_extra_dim || (size != SIZE_BLANK && size != common_size(alignment, column) &&
                              (size != 1 || rule == MUST_MATCH)))
            return &alignment->rows[i];
    }
    return NULL;
}

int clashing_column(const Alignment *alignment)
{
    int column = alignment->column_count - 1;
    while (column >= 0 && !clashing_row(alignment, column))
        column--;
    return column;
}

static void put_size(Table *table, const Alignment *alignment, const AlignedRow *row, int column,
                     bool is_compact)
{
    const int64_t size = row->sizes[column], common = common_size(alignment, column);
    const char *text = size == SIZE_BLANK ? NULL : size == SIZE_MISSING ? "·" : tt_format("%" PRId64, size);
    if (clashing_row(alignment, column))
        table_cell(table, ROLE_BAD, text);
    else if (alignment->columns[column].rule < MUST_MATCH && counted_size(row, column) == 1 && common != 1 &&
             clashing_column(alignment) < 0)
        table_cell(table, ROLE_NOTICE, is_compact ? text : tt_format("%s → %" PRId64, text, common));
    else
        table_cell(table, size == SIZE_MISSING ? ROLE_FAINT : ROLE_PLAIN, text);
}

static void put_row(Table *table, const Alignment *alignment, const AlignedRow *row, bool is_compact)
{
    table_row(table);
    table_cell(table, row->role, row->name);
    table_cell(table, ROLE_FAINT, is_compact ? NULL : shape_text(row->shape));
    for (int column = 0; column < alignment->column_count; column++)
        put_size(table, alignment, row, column, is_compact);
    table_note(table, row->role, row->note);
}

static void put_titles(Table *table, const Alignment *alignment, bool is_compact)
{
    table_row(table);
    table_cell(table, ROLE_FAINT, is_compact ? "dim" : NULL);
    table_cell(table, ROLE_FAINT, NULL);
    for (int column = 0; column < alignment->column_count; column++)
        table_cell(table, ROLE_FAINT,
                   alignment->columns[column].title ?: tt_format(is_compact ? "%d" : "dim %d", column));
}

static void put_marks(Table *table, const Alignment *alignment)
{
    bool has_rule = false;
    for (int column = 0; column < alignment->column_count; column++)
        has_rule |= alignment->columns[column].rule != MUST_NOTHING;
    if (!has_rule)
        return;
    table_row(table);
    table_cell(table, ROLE_PLAIN, NULL);
    table_cell(table, ROLE_PLAIN, NULL);
    for (int column = 0; column < alignment->column_count; column++)
        if (clashing_row(alignment, column))
            table_cell(table, ROLE_BAD, "✗");
        else
            table_cell(table, ROLE_GOOD, alignment->columns[column].rule == MUST_NOTHING ? NULL : "✓");
}

/* Of many rows: the first few, the last, and those that break a rule first. */
static bool is_row_shown(const Alignment *alignment, int index)
{
    enum { MOST_ROWS = 6 };
    bool is_shown = alignment->count <= MOST_ROWS || index < MOST_ROWS - 3 || index == alignment->count - 1;
    for (int column = 0; column < alignment->column_count; column++)
        is_shown |= clashing_row(alignment, column) == &alignment->rows[index];
    return is_shown;
}

/* A compact one has bare numbers for titles, and leaves out the shapes, which the columns repeat. */
static Lines *lines_for(const Alignment *alignment, int width, bool is_compact)
{
    Table table = {.first_centred = 2};
    if (alignment->column_count > 0)
        put_titles(&table, alignment, is_compact);
    for (int i = 0; i < alignment->count; i++) {
        if (is_row_shown(alignment, i)) {
            put_row(&table, alignment, &alignment->rows[i], is_compact);
        } else if (is_row_shown(alignment, i - 1)) {
            table_row(&table);
            table_cell(&table, ROLE_FAINT, "⋮");
        }
    }
    put_marks(&table, alignment);
    if (alignment->result.name)
        put_row(&table, alignment, &alignment->result, is_compact);
    return table_lines(&table, width);
}

Lines *alignment_lines(const Alignment *alignment, int width)
{
    Lines *lines = lines_for(alignment, width, false);
    return lines_width(lines) <= width || alignment->column_count == 0 ? lines
                                                                       : lines_for(alignment, width, true);
}
