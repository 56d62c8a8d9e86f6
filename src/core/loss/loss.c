#include "core/loss/loss.h"

#include <string.h>

static const pc_loss_kind *const KINDS[] = {&pc_loss_hamming,
                                            &pc_loss_weighted_hamming,
                                            &pc_loss_hierarchy,
                                            &pc_loss_all_sets,
                                            &pc_loss_listed_sets,
                                            &pc_loss_multiclass,
                                            &pc_loss_ordinal,
                                            &pc_loss_f1,
                                            &pc_loss_top_k,
                                            &pc_loss_ndcg,
                                            &pc_loss_permutation,
                                            &pc_loss_absolute,
                                            NULL};

const pc_loss_kind *pc_loss_find(const char *name) {
  const pc_loss_kind *const *kind = KINDS;
  while (*kind && strcmp((*kind)->name, name) != 0)
    kind++;
  return *kind;
}

/* The identity between the margins, joined smoothly to a hyperbola on each side. */
double pc_squash(double probability) {
  const double margin = 0.01;
  if (probability < margin)
    return margin * margin / (2 * margin - probability);
  if (probability > 1 - margin)
    return 1 - margin * margin / (2 * margin - (1 - probability));
  return probability;
}

pc_flaw pc_check_label_set(const pc_loss *loss, const double *row, pc_loss_work work) {
  (void)work;
  size_t first = pc_first_non_label(row, loss->size);
  return (pc_flaw){first < loss->size ? "a label must be 0 or 1" : NULL, first};
}

/* Needs `size` indices of work. */
pc_flaw pc_check_ranking(const pc_loss *loss, const double *row, pc_loss_work work) {
  uint32_t *taken = work.indices;
  memset(taken, 0, loss->size * sizeof *taken);
  for (size_t j = 0; j < loss->size; j++) {
    if (!pc_is_whole(row[j], 1, loss->size))
      return (pc_flaw){"a position must be a whole number from 1 to the number of items", j};
    if (taken[(size_t)row[j] - 1]++)
      return (pc_flaw){"an earlier item already has that position", j};
  }
  return (pc_flaw){0};
}
