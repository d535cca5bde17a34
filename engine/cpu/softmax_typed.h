/* The loops of softmax.c for one dtype. It defines T and TYPED, and includes this. */

/* out = (x - shift) * scale - offset, where each of the three has one number for each lane, or is NULL. */
INLINED void TYPED(rescale)(Lanes lanes, T *out, const T *x, const T *shifts, const T *scales,
                            const T *offsets)
{
    const bool by_rows = lanes.inner == 1;
    const int64_t runs = by_rows ? 1 : lanes.length, width = by_rows ? lanes.length : lanes.inner;
    for (int64_t outer = 0; outer < lanes.outer; outer++) {
        for (int64_t run = 0; run < runs; run++, out += width, x += width) {
#pragma GCC ivdep
            for (int64_t j = 0; j < width; j++) {
                const int64_t lane = by_rows ? outer : outer * width + j;
                out[j] = (x[j] - (shifts ? shifts[lane] : 0)) * (scales ? scales[lane] : 1) -
                         (offsets ? offsets[lane] : 0);
            }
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
INLINED void TYPED(exponentiate)(T *x, int64_t count)
{
    for (; count >= TT_VECTOR_LANES; count -= TT_VECTOR_LANES, x += TT_VECTOR_LANES)
        TYPED(exponentiate_vector)(x);
    T rest[TT_VECTOR_LANES] = {0};
    memcpy(rest, x, count * sizeof(T));
    TYPED(exponentiate_vector)(rest);
    memcpy(x, rest, count * sizeof(T));
}

INLINED Status TYPED(normalise)(const ScanJob *job, Lanes lanes, T *out, const T *x, T *maxima, T *sums)
{
    if (fold_block(FOLD_MAX, job->dtype, lanes, x, maxima) != TT_OK)
        return TT_NO_MEMORY;
    TYPED(rescale)(lanes, out, x, maxima, NULL, NULL);
    TYPED(exponentiate)(out, lanes.outer * lanes.length * lanes.inner);
    if (fold_block(FOLD_SUM, job->dtype, lanes, out, sums) != TT_OK)
        return TT_NO_MEMORY;
    for (int64_t lane = 0; lane < lanes.outer * lanes.inner; lane++)
        sums[lane] = job->kind == SCAN_SOFTMAX ? 1 / sums[lane] : log(sums[lane]);
    if (job->kind == SCAN_SOFTMAX)
        TYPED(rescale)(lanes, out, out, NULL, sums, NULL);
    else
        TYPED(rescale)(lanes, out, x, maxima, NULL, sums);
    return TT_OK;
}

TT_VECTORISED static Status TYPED(normalise_blocks)(const void *context, int64_t begin, int64_t end)
{
    const ScanJob *job = context;
    Lanes lanes = job->lanes;
    const int64_t step = least(lanes_per_block(lanes), lanes.outer), lane_count = step * lanes.inner;
    T room[2 * BLOCK], *maxima = lane_count <= BLOCK ? room : malloc(2 * lane_count * sizeof(T));
    Status status = maxima ? TT_OK : TT_NO_MEMORY;
    for (int64_t block = begin; block < end && status == TT_OK; block++) {
        const int64_t start = block * step * lanes.length * lanes.inner;
        lanes.outer = least(step, job->lanes.outer - block * step);
        status = TYPED(normalise)(job, lanes, (T *)job->output + start, (const T *)job->input + start, maxima,
                                  maxima + lane_count);
    }
    if (maxima != room)
        free(maxima);
    return status;
}

#undef T
#undef TYPED
