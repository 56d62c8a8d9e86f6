/*
 * Losses with an embedding: Δ(z, y) = ⟨ψ(z), φ(y)⟩ for an output z and an answer y. To decode scores g is to
 * find the z that minimises ⟨ψ(z), g⟩. Everything here works on one row; see docs/theory/embeddings.md.
 */
#ifndef PACILE_CORE_LOSS_LOSS_H
#define PACILE_CORE_LOSS_LOSS_H

#include "core/matrix.h"

/* Below this size, no decoder's sums overflow. */
#define PC_MAX_SCORE 1e200

typedef struct pc_loss_kind pc_loss_kind;

typedef struct {
  const pc_loss_kind *kind;
  size_t size;     /* the number of labels, classes, levels or items */
  pc_matrix table; /* dense parameters, which each kind describes */
  /* The kind's plan fills in the rest. */
  size_t width;          /* the columns of an answer or an output */
  size_t dimension;      /* of the embedding */
  size_t cells;          /* the most cells that embed writes */
  size_t reals, indices; /* the memory that pc_loss_work needs */
} pc_loss;

typedef struct {
  double *reals;
  uint32_t *indices;
} pc_loss_work;

/* The cells of φ(y) that may differ from zero. */
typedef struct {
  size_t count;
  double *values;
  uint32_t *column;
} pc_cells;

/* What is wrong with a row, or NULL, and where. A column past the end means the row as a whole. */
typedef struct {
  const char *rule;
  size_t column;
} pc_flaw;

typedef pc_flaw pc_row_check(const pc_loss *loss, const double *row, pc_loss_work work);

/* Answers and outputs must have passed their checks, and scores must be within PC_MAX_SCORE. */
struct pc_loss_kind {
  const char *name;
  /* Returns false if the size and the table don't suit this kind. */
  bool (*plan)(pc_loss *loss);
  pc_row_check *check_answer, *check_output;
  void (*embed)(const pc_loss *loss, const double *y, pc_cells *phi, pc_loss_work work);
  /* psi starts as zeros. Returns false for an output that the decoder never gives. NULL if ψ
   * has no finite form. */
  bool (*embed_output)(const pc_loss *loss, const double *z, double *psi);
  void (*decode)(const pc_loss *loss, const double *g, double *z, pc_loss_work work);
  double (*value)(const pc_loss *loss, const double *z, const double *y, pc_loss_work work);
  /* Adds each label's estimated probability to zeros. NULL unless the outputs are label sets. */
  void (*marginals)(const pc_loss *loss, const double *g, double *out);
};

extern const pc_loss_kind pc_loss_hamming, pc_loss_weighted_hamming, pc_loss_hierarchy, pc_loss_all_sets,
    pc_loss_listed_sets, pc_loss_multiclass, pc_loss_ordinal, pc_loss_f1, pc_loss_top_k, pc_loss_ndcg,
    pc_loss_permutation, pc_loss_absolute;

/* The kind of this name, or NULL. */
const pc_loss_kind *pc_loss_find(const char *name);

/* Maps an estimated probability into [0, 1]. Unlike clipping it keeps the order, which rankings need. */
double pc_squash(double probability);

/* For the kinds */

pc_row_check pc_check_label_set, pc_check_ranking;

static inline void pc_emit(pc_cells *cells, size_t column, double value) {
  cells->column[cells->count] = (uint32_t)column;
  cells->values[cells->count++] = value;
}

static inline bool pc_is_whole(double value, size_t low, size_t high) {
  return value >= (double)(int64_t)low && value <= (double)(int64_t)high && value == (double)(int64_t)value;
}

static inline bool pc_has_table(const pc_loss *loss, size_t rows, size_t columns) {
  return loss->table.rows == rows && loss->table.columns == columns;
}

#endif
