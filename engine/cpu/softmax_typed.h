/* The loops of softmax.c for one dtype. It defines T and TYPED, and includes this. */

/* out = (x - shift) * scale - offset, where each of the three has one number for each lane, or is NULL. */
INLINED void TYPED(rescale)(const Block *block, int64_t begin, int64_t end, const T *x, const T *shifts,
                            const T *scales, const T *offsets)
{
    const bool by_rows = block->lanes.inner == 1;
    const int64_t width = run_width(block->lanes);
    T *out = block->output;
    for (int64_t run = begin; run < end; run++) {
        const int64_t first_lane = by_rows ? run : run / block->lanes.length * width;
#pragma GCC ivdep
        for (int64_t j = 0; j < width; j++) {
            const int64_t lane = by_rows ? first_lane : first_lane + j, at = run * width + j;
            out[at] = (x[at] - (shifts ? shifts[lane] : 0)) * (scales ? scales[lane] : 1) -
                      (offsets ? offsets[lane] : 0);
        }
    }
}

INLINED void TYPED(exponentiate_vector)(T *x)
{
#pragma omp simd
    for (int i = 0; i < TT_VECTOR_LANES; i++)
        x[i] = exp(x[i]);
}

/* The last few are padded, since the scalar function rounds differently from the vector one. */
INLINED void TYPED(exponentiate)(T *x, int64_t count, const T *input)
{
    const int64_t block_bytes = count * sizeof(T);
    for (; count >= TT_VECTOR_LANES;
         count -= TT_VECTOR_LANES, x += TT_VECTOR_LANES, input += TT_VECTOR_LANES) {
        /* Memory is idle meanwhile, so it fetches what the next block needs. */
        prefetch(input, block_bytes, TT_VECTOR_LANES * sizeof(T));
        prefetch(x, block_bytes, TT_VECTOR_LANES * sizeof(T));
        TYPED(exponentiate_vector)(x);
    }
    T rest[TT_VECTOR_LANES] = {0};
    memcpy(rest, x, count * sizeof(T));
    TYPED(exponentiate_vector)(rest);
    memcpy(x, rest, count * sizeof(T));
}

TT_VECTORISED static Status TYPED(take_exponentials)(const void *context, int64_t begin, int64_t end)
{
    const Block *block = context;
    const int64_t width = run_width(block->lanes), step = pieces_of(BLOCK, width);
    for (int64_t run = begin; run < end; run += step) {
        const int64_t runs = least(step, end - run);
        TYPED(rescale)(block, run, run + runs, block->input, block->maxima, NULL, NULL);
        TYPED(exponentiate)
        ((T *)block->output + run * width, runs * width, (const T *)block->input + run * width);
    }
    return TT_OK;
}

TT_VECTORISED static Status TYPED(finish)(const void *context, int64_t begin, int64_t end)
{
    const Block *block = context;
    if (block->kind == SCAN_SOFTMAX)
        TYPED(rescale)(block, begin, end, block->output, NULL, block->sums, NULL);
    else
        TYPED(rescale)(block, begin, end, block->input, block->maxima, NULL, block->sums);
    return TT_OK;
}

/* A block that is too large for the cache is shared among threads in its turn. */
static Status TYPED(normalise)(const Block *block, DType dtype)
{
    const Lanes lanes = block->lanes;
    const int64_t elements = lanes.outer * lanes.length * lanes.inner, runs = elements / run_width(lanes);
    if (fold_block(FOLD_MAX, dtype, lanes, block->input, block->maxima) != TT_OK)
        return TT_NO_MEMORY;
    share_out(runs, 2 * elements, TYPED(take_exponentials), block);
    if (fold_block(FOLD_SUM, dtype, lanes, block->output, block->sums) != TT_OK)
        return TT_NO_MEMORY;
    T *sums = block->sums;
    for (int64_t lane = 0; lane < lanes.outer * lanes.inner; lane++)
        sums[lane] = block->kind == SCAN_SOFTMAX ? 1 / sums[lane] : log(sums[lane]);
    return share_out(runs, elements, TYPED(finish), block);
}

static Status TYPED(normalise_blocks)(const void *context, int64_t begin, int64_t end)
{
    const ScanJob *job = context;
    Lanes lanes = job->lanes;
    const int64_t step = least(lanes_per_block(lanes), lanes.outer), lane_count = step * lanes.inner;
    T room[2 * BLOCK], *maxima = lane_count <= BLOCK ? room : malloc(2 * lane_count * sizeof(T));
    Status status = maxima ? TT_OK : TT_NO_MEMORY;
    for (int64_t index = begin; index < end && status == TT_OK; index++) {
        const int64_t start = index * step * lanes.length * lanes.inner;
        lanes.outer = least(step, job->lanes.outer - index * step);
        const Block block = {
            lanes,  job->kind,          (const T *)job->input + start, (T *)job->output + start,
            maxima, maxima + lane_count};
        status = TYPED(normalise)(&block, job->dtype);
    }
    if (maxima != room)
        free(maxima);
    return status;
}

#undef T
#undef TYPED
