/* The loops of product.c for one dtype. It defines T, TYPED and MULTIPLY_ADD, and includes this. */

#define LANES (VECTOR_BYTES / (int)sizeof(T))

INLINED T TYPED(element)(Matrix matrix, int64_t row, int64_t column)
{
    return ((const T *)matrix.data)[row * matrix.row_stride + column * matrix.column_stride];
}

INLINED void TYPED(multiply_plainly)(const ProductJob *job, const Tile *tile, int64_t depth)
{
    for (int64_t i = 0; i < tile->rows; i++) {
        T *out = (T *)tile->output + i * job->columns;
        for (int64_t j = 0; j < tile->columns; j++) {
            T sum = 0;
            for (int64_t k = 0; k < depth; k++)
                sum = MULTIPLY_ADD(TYPED(element)(tile->left, i, k), TYPED(element)(tile->right, k, j), sum);
            out[j] = job->accumulates ? out[j] + sum : sum;
        }
    }
}

/* A constant depth lets the compiler unroll it, which counts in a long batch of points or rotations. */
TT_VECTORISED static void TYPED(multiply_tiny)(const Plan *plan, int64_t begin, int64_t end)
{
    const ProductJob job = *plan->job;
    for (int64_t task = begin; task < end; task++) {
        const Tile tile = tile_at(plan, task, sizeof(T));
        if (tile.depth == 2)
            TYPED(multiply_plainly)(&job, &tile, 2);
        else if (tile.depth == 3)
            TYPED(multiply_plainly)(&job, &tile, 3);
        else if (tile.depth == 4)
            TYPED(multiply_plainly)(&job, &tile, 4);
        else
            TYPED(multiply_plainly)(&job, &tile, tile.depth);
    }
}

/* Copies `depth` rows of the right operand, from row `from` on, each padded with zeros to whole vectors. */
INLINED void TYPED(pack_panel)(T *restrict panel, const Tile *tile, DType dtype, int64_t from, int64_t depth,
                               int vectors)
{
    const int width = vectors * LANES, columns = tile->columns;
    const T *right = (const T *)tile->right.data + from * tile->right.row_stride;
    if (tile->right.column_stride == 1) {
        for (int64_t k = 0; k < depth; k++, right += tile->right.row_stride, panel += width) {
            memcpy(panel, right, (vectors - 1) * VECTOR_BYTES);
#pragma omp simd
            for (int j = width - LANES; j < width; j++)
                panel[j] = j < columns ? right[j] : 0;
        }
        return;
    }
    for (int64_t k = 0; k < depth && columns < width; k++)
        memset(panel + (k + 1) * width - LANES, 0, VECTOR_BYTES);
    const Grid packed = tt_packed_grid(panel, dtype, width);
    tt_move_grid(&packed, &(Grid){(char *)right, dtype, tile->right.column_stride * sizeof(T), sizeof(T)},
                 columns, depth);
}

INLINED void TYPED(store_sums)(T *restrict out, const T *restrict sums, int count, bool adds)
{
#pragma omp simd
    for (int j = 0; j < LANES; j++)
        if (j < count)
            out[j] = adds ? out[j] + sums[j] : sums[j];
}

/* Multiplies HEIGHT rows of the tile, from `row` on, by the panel. Past the last row, it repeats that one. */
INLINED void TYPED(multiply_rows)(const ProductJob *job, const Tile *tile, const T *panel, int64_t row,
                                  int64_t from, int64_t depth, int vectors)
{
    const int64_t step = tile->left.column_stride, stride = job->columns;
    const int height = least(HEIGHT, tile->rows - row), last_count = tile->columns - (vectors - 1) * LANES;
    T *out = (T *)tile->output + row * stride;
    const T *lefts[HEIGHT];
    T sums[HEIGHT][MOST_VECTORS][LANES];
#pragma GCC unroll 6
    for (int i = 0; i < HEIGHT; i++) {
        lefts[i] =
            (const T *)tile->left.data + (row + least(i, height - 1)) * tile->left.row_stride + from * step;
#pragma GCC unroll 4
        for (int v = 0; v < vectors; v++) {
            __builtin_prefetch(out + i * stride + v * LANES, 1);
#pragma omp simd
            for (int j = 0; j < LANES; j++)
                sums[i][v][j] = 0;
        }
    }
    int64_t k = 0;
    do {
#pragma GCC unroll 6
        for (int i = 0; i < HEIGHT; i++) {
            const T left = lefts[i][k * step];
#pragma GCC unroll 4
            for (int v = 0; v < vectors; v++) {
#pragma omp simd
                for (int j = 0; j < LANES; j++)
                    sums[i][v][j] = MULTIPLY_ADD(left, panel[(k * vectors + v) * LANES + j], sums[i][v][j]);
            }
        }
    } while (++k < depth);
    const bool adds = job->accumulates || from > 0;
    for (int i = 0; i < height; i++) {
#pragma GCC unroll 4
        for (int v = 0; v < vectors; v++)
            TYPED(store_sums)
            (out + i * stride + v * LANES, sums[i][v], v < vectors - 1 ? LANES : last_count, adds);
    }
}

