/* Sorts the bytes of trees, in the form of rule.h, into parts of like bytes, which compress far better. */
#ifndef PACILE_CORE_TREES_PARTS_H
#define PACILE_CORE_TREES_PARTS_H

#include "core/trees/rule.h"

/* The varints that start the nodes, the rest of the splits, the leaves' outputs, and their floats. */
enum { PC_TAGS, PC_SPLITS, PC_OUTPUTS, PC_VALUES, PC_TREE_PARTS };

/*
 * Copies each part of each node from its reader to its writer. With one reader for all the parts it sorts
 * them, and with one writer it joins them. It writes no more than it reads, and returns false on damage.
 */
bool pc_copy_tree_parts(const pc_binning *binning, pc_bytes *from[PC_TREE_PARTS],
                        uint8_t **to[PC_TREE_PARTS]);

#endif
