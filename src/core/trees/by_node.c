#include "core/trees/by_node.h"

#include <string.h>

#include "core/quantiles.h"

enum { LANES = 16, SEARCHES = 8, BLOCK_ROWS = 128, MOST_LEAVES = 128 };

typedef uint8_t lanes __attribute__((vector_size(LANES), aligned(1), may_alias));

bool pc_by_node_suits(const pc_ensemble *ensemble, const pc_matrix *x) {
  return !ensemble->masks && x->rows >= LANES && !pc_is_sparse(x) && ensemble->most_leaves <= MOST_LEAVES &&
         ensemble->word_count == PC_SHARED_WORDS;
}

/* The codes of binning.h for one column. A search is a chain of loads that each wait for the last, so several
 * run side by side. */
static void encode_column(const pc_feature *feature, const pc_matrix *x, size_t column, uint8_t *codes) {
  const double *cuts = feature->cuts, *cells = x->values + column;
  const size_t step = x->columns, count = feature->codes - 2;
  size_t i = 0;
  for (; i + SEARCHES <= x->rows && count > 0; i += SEARCHES) {
    size_t below[SEARCHES] = {0};
    double cell[SEARCHES];
#pragma GCC unroll 8
    for (size_t k = 0; k < SEARCHES; k++)
      cell[k] = cells[(i + k) * step];
    for (size_t left = count; left > 1; left -= left / 2)
#pragma GCC unroll 8
      for (size_t k = 0; k < SEARCHES; k++)
        below[k] += cuts[below[k] + left / 2 - 1] < cell[k] ? left / 2 : 0;
#pragma GCC unroll 8
    for (size_t k = 0; k < SEARCHES; k++)
      codes[i + k] = isnan(cell[k]) ? 0 : (uint8_t)(1 + below[k] + (cuts[below[k]] < cell[k]));
  }
  for (; i < x->rows; i++)
    codes[i] = isnan(cells[i * step]) ? 0 : (uint8_t)(1 + pc_count_below(cuts, count, cells[i * step]));
}

/* A node's children come after it. Lanes past the last row read the next feature's codes, to no effect. */
static void find_leaves(const pc_ensemble *ensemble, size_t tree, const uint8_t *codes, size_t rows,
                        uint8_t *restrict at) {
  const size_t root = ensemble->roots[tree];
  const pc_node *nodes = ensemble->nodes + root;
  uint8_t splits[2 * MOST_LEAVES] = {0};
  size_t count = 0;
  for (size_t node = 0; node <= 2 * count; node++) {
    splits[count] = (uint8_t)node;
    count += nodes[node].set != 0;
  }
  for (size_t k = 0; k < count; k++) {
    const pc_node *split = nodes + splits[k];
    const size_t rule = split->set / PC_SET_WORDS - 1;
    const uint8_t own = splits[k], step = (uint8_t)(split->child - root - own),
                  last_left = (uint8_t)(rule / 2), missing_right = rule % 2;
    const uint8_t *column = codes + split->feature * rows;
    for (size_t i = 0; i < rows; i += LANES) {
      lanes code = *(const lanes *)(column + i), *node = (lanes *)(at + i);
      lanes right = (lanes)((code > last_left) | (code < missing_right));
      *node += (lanes)(*node == own) & (step - right);
    }
  }
}

void pc_by_node_sum(const pc_ensemble *ensemble, const pc_matrix *x, double *sums, uint8_t *work) {
  const pc_binning *binning = ensemble->binning;
  memset(sums, 0, x->rows * ensemble->outputs * sizeof *sums);
  for (size_t first = 0; first < x->rows; first += BLOCK_ROWS) {
    pc_matrix block = pc_row_range(x, first, pc_min_size(BLOCK_ROWS, x->rows - first));
    for (size_t k = 0; k < binning->source_count; k++) {
      pc_source source = binning->sources[k];
      if (source.code == 0)
        encode_column(&binning->features[source.feature], &block, source.column,
                      work + source.feature * block.rows);
    }
    for (size_t tree = 0; tree < ensemble->tree_count; tree++) {
      uint8_t at[BLOCK_ROWS] = {0};
      find_leaves(ensemble, tree, work, block.rows, at);
      for (size_t i = 0; i < block.rows; i++) {
        const pc_node *leaf = ensemble->nodes + ensemble->roots[tree] + at[i];
        pc_add_terms(ensemble->terms + leaf->first_term, leaf->terms, sums + (first + i) * ensemble->outputs);
      }
    }
  }
}
