/* The linear assignment problem: give each of n items its own position, at the least total cost. */
#ifndef PACILE_CORE_LOSS_ASSIGNMENT_H
#define PACILE_CORE_LOSS_ASSIGNMENT_H

#include <stddef.h>
#include <stdint.h>

/* The work that pc_assign needs, for each item. */
enum { PC_ASSIGN_REALS = 2, PC_ASSIGN_INDICES = 4 };

/*
 * cost is n × n, with a row for each item. Returns each item's position, inside `indices`, in O(n³) time.
 * Of equally cheap assignments it gives the lexicographically first.
 */
const uint32_t *pc_assign(const double *cost, size_t n, double *reals, uint32_t *indices);

#endif
