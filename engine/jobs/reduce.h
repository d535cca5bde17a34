/* The reduce family: each lane of a tensor becomes one number. C and CUDA both read this header. */
#pragma once

#include "engine/backend.h"
#include "engine/jobs/loop.h"

/* Contiguous memory seen as [outer][length][inner]. A lane runs along `length`. No size is 0. */
typedef struct {
    int64_t outer, length, inner;
} Lanes;

/* What is made of each element before the lane is folded. */
typedef enum {
    TERM_VALUE,
    TERM_NONZERO,
    TERM_MAGNITUDE,
    TERM_SQUARE,
    TERM_NAN_AS_ZERO,
    TERM_SQUARED_DEVIATION, /* From the lane's centre. */
} Term;

typedef enum { FOLD_SUM, FOLD_PRODUCT, FOLD_MAX, FOLD_MIN } Fold;

struct ReduceJob {
    Lanes lanes;
    Term term;
    Fold fold;
    DType input_dtype, output_dtype;
    /* What elements are cast to first: float32, float64 or int64; or uint8, for the extremes of bytes. */
    DType compute_dtype;
    const void *input;
    const void *centres; /* [outer][inner] of compute_dtype, for TERM_SQUARED_DEVIATION. */
    void *output;        /* [outer][inner] */
    /* NULL, or [outer][inner]: where each lane's extreme first stands. Only with TERM_VALUE. */
    int64_t *positions;
    /* A floating fold is then divided by `divisor`, and its square root is taken if `takes_root`. */
    double divisor;
    bool takes_root;
};

/* The formulas are macros so that they serve every compute type. NaN wins both extremes. */
#define TT_TERM(term, x, centre)                              \
    ((term) == TERM_VALUE         ? (x)                       \
     : (term) == TERM_NONZERO     ? (x) != 0                  \
     : (term) == TERM_MAGNITUDE   ? ((x) > 0 ? (x) : 0 - (x)) \
     : (term) == TERM_SQUARE      ? (x) * (x)                 \
     : (term) == TERM_NAN_AS_ZERO ? ((x) != (x) ? 0 : (x))    \
                                  : ((x) - (centre)) * ((x) - (centre)))

#define TT_FOLD(fold, a, b)                                              \
    ((fold) == FOLD_SUM       ? (a) + (b)                                \
     : (fold) == FOLD_PRODUCT ? (a) * (b)                                \
     : (fold) == FOLD_MAX     ? (((b) > (a)) | ((b) != (b)) ? (b) : (a)) \
                              : (((b) < (a)) | ((b) != (b)) ? (b) : (a)))

/* Whether x is the extreme that its lane folded to. */
#define TT_IS_EXTREME(x, extreme) (((x) == (extreme)) | ((x) != (x)))
