/* The LAPACK routines in use. Debian's OpenBLAS has their Fortran symbols but no LAPACKE. They see a matrix
 * by columns, and each character argument has a hidden length at the end. */
#ifndef PACILE_CORE_LAPACK_H
#define PACILE_CORE_LAPACK_H

#include <stddef.h>

void dgetrf_(const int *rows, const int *columns, double *a, const int *step, int *pivots, int *info);
void dgetrs_(const char *transpose, const int *n, const int *count, const double *a, const int *step,
             const int *pivots, double *b, const int *b_step, int *info, size_t);
void dgecon_(const char *norm, const int *n, const double *a, const int *step, const double *a_norm,
             double *reciprocal, double *work, int *int_work, int *info, size_t);
void dpotrf_(const char *triangle, const int *n, double *a, const int *step, int *info, size_t);
void dsytrd_(const char *triangle, const int *n, double *a, const int *step, double *diagonal, double *beside,
             double *reflectors, double *work, const int *work_size, int *info, size_t);
void dorgtr_(const char *triangle, const int *n, double *a, const int *step, const double *reflectors,
             double *work, const int *work_size, int *info, size_t);
void dlatrd_(const char *triangle, const int *n, const int *panel, double *a, const int *step, double *beside,
             double *reflectors, double *update, const int *update_step, size_t);
void dlarft_(const char *order, const char *storage, const int *n, const int *count, const double *v,
             const int *step, const double *reflectors, double *t, const int *t_step, size_t, size_t);
void dlarfb_(const char *side, const char *transpose, const char *order, const char *storage, const int *rows,
             const int *columns, const int *count, const double *v, const int *v_step, const double *t,
             const int *t_step, double *c, const int *c_step, double *work, const int *work_step, size_t,
             size_t, size_t, size_t);

#endif
