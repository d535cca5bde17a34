/* The loops of product.c for one dtype. It defines T, TYPED and MULTIPLY_ADD, and includes this. */

INLINED T TYPED(element)(Matrix matrix, int64_t row, int64_t column)
{
    return ((const T *)matrix.data)[row * matrix.row_stride + column * matrix.column_stride];
}

INLINED void TYPED(multiply_plainly)(const ProductJob *job, const Tile *tile)
{
    for (int64_t i = 0; i < tile->rows; i++) {
        T *out = (T *)tile->output + i * job->columns;
        for (int64_t j = 0; j < tile->columns; j++) {
            T sum = 0;
            for (int64_t k = 0; k < job->depth; k++)
                sum = MULTIPLY_ADD(TYPED(element)(tile->left, i, k), TYPED(element)(tile->right, k, j), sum);
            out[j] = job->accumulates ? out[j] + sum : sum;
        }
    }
}

enum { TYPED(WIDTH) = 64 / sizeof(T) };

/* Multiplies the tile's rows, from column `from` on, by a panel of the right operand, a few rows at a time so
 * that their sums stay in registers. Writes `width` columns at `out`. */
INLINED void TYPED(multiply_panel)(const ProductJob *job, const Tile *tile, const T *panel, int64_t from,
                                   int64_t depth, T *out, int64_t width)
{
    enum { HEIGHT = 6, WIDTH = TYPED(WIDTH) };
    const int64_t step = tile->left.column_stride;
    for (int64_t row = 0; row < tile->rows; row += HEIGHT) {
        const T *lefts[HEIGHT];
        for (int i = 0; i < HEIGHT; i++)
            lefts[i] = (const T *)tile->left.data + least(row + i, tile->rows - 1) * tile->left.row_stride +
                       from * step;
        T sums[HEIGHT][WIDTH] = {0};
        for (int64_t k = 0; k < depth; k++) {
#pragma GCC unroll 6
            for (int i = 0; i < HEIGHT; i++) {
                const T left = lefts[i][k * step];
#pragma omp simd
                for (int j = 0; j < WIDTH; j++)
                    sums[i][j] = MULTIPLY_ADD(left, panel[k * WIDTH + j], sums[i][j]);
            }
        }
        const bool adds = job->accumulates || from > 0;
        for (int i = 0; i < least(HEIGHT, tile->rows - row); i++) {
            T *line = out + (row + i) * job->columns;
#pragma omp simd
            for (int j = 0; j < WIDTH; j++)
                if (j < (int)width)
                    line[j] = adds ? line[j] + sums[i][j] : sums[i][j];
        }
    }
}

INLINED void TYPED(multiply_by_panels)(const ProductJob *job, const Tile *tile)
{
    enum { WIDTH = TYPED(WIDTH) };
    _Alignas(64) T panel[PANEL_DEPTH * WIDTH];
    for (int64_t from = 0; from < job->depth; from += PANEL_DEPTH) {
        const int64_t depth = least(PANEL_DEPTH, job->depth - from);
        for (int64_t column = 0; column < tile->columns; column += WIDTH) {
            const int64_t width = least(WIDTH, tile->columns - column);
            for (int64_t k = 0; k < depth; k++) {
                T *line = panel + k * WIDTH;
                if (width == WIDTH && tile->right.column_stride == 1) {
                    __builtin_memcpy(
                        line, (const T *)tile->right.data + (from + k) * tile->right.row_stride + column, 64);
                    continue;
                }
                __builtin_memset(line, 0, 64);
                for (int64_t j = 0; j < width; j++)
                    line[j] = TYPED(element)(tile->right, from + k, column + j);
            }
            TYPED(multiply_panel)(job, tile, panel, from, depth, (T *)tile->output + column, width);
        }
    }
}

