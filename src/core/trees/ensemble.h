/* Trees that predict together: link(offset + scale · Σ leaves), summed in doubles in the order of the trees.
 */
#ifndef PACILE_CORE_TREES_ENSEMBLE_H
#define PACILE_CORE_TREES_ENSEMBLE_H

#include "core/link.h"
#include "core/trees/block.h"

/* Every threshold's set is made once, so that all nodes take the same step. The first set is empty, and the
 * one for a threshold is number 1 + 2 · last_left + missing_right. */
enum { PC_SHARED_WORDS = (1 + 2 * PC_CODES) * PC_SET_WORDS };

/* A row moves to `child`, or to the node after it if its code is in the set. A leaf is its own child. */
typedef struct {
  uint32_t child, set, first_term;
  uint16_t feature, terms;
} pc_node;

typedef struct {
  uint32_t output;
  float value;
} pc_term;

typedef struct {
  uint32_t first_term, terms;
} pc_leaf;

static inline void pc_add_terms(const pc_term *terms, size_t count, double *sums) {
  for (size_t k = 0; k < count; k++)
    sums[terms[k].output] += terms[k].value;
}

typedef struct {
  const pc_binning *binning;
  size_t outputs;
  pc_link link;
  double scale, *offset;
  size_t tree_count, node_count, term_count, word_count, most_leaves;
  bool has_later_terms; /* for any output but the first */
  uint32_t *roots, *sets;
  pc_node *nodes;
  pc_term *terms;
  uint32_t *masks, *mask_starts; /* these are those of masks.h */
  pc_leaf *leaves;
  float *first_values; /* in place of the leaves, unless there are later terms */
} pc_ensemble;

/*
 * Checks trees in the form of rule.h and sets the counts. If the arrays are laid out, it fills them too. The
 * form holds no links, so no bytes can make a walk loop.
 */
bool pc_ensemble_read(pc_ensemble *ensemble, pc_bytes bytes);
void pc_ensemble_lay_out(pc_ensemble *ensemble, pc_arena *arena);

/* The bytes of work that predicting this many rows at once needs. */
size_t pc_ensemble_work_size(const pc_ensemble *ensemble, size_t rows);
/* Writes a row of outputs for each row of x. */
void pc_ensemble_predict(const pc_ensemble *ensemble, const pc_matrix *x, double *out, uint8_t *work);

/* The same for one row, with the work of one. */
void pc_ensemble_predict_row(const pc_ensemble *ensemble, pc_row row, double *out, uint8_t *work);
/* Adds the plain sums of the leaves to the scores of some rows of a block. `scores` has all its rows. */
void pc_ensemble_add(const pc_ensemble *ensemble, const pc_block *block, pc_span rows, double *scores,
                     uint8_t *work);

#endif
