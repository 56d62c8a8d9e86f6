/*
 * Finds the leaves of many rows in small trees, a split at a time. Each row's node is a byte, and the codes
 * lie by feature, so a threshold moves a whole vector of rows with a few operations and no branch.
 */
#ifndef PACILE_CORE_TREES_BY_NODE_H
#define PACILE_CORE_TREES_BY_NODE_H

#include "core/trees/ensemble.h"

/* It takes dense rows, and trees with only thresholds and no masks. */
bool pc_by_node_suits(const pc_ensemble *ensemble, const pc_matrix *x);
/* Writes the sums of each row's leaves. `work` is that of pc_ensemble_work_size. */
void pc_by_node_sum(const pc_ensemble *ensemble, const pc_matrix *x, double *sums, uint8_t *work);

#endif
