/* The routines of OpenBLAS's LAPACK, for one dtype. */
#pragma once

#include <stddef.h>

#include "engine/dtype.h"

/* Fortran takes everything by address, and the length of each string at the end. A void pointer is to
 * floats or to doubles. */
typedef void Gesdd(const char *job, const int *rows, const int *columns, void *a, const int *a_leading,
                   void *s, void *u, const int *u_leading, void *vh, const int *vh_leading, void *work,
                   const int *work_size, int *integer_work, int *info, size_t);
typedef void Gesvd(const char *u_job, const char *vh_job, const int *rows, const int *columns, void *a,
                   const int *a_leading, void *s, void *u, const int *u_leading, void *vh,
                   const int *vh_leading, void *work, const int *work_size, int *info, size_t, size_t);
typedef void Gebrd(const int *rows, const int *columns, void *a, const int *leading, void *diagonal,
                   void *beside, void *q_scales, void *p_scales, void *work, const int *work_size, int *info);
typedef void Orgbr(const char *which, const int *rows, const int *columns, const int *reflector_count,
                   void *a, const int *leading, const void *scales, void *work, const int *work_size,
                   int *info, size_t);
typedef void Bdsqr(const char *triangle, const int *order, const int *vh_columns, const int *u_rows,
                   const int *c_columns, void *diagonal, void *beside, void *vh, const int *vh_leading,
                   void *u, const int *u_leading, void *c, const int *c_leading, void *work, int *info,
                   size_t);
typedef void Geqrf(const int *rows, const int *columns, void *a, const int *leading, void *scales, void *work,
                   const int *work_size, int *info);
typedef void Orgqr(const int *rows, const int *columns, const int *reflector_count, void *a,
                   const int *leading, const void *scales, void *work, const int *work_size, int *info);
typedef void Larft(const char *direction, const char *storage, const int *length, const int *reflector_count,
                   const void *vectors, const int *leading, const void *scales, void *triangle,
                   const int *triangle_leading, size_t, size_t);
typedef void Larfb(const char *side, const char *transpose, const char *direction, const char *storage,
                   const int *rows, const int *columns, const int *reflector_count, const void *vectors,
                   const int *leading, const void *triangle, const int *triangle_leading, void *c,
                   const int *c_leading, void *work, const int *work_leading, size_t, size_t, size_t, size_t);
typedef void Syevd(const char *job, const char *triangle, const int *order, void *a, const int *leading,
                   void *values, void *work, const int *work_size, int *integer_work,
                   const int *integer_work_size, int *info, size_t, size_t);
typedef void Geev(const char *left_job, const char *right_job, const int *order, void *a, const int *leading,
                  void *real, void *imag, void *left, const int *left_leading, void *right,
                  const int *right_leading, void *work, const int *work_size, int *info, size_t, size_t);
typedef void Potrf(const char *triangle, const int *order, void *a, const int *leading, int *info, size_t);
typedef void Ormqr(const char *side, const char *transpose, const int *rows, const int *columns,
                   const int *reflector_count, void *a, const int *a_leading, const void *scales, void *c,
                   const int *c_leading, void *work, const int *work_size, int *info, size_t, size_t);
typedef void Gelsy(const int *rows, const int *columns, const int *side_count, void *a, const int *a_leading,
                   void *sides, const int *side_leading, int *pivots, const void *tolerance, int *rank,
                   void *work, const int *work_size, int *info);
typedef void Trsm(const char *side, const char *triangle, const char *transpose, const char *diagonal,
                  const int *rows, const int *columns, const void *factor, const void *a,
                  const int *a_leading, void *sides, const int *side_leading, size_t, size_t, size_t, size_t);

typedef struct {
    Gesdd *gesdd;
    Gesvd *gesvd;
    Gebrd *gebrd;
    Orgbr *orgbr;
    Bdsqr *bdsqr;
    Geqrf *geqrf;
    Orgqr *orgqr;
    Larft *larft;
    Larfb *larfb;
    Syevd *syevd;
    Geev *geev;
    Potrf *potrf;
    Ormqr *ormqr;
    Gelsy *gelsy;
    Trsm *trsm;
} Lapack;

const Lapack *tt_lapack(DType dtype); /* Raises where it is not installed. */