TT_VECTORISED static Status TYPED(multiply)(const void *context, int64_t begin, int64_t end)
{
    const Plan *plan = context;
    const ProductJob *job = plan->job;
    const bool plainly = job->rows * job->depth * job->columns <= TINY || job->rows == 1 || job->columns == 1;
    for (int64_t task = begin; task < end; task++) {
        const Tile tile = tile_at(plan, task, sizeof(T));
        if (plainly)
            TYPED(multiply_plainly)(job, &tile);
        else
            TYPED(multiply_by_panels)(job, &tile);
    }
    return TT_OK;
}

#ifdef HAS_BLAS

/* out = matrix @ vector, for `rows` rows. */
static void TYPED(call_gemv)(const Plan *plan, Matrix matrix, int64_t leading, bool transposed, int64_t rows,
                             const void *vector, int64_t step, T *out)
{
    plan->blas->TYPED(gemv)(transposed ? CblasColMajor : CblasRowMajor, CblasNoTrans, rows, plan->job->depth,
                            1, matrix.data, leading, vector, step, plan->job->accumulates, out, 1);
}

static Status TYPED(call_blas)(const void *context, int64_t begin, int64_t end)
{
    const Plan *plan = context;
    const ProductJob *job = plan->job;
    const Matrices *left = &job->left, *right = &job->right;
    for (int64_t task = begin; task < end; task++) {
        const Tile tile = tile_at(plan, task, sizeof(T));
        if (tile.rows == 0 || tile.columns == 0)
            continue;
        /* gemv scales what the output holds, and 0 times a stray NaN is not 0. */
        if (!job->accumulates && (job->rows == 1 || job->columns == 1))
            __builtin_memset(tile.output, 0, tile.rows * tile.columns * sizeof(T));
        if (job->columns == 1)
            TYPED(call_gemv)
        (plan, tile.left, left->leading, left->transposed, tile.rows, tile.right.data, tile.right.row_stride,
         tile.output);
        else if (job->rows == 1)
            TYPED(call_gemv)(plan, tile.right, right->leading, !right->transposed, tile.columns,
                             tile.left.data, tile.left.column_stride, tile.output);
        else plan->blas->TYPED(gemm)(CblasRowMajor, left->transposed ? CblasTrans : CblasNoTrans,
                                     right->transposed ? CblasTrans : CblasNoTrans, tile.rows, tile.columns,
                                     job->depth, 1, tile.left.data, left->leading, tile.right.data,
                                     right->leading, job->accumulates, tile.output, job->columns);
    }
    return TT_OK;
}

typedef struct {
    const Plan *plan;
    int64_t piece_length;
    T *sums;
} TYPED(Dot);

static Status TYPED(dot_pieces)(const void *context, int64_t begin, int64_t end)
{
    const TYPED(Dot) *dot = context;
    const ProductJob *job = dot->plan->job;
    for (int64_t piece = begin; piece < end; piece++) {
        const int64_t from = piece * dot->piece_length;
        const Matrix left = matrix_at(&job->left, sizeof(T), 0, 0, from);
        const Matrix right = matrix_at(&job->right, sizeof(T), 0, from, 0);
        dot->sums[piece] = dot->plan->blas->TYPED(dot)(least(dot->piece_length, job->depth - from), left.data,
                                                       left.column_stride, right.data, right.row_stride);
    }
    return TT_OK;
}

/* A product with one result can only be cut along its depth. */
static Status TYPED(long_dot)(const Plan *plan)
{
    const ProductJob *job = plan->job;
    T sums[DOT_PIECES], *out = job->output;
    const TYPED(Dot) dot = {plan, pieces_of(job->depth, DOT_PIECES * 1024) * 1024, sums};
    const int64_t pieces = pieces_of(job->depth, dot.piece_length);
    share_out(pieces, 2 * job->depth, TYPED(dot_pieces), &dot);
    double total = job->accumulates ? *out : 0;
    for (int64_t piece = 0; piece < pieces; piece++)
        total += sums[piece];
    *out = total;
    return TT_OK;
}

#endif

#undef T
#undef TYPED
#undef MULTIPLY_ADD
