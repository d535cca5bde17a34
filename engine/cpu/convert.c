/* Converts between any dtypes and layouts, by way of packed pieces where both differ. */
#include "engine/cpu/convert.h"

#include <stdalign.h>

enum { PIECE = 1024, LONG_ROW = 32 };

static void convert_piece(const Grid *out, const Grid *in, int64_t columns, int64_t rows)
{
    alignas(64) int64_t gathered[PIECE], converted[PIECE];
    const bool gathers = !tt_is_packed(in, columns, rows), scatters = !tt_is_packed(out, columns, rows);
    const Grid from = gathers ? tt_packed_grid(gathered, in->dtype, columns) : *in;
    const Grid to = scatters ? tt_packed_grid(converted, out->dtype, columns) : *out;
    if (gathers)
        tt_move_grid(&from, in, columns, rows);
    tt_cast_run(to.data, to.dtype, from.data, from.dtype, columns * rows);
    if (scatters)
        tt_move_grid(out, &to, columns, rows);
}

void tt_cpu_convert_grid(const Grid *out, const Grid *in, int64_t columns, int64_t rows)
{
    if (columns == 0 || rows == 0)
        return;
    if (out->dtype == in->dtype) {
        tt_move_grid(out, in, columns, rows);
        return;
    }
    if (tt_is_packed(out, columns, 1) && tt_is_packed(in, columns, 1) && (columns >= LONG_ROW || rows == 1)) {
        for (int64_t row = 0; row < rows; row++)
            tt_cast_run(out->data + row * out->row_step, out->dtype, in->data + row * in->row_step, in->dtype,
                        columns);
        return;
    }
    const int64_t piece_columns = tt_least(columns, PIECE), piece_rows = PIECE / piece_columns;
    for (int64_t row = 0; row < rows; row += piece_rows) {
        for (int64_t column = 0; column < columns; column += piece_columns) {
            const Grid to = tt_shifted_grid(out, column, row), from = tt_shifted_grid(in, column, row);
            convert_piece(&to, &from, tt_least(piece_columns, columns - column),
                          tt_least(piece_rows, rows - row));
        }
    }
}

void tt_cpu_convert(char *out, DType out_dtype, int64_t out_stride, const char *in, DType in_dtype,
                    int64_t in_stride, int64_t count)
{
    tt_cpu_convert_grid(&(Grid){out, out_dtype, out_stride, 0}, &(Grid){(char *)in, in_dtype, in_stride, 0},
                        count, 1);
}
