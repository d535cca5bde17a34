/* Columns that line up. The first is cut where room is short, and a row's note takes what is left. */
#pragma once

#include "tui/lines.h"

enum { MOST_COLUMNS = 20 };

typedef struct {
    const Lines *cells[MOST_COLUMNS]; /* Each is one line, or NULL. */
    int count;
    const Lines *note; /* Or NULL. It follows the cells, or goes under them if it does not fit. */
} TableRow;

/* Starts zeroed. Its rows are pooled. */
typedef struct {
    TableRow *rows;
    int count, capacity;
    int first_centred; /* From this column on, cells are centred; 0 for none. */
} Table;

void table_row(Table *table); /* Starts one. The others add to the latest. */
void table_cell(Table *table, Role role, const char *text);
void table_lines_cell(Table *table, const Lines *cell);
void table_note(Table *table, Role role, const char *text);

bool table_fits(const Table *table, int width); /* With no label cut, and each note beside its row. */
/* A column with nothing in it takes no room. */
Lines *table_lines(const Table *table, int width);