INLINED void TYPED(multiply_by_panels)(const ProductJob *job, const Tile *tile, T *panel, int vectors)
{
    const int64_t step = tile->depth <= PANEL_DEPTH
                             ? PANEL_DEPTH
                             : pieces_of(tile->depth, pieces_of(tile->depth, PANEL_DEPTH));
    for (int64_t from = 0; from < tile->depth; from += step) {
        const int64_t depth = least(step, tile->depth - from);
        TYPED(pack_panel)(panel, tile, job->dtype, from, depth, vectors);
        for (int64_t row = 0; row < tile->rows; row += HEIGHT)
            TYPED(multiply_rows)(job, tile, panel, row, from, depth, vectors);
    }
}

TT_VECTORISED static void TYPED(multiply_tile)(const ProductJob *job, const Tile *tile)
{
    _Alignas(VECTOR_BYTES) T panel[PANEL_DEPTH * MOST_VECTORS * LANES];
    if (tile->columns <= LANES)
        TYPED(multiply_by_panels)(job, tile, panel, 1);
    else if (tile->columns <= 2 * LANES)
        TYPED(multiply_by_panels)(job, tile, panel, 2);
    else if (tile->columns <= 3 * LANES)
        TYPED(multiply_by_panels)(job, tile, panel, 3);
    else
        TYPED(multiply_by_panels)(job, tile, panel, 4);
}

static Status TYPED(multiply)(const void *context, int64_t begin, int64_t end)
{
    const Plan *plan = context;
    const ProductJob *job = plan->job;
    if (job->rows * job->depth * job->columns <= TINY || job->rows * job->columns <= 2) {
        TYPED(multiply_tiny)(plan, begin, end);
        return TT_OK;
    }
    for (int64_t task = begin; task < end; task++) {
        const Tile tile = tile_at(plan, task, sizeof(T));
        TYPED(multiply_tile)(job, &tile);
    }
    return TT_OK;
}

static void TYPED(add_slices)(const ProductJob *job, const void *slices, int64_t count)
{
    const int64_t size = job->rows * job->columns;
    T *out = job->output;
    for (int64_t i = 0; i < size; i++) {
        T total = 0;
        for (int64_t slice = 0; slice < count; slice++)
            total += ((const T *)slices)[slice * size + i];
        out[i] = job->accumulates ? out[i] + total : total;
    }
}

#ifdef HAS_BLAS

/* The tile's output = matrix @ vector, for `rows` rows. */
static void TYPED(call_gemv)(const Plan *plan, const Tile *tile, Matrix matrix, int64_t leading,
                             bool transposed, const void *vector, int64_t step)
{
    const int64_t rows = tile->rows * tile->columns;
    /* gemv scales what the output holds, and 0 times a stray NaN is not 0. */
    if (!plan->job->accumulates)
        memset(tile->output, 0, rows * sizeof(T));
    const __auto_type gemv = plan->blas->TYPED(gemv);
    gemv(transposed ? CblasColMajor : CblasRowMajor, CblasNoTrans, rows, tile->depth, 1, matrix.data, leading,
         vector, step, 1, tile->output, 1);
}

static void TYPED(call_blas_on)(const Plan *plan, const Tile *tile)
{
    const ProductJob *job = plan->job;
    const Matrices *left = &job->left, *right = &job->right;
    const Matrix a = tile->left, b = tile->right;
    T *out = tile->output;
    if (job->rows == 1 && job->columns == 1) {
        const T sum = plan->blas->TYPED(dot)(tile->depth, a.data, a.column_stride, b.data, b.row_stride);
        *out = job->accumulates ? *out + sum : sum;
    } else if (job->columns == 1) {
        TYPED(call_gemv)(plan, tile, a, left->leading, left->transposed, b.data, b.row_stride);
    } else if (job->rows == 1) {
        TYPED(call_gemv)(plan, tile, b, right->leading, !right->transposed, a.data, a.column_stride);
    } else {
        const __auto_type gemm = plan->blas->TYPED(gemm);
        gemm(CblasRowMajor, left->transposed ? CblasTrans : CblasNoTrans,
             right->transposed ? CblasTrans : CblasNoTrans, tile->rows, tile->columns, tile->depth, 1, a.data,
             left->leading, b.data, right->leading, job->accumulates, out, job->columns);
    }
}

static Status TYPED(call_blas)(const void *context, int64_t begin, int64_t end)
{
    for (int64_t task = begin; task < end; task++) {
        const Tile tile = tile_at(context, task, sizeof(T));
        if (tile.rows > 0 && tile.columns > 0)
            TYPED(call_blas_on)(context, &tile);
    }
    return TT_OK;
}

static const Kernels TYPED(kernels) = {TYPED(multiply), TYPED(call_blas), TYPED(add_slices)};
#else
static const Kernels TYPED(kernels) = {TYPED(multiply), NULL, TYPED(add_slices)};
#endif

#undef LANES
#undef T
#undef TYPED
#undef MULTIPLY_ADD
