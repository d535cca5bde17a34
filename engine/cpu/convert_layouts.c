/* Moves elements of one size between any two layouts. */
#include <stdalign.h>
#include <string.h>

#include "engine/cpu/lanes.h"

enum {
    LINE = 32,     /* Bytes. The compiler moves a vector that is wider than the processor's through memory. */
    SHORT_ROW = 8, /* Shorter rows are not worth a vector loop each. */
    LONG_FILL = 4096, /* From here memset, which need not read what it overwrites, is faster. */
    LONG_MOVE = 2048,
    FEWEST_LINED_BYTES = 4096,
    FEWEST_SHUFFLED = 64, /* Elements. */
    COLLIDING_STEP = 1024,
    BUFFER_BYTES = 16384,
};

typedef void (*Filler)(void *out, const void *element, int64_t count);
typedef void (*Mover)(const Grid *out, const Grid *in, int64_t columns, int64_t rows);

#define MOVERS(bits)                                                                                      \
    TT_VECTORISED static void fill_##bits(void *out, const void *element, int64_t count)                  \
    {                                                                                                     \
        const uint##bits##_t value = *(const uint##bits##_t *)element;                                    \
        if (value == 0 && count >= LONG_FILL)                                                             \
            memset(out, 0, count * sizeof value);                                                         \
        else                                                                                              \
            for (int64_t i = 0; i < count; i++)                                                           \
                ((uint##bits##_t *)out)[i] = value;                                                       \
    }                                                                                                     \
    TT_VECTORISED static void move_##bits(const Grid *out, const Grid *in, int64_t columns, int64_t rows) \
    {                                                                                                     \
        typedef uint##bits##_t Element;                                                                   \
        typedef Element Line __attribute__((vector_size(16)));                                            \
        const int64_t out_step = out->column_step / (bits / 8), in_step = in->column_step / (bits / 8);   \
        const int64_t size = columns * (bits / 8);                                                        \
        for (int64_t row = 0; row < rows; row++) {                                                        \
            Element *to = (Element *)(out->data + row * out->row_step);                                   \
            const Element *from = (const Element *)(in->data + row * in->row_step);                       \
            if (out_step == 1 && in_step == 0 && size >= 16 && size <= 128)                               \
                tt_move_in_pieces((char *)to, (char *)(Line[]){(Line){0} + *from}, 0, size, 16);          \
            else if (out_step == 1 && in_step == 0)                                                       \
                fill_##bits(to, from, columns);                                                           \
            else if (out_step == 1 && in_step == -1)                                                      \
                for (int64_t i = 0; i < columns; i++)                                                     \
                    to[i] = from[-i];                                                                     \
            else if (out_step == 1 && in_step == 2)                                                       \
                for (int64_t i = 0; i < columns; i++)                                                     \
                    to[i] = from[2 * i];                                                                  \
            else                                                                                          \
                _Pragma("GCC unroll 4") for (int64_t i = 0; i < columns; i++) to[i * out_step] =          \
                    from[i * in_step];                                                                    \
        }                                                                                                 \
    }

MOVERS(8)
MOVERS(16)
MOVERS(32)
MOVERS(64)

static const Filler fillers[] = {[1] = fill_8, [2] = fill_16, [4] = fill_32, [8] = fill_64};
static const Mover movers[] = {[1] = move_8, [2] = move_16, [4] = move_32, [8] = move_64};

/* Transposes a square of 16-byte rows: interleaving its two halves once for each bit of an index does it. */
#define TRANSPOSER(bits, low, high)                                                                      \
    static void transpose_##bits(const Grid *out, const Grid *in, int64_t columns, int64_t rows)         \
    {                                                                                                    \
        enum { SIDE = 128 / bits };                                                                      \
        typedef uint##bits##_t Line __attribute__((vector_size(16), aligned(1)));                        \
        const int64_t in_step = in->column_step, out_step = out->row_step;                               \
        for (int64_t column = 0; column < columns; column += SIDE) {                                     \
            const char *from = in->data + column * in_step;                                              \
            char *to = out->data + column * (bits / 8);                                                  \
            for (int64_t row = 0; row < rows; row += SIDE, from += 16, to += SIDE * out_step) {          \
                Line lines[SIDE], mixed[SIDE];                                                           \
                for (int i = 0; i < SIDE; i++)                                                           \
                    lines[i] = *(const Line *)(from + i * in_step);                                      \
                _Pragma("GCC unroll 4") for (int round = 1; round < SIDE; round *= 2)                    \
                {                                                                                        \
                    for (int i = 0; i < SIDE / 2; i++) {                                                 \
                        mixed[2 * i] = __builtin_shufflevector(lines[i], lines[i + SIDE / 2], LIST low); \
                        mixed[2 * i + 1] =                                                               \
                            __builtin_shufflevector(lines[i], lines[i + SIDE / 2], LIST high);           \
                    }                                                                                    \
                    for (int i = 0; i < SIDE; i++)                                                       \
                        lines[i] = mixed[i];                                                             \
                }                                                                                        \
                for (int i = 0; i < SIDE; i++)                                                           \
                    *(Line *)(to + i * out_step) = lines[i];                                             \
            }                                                                                            \
        }                                                                                                \
    }

#define LIST(...) __VA_ARGS__
TRANSPOSER(8, (0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23),
           (8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31))
TRANSPOSER(16, (0, 8, 1, 9, 2, 10, 3, 11), (4, 12, 5, 13, 6, 14, 7, 15))
TRANSPOSER(32, (0, 4, 1, 5), (2, 6, 3, 7))
TRANSPOSER(64, (0, 2), (1, 3))

static const Mover transposers[] = {
    [1] = transpose_8, [2] = transpose_16, [4] = transpose_32, [8] = transpose_64};

/* Whether a row of adjacent elements is best written as a whole. */
static bool is_whole_row(int64_t columns, int64_t width)
{
    return columns >= SHORT_ROW || (columns > 2 && columns * width >= 16);
}

/* Goes along whichever way is long enough. */
static void move_one_by_one(const Grid *out, const Grid *in, int64_t columns, int64_t rows)
{
    const int64_t width = tt_width(out->dtype);
    const Mover move = movers[width];
    if (columns == 0 || rows == 0)
        return;
    const bool fills_rows = out->column_step == width && in->column_step == 0 && is_whole_row(columns, width);
    if (columns >= SHORT_ROW || columns >= rows || fills_rows) {
        move(out, in, columns, rows);
        return;
    }
    const Grid out_turned = tt_turned_grid(out), in_turned = tt_turned_grid(in);
    move(&out_turned, &in_turned, rows, columns);
}

static void transpose(const Grid *out, const Grid *in, int64_t columns, int64_t rows)
{
    const int64_t width = tt_width(out->dtype), side = 16 / width;
    const int64_t whole_columns = columns & -side, whole_rows = rows & -side;
    transposers[width](out, in, whole_columns, whole_rows);
    const Grid out_right = tt_shifted_grid(out, whole_columns, 0),
               in_right = tt_shifted_grid(in, whole_columns, 0);
    move_one_by_one(&out_right, &in_right, columns - whole_columns, whole_rows);
    const Grid out_below = tt_shifted_grid(out, 0, whole_rows), in_below = tt_shifted_grid(in, 0, whole_rows);
    move_one_by_one(&out_below, &in_below, columns, rows - whole_rows);
}

/* Rows that lie a large power of two apart evict each other from the cache, so each is written in one go. */
static void transpose_through_buffer(const Grid *out, const Grid *in, int64_t columns, int64_t rows)
{
    alignas(64) char buffer[BUFFER_BYTES];
    const Grid packed = tt_packed_grid(buffer, out->dtype, columns);
    tt_move_grid(&packed, in, columns, rows);
    tt_move_grid(out, &packed, columns, rows);
}

/* memmove is slow to start on each of many rows, most of all where they are not aligned. */
TT_VECTORISED static void move_long_rows(Grid out, Grid in, int64_t size, int64_t rows)
{
    typedef char Line __attribute__((vector_size(LINE), aligned(1)));
    for (; rows > 0; rows--, out.data += out.row_step, in.data += in.row_step) {
        *(Line *)out.data = *(const Line *)in.data;
#pragma GCC unroll 2
        for (int64_t done = LINE - (uintptr_t)out.data % LINE; done < size - LINE; done += LINE)
            *(Line *)(out.data + done) = *(const Line *)(in.data + done);
        *(Line *)(out.data + size - LINE) = *(const Line *)(in.data + size - LINE);
    }
}

static void move_rows(Grid out, Grid in, int64_t columns, int64_t rows)
{
    const int64_t size = columns * out.column_step;
    /* On newer processors memmove writes a long row without reading it first, which counts once the caches
     * are full. */
    const bool suits_memmove = size >= LONG_MOVE && TT_USES_AVX512;
    if (rows > 1 && !suits_memmove && size >= WIDEST_VECTOR && rows * size >= FEWEST_LINED_BYTES) {
        move_long_rows(out, in, size, rows);
        return;
    }
    for (int64_t row = 0; row < rows; row++)
        tt_move_row(out.data + row * out.row_step, in.data + row * in.row_step, size);
}

static bool move_by_shuffles(const Grid *out, const Grid *in, int64_t columns, int64_t rows)
{
    const Grid out_turned = tt_turned_grid(out), in_turned = tt_turned_grid(in);
    return columns * rows >= FEWEST_SHUFFLED &&
           (tt_move_grid_by_avx512(out, in, columns, rows) || tt_move_channels(out, in, columns, rows) ||
            tt_move_channels(&out_turned, &in_turned, rows, columns));
}

void tt_move_grid(const Grid *out, const Grid *in, int64_t columns, int64_t rows)
{
    const int64_t width = tt_width(out->dtype);
    const bool writes_rows = out->column_step == width;
    const bool transposes = writes_rows && in->row_step == width && in->column_step != 0 && rows >= SHORT_ROW;
    const bool has_vector_loop =
        writes_rows && columns * width >= WIDEST_VECTOR &&
        (in->column_step == 0 || in->column_step == -width || in->column_step == 2 * width);
    if (writes_rows && in->column_step == width && (is_whole_row(columns, width) || rows == 1))
        move_rows(*out, *in, columns, rows);
    else if (transposes && out->row_step % COLLIDING_STEP == 0 && !tt_is_packed(out, columns, rows) &&
             columns * rows * width <= BUFFER_BYTES)
        transpose_through_buffer(out, in, columns, rows);
    else if (has_vector_loop || !move_by_shuffles(out, in, columns, rows))
        (transposes ? transpose : move_one_by_one)(out, in, columns, rows);
}

void tt_cpu_fill(char *out, DType dtype, Scalar value, int64_t count)
{
    int64_t element;
    tt_store(&element, dtype, value);
    fillers[tt_width(dtype)](out, &element, count);
}
