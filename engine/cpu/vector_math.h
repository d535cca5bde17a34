/* Tells the compiler of glibc's vector maths, which glibc itself only declares under -ffast-math.
 * A vector function rounds differently from the scalar one, so a loop that uses these must run over a
 * multiple of TT_VECTOR_LANES elements, or its results would depend on position. */
#pragma once

#include <math.h>

enum { TT_VECTOR_LANES = 16 };

#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__)
#if __GLIBC_PREREQ(2, 35)
#define TT_VECTOR_UNARY(name)                                 \
    __attribute__((simd("notinbranch"))) double name(double); \
    __attribute__((simd("notinbranch"))) float name##f(float);
#define TT_VECTOR_BINARY(name)                                        \
    __attribute__((simd("notinbranch"))) double name(double, double); \
    __attribute__((simd("notinbranch"))) float name##f(float, float);
TT_VECTOR_UNARY(exp)
TT_VECTOR_UNARY(exp2)
TT_VECTOR_UNARY(expm1)
TT_VECTOR_UNARY(log)
TT_VECTOR_UNARY(log2)
TT_VECTOR_UNARY(log10)
TT_VECTOR_UNARY(log1p)
TT_VECTOR_UNARY(sin)
TT_VECTOR_UNARY(cos)
TT_VECTOR_UNARY(tan)
TT_VECTOR_UNARY(asin)
TT_VECTOR_UNARY(acos)
TT_VECTOR_UNARY(atan)
TT_VECTOR_UNARY(sinh)
TT_VECTOR_UNARY(cosh)
TT_VECTOR_UNARY(tanh)
TT_VECTOR_UNARY(asinh)
TT_VECTOR_UNARY(acosh)
TT_VECTOR_UNARY(atanh)
TT_VECTOR_UNARY(erf)
TT_VECTOR_UNARY(erfc)
TT_VECTOR_BINARY(pow)
TT_VECTOR_BINARY(atan2)
TT_VECTOR_BINARY(hypot)
#endif
#endif
