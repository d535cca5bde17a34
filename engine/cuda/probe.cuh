/* What the module needs of a toolkit; meson.build tries it first. */
#include <cub/version.cuh>
#include <cublas_v2.h>

#if __CUDACC_VER_MAJOR__ < 12
#error CUDA 12 or later is needed
#endif
