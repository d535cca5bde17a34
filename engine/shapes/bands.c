/* Joins large CPU tensors side by side, a band of rows at a time. Whole pieces, one after another, would each
 * fetch the same lines of the result again. */
#include "engine/cpu/convert.h"
#include "engine/shapes/internal.h"

enum { MOST_PIECES = 8, BAND_BYTES = 16 << 10, FEWEST_BANDS = 16 };

typedef struct {
    Grid result, pieces[MOST_PIECES];
    int64_t widths[MOST_PIECES], rows, band_rows;
    int count;
} Bands;

/* The one step, in bytes, that walks the dimensions from `first` up to `end`. False if there is none. */
static bool find_step(const Tensor *t, int first, int end, int64_t *step)
{
    int64_t stride = 1, walked = 1;
    for (int dim = end - 1; dim >= first; walked *= t->sizes[dim--]) {
        if (walked == 1)
            stride = t->strides[dim];
        else if (t->sizes[dim] > 1 && t->strides[dim] != stride * walked)
            return false;
    }
    *step = (walked == 1 ? 1 : stride) * tt_width(t->dtype);
    return true;
}

/* Single columns are first laid one after another, so that they can be interleaved by shuffles. */
static void interleave_columns(const Bands *bands, int64_t row, int64_t rows)
{
    _Alignas(64) char buffer[BAND_BYTES];
    const Grid packed = tt_packed_grid(buffer, bands->result.dtype, rows), planes = tt_turned_grid(&packed);
    for (int i = 0; i < bands->count; i++) {
        const Grid plane = tt_shifted_grid(&planes, i, 0), from = tt_shifted_grid(&bands->pieces[i], 0, row);
        tt_cpu_convert(plane.data, plane.dtype, plane.row_step, from.data, from.dtype, from.row_step, rows);
    }
    const Grid to = tt_shifted_grid(&bands->result, 0, row);
    tt_move_grid(&to, &planes, bands->count, rows);
}

static Status fill_bands(const void *context, int64_t begin, int64_t end)
{
    const Bands *bands = context;
    for (int64_t band = begin; band < end; band++) {
        const int64_t row = band * bands->band_rows, rows = tt_least(bands->band_rows, bands->rows - row);
        if (bands->result.row_step == bands->count * bands->result.column_step) {
            interleave_columns(bands, row, rows);
            continue;
        }
        for (int64_t i = 0, column = 0; i < bands->count; column += bands->widths[i++]) {
            const Grid to = tt_shifted_grid(&bands->result, column, row),
                       from = tt_shifted_grid(&bands->pieces[i], 0, row);
            tt_cpu_convert_grid(&to, &from, bands->widths[i], rows);
        }
    }
    return TT_OK;
}

bool tt_join_by_bands(Tensor *result, Tensor *const *pieces, int count, int axis)
{
    const int64_t bytes = result->numel * tt_width(result->dtype);
    if (bytes < FEWEST_BANDS * BAND_BYTES || count > MOST_PIECES || result->device != TT_CPU ||
        !tt_is_contiguous(result))
        return false;
    Bands bands = {.rows = 1};
    for (int dim = 0; dim < axis; dim++)
        bands.rows *= result->sizes[dim];
    bands.band_rows = BAND_BYTES / (bytes / bands.rows);
    if (bands.band_rows == 0)
        return false;
    bands.result = tt_packed_grid(tt_data(result), result->dtype, result->numel / bands.rows);
    for (int i = 0; i < count; i++) {
        const Tensor *piece = pieces[i];
        if (piece->numel == 0)
            continue;
        Grid *grid = &bands.pieces[bands.count];
        *grid = (Grid){tt_data(piece), piece->dtype};
        bands.widths[bands.count++] = piece->numel / bands.rows;
        if (!find_step(piece, 0, axis, &grid->row_step) ||
            !find_step(piece, axis, piece->ndim, &grid->column_step) ||
            (grid->row_step == tt_width(piece->dtype) && grid->column_step > grid->row_step))
            return false; /* A transposed piece is better copied in tiles. */
    }
    tt_charge_elements(result->numel);
    tt_parallel_for((bands.rows - 1) / bands.band_rows + 1, FEWEST_BANDS / 2, fill_bands, &bands);
    return true;
}
