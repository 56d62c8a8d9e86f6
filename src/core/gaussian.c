#include "core/gaussian.h"

#include <cblas.h>
#include <math.h>

#include "core/solve.h"

static const double SYMMETRY_TOLERANCE = 1e-10;

bool pc_is_symmetric(const pc_matrix *x) {
  size_t n = x->rows;
  const double *cell = x->values;
  for (size_t i = 0; i < n; i++)
    for (size_t j = 0; j < i; j++) {
      double scale = sqrt(fabs(cell[i * n + i])) * sqrt(fabs(cell[j * n + j]));
      if (fabs(cell[i * n + j] - cell[j * n + i]) > SYMMETRY_TOLERANCE * scale)
        return false;
    }
  return true;
}

pc_status pc_gaussian_factor(const pc_matrix *covariance, double *factor) {
  pc_matrix copy = pc_dense(covariance->rows, covariance->columns, factor);
  pc_copy(covariance, &copy);
  return pc_cholesky(&copy);
}

static double factor_cell(const pc_gaussian *q, size_t i, size_t j) {
  if (q->factor)
    return j <= i ? q->factor[i * q->size + j] : 0;
  return i == j ? q->std : 0;
}

/* v = L⁻¹ v, or L⁻ᵀ v. */
static void divide_by_factor(const pc_gaussian *q, enum CBLAS_TRANSPOSE how, double *v) {
  if (q->factor) {
    cblas_dtrsv(CblasRowMajor, CblasLower, how, CblasNonUnit, (int)q->size, q->factor, (int)q->size, v, 1);
    return;
  }
  for (size_t i = 0; i < q->size; i++)
    v[i] /= q->std;
}

static void whiten(const pc_gaussian *q, const double *v, double *out) {
  for (size_t i = 0; i < q->size; i++)
    out[i] = v[i] - q->mean[i];
  divide_by_factor(q, CblasNoTrans, out);
}

static double half_square(const double *v, size_t count) {
  double norm = pc_norm(v, count);
  return 0.5 * norm * norm;
}

void pc_gaussian_sample(const pc_gaussian *q, pc_rng *rng, double *out) {
  int size = (int)q->size;
  pc_rng_normals(rng, out, q->size);
  if (q->factor)
    cblas_dtrmv(CblasRowMajor, CblasLower, CblasNoTrans, CblasNonUnit, size, q->factor, size, out, 1);
  double scale = q->factor ? 1 : q->std;
  for (size_t i = 0; i < q->size; i++)
    out[i] = q->mean[i] + scale * out[i];
}

void pc_gaussian_score(const pc_gaussian *q, const double *v, double *out) {
  whiten(q, v, out);
  divide_by_factor(q, CblasTrans, out);
}

double pc_gaussian_log_density(const pc_gaussian *q, const double *v, double *work) {
  double log_volume = (double)q->size * (0.5 * log(2 * M_PI) + (q->factor ? 0 : log(q->std)));
  for (size_t i = 0; q->factor && i < q->size; i++)
    log_volume += log(factor_cell(q, i, i));
  whiten(q, v, work);
  return -half_square(work, q->size) - log_volume;
}

/* KL(N(0, s²) ‖ N(0, t²)), which stays accurate and non-negative when s is close to t. */
static double scale_kl(double s, double t) {
  double log_ratio = isnormal(s / t) ? log(s / t) : log(s) - log(t);
  return 0.5 * expm1(2 * log_ratio) - log_ratio;
}

/* Proposition 11, as a sum of non-negative terms over the cells of the triangular matrix L_p⁻¹ L_q. */
double pc_gaussian_kl(const pc_gaussian *q, const pc_gaussian *p, double *work) {
  size_t n = q->size;
  whiten(p, q->mean, work);
  double kl = half_square(work, n);
  if (!q->factor && !p->factor)
    return kl + (double)n * scale_kl(q->std, p->std);
  for (size_t j = 0; j < n; j++) {
    for (size_t i = 0; i < n; i++)
      work[i] = factor_cell(q, i, j);
    divide_by_factor(p, CblasNoTrans, work);
    kl += scale_kl(factor_cell(q, j, j), factor_cell(p, j, j)) + half_square(work + j + 1, n - j - 1);
  }
  return kl;
}
