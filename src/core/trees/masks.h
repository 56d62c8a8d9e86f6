/*
 * Finds a row's leaf in many small trees at once (after Lucchese and others, 2015). A tree has a bit for each
 * leaf, from left to right. A split that sends a code right clears the leaves on its left. So the row's leaf
 * is the lowest bit that all its codes leave, and a row takes one vector AND for each feature, and no branch.
 */
#ifndef PACILE_CORE_TREES_MASKS_H
#define PACILE_CORE_TREES_MASKS_H

#include "core/trees/ensemble.h"

/* Leaves the masks NULL where walking is as fast, or they would not stay in the cache. */
void pc_masks_lay_out(pc_ensemble *ensemble, pc_arena *arena);
/* Once the nodes are read. */
void pc_masks_fill(pc_ensemble *ensemble);
void pc_masks_add_trees(const pc_ensemble *ensemble, const uint8_t *codes, double *sums);

#endif
