#include "engine/linalg/routines.h"

#include <dlfcn.h>

#include "engine/cpu/blas.h"
#include "runtime/error.h"
#include "runtime/text.h"

static void *find(DType dtype, const char *name)
{
    const Blas *blas = tt_blas_load();
    void *function =
        blas ? dlsym(blas->library, tt_format("%c%s_", dtype == TT_FLOAT32 ? 's' : 'd', name)) : NULL;
    if (!function)
        tt_unsupported("decomposing a matrix where OpenBLAS is not installed");
    return function;
}

#define FIND(name) .name = find(dtype, #name)

const Lapack *tt_lapack(DType dtype)
{
    static Lapack found[2];
    Lapack *lapack = &found[dtype == TT_FLOAT32];
    if (!lapack->gesdd)
        *lapack = (Lapack){FIND(gesdd), FIND(gesvd), FIND(gebrd), FIND(orgbr), FIND(bdsqr),
                           FIND(geqrf), FIND(orgqr), FIND(larft), FIND(larfb), FIND(syevd),
                           FIND(geev),  FIND(potrf), FIND(ormqr), FIND(gelsy), FIND(trsm)};
    return lapack;
}
