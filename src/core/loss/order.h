/* Orders indices by falling value. Of two equal values, the lower index comes first. */
#ifndef PACILE_CORE_LOSS_ORDER_H
#define PACILE_CORE_LOSS_ORDER_H

#include <stddef.h>
#include <stdint.h>

/* Writes 0 .. count - 1. */
void pc_count_up(uint32_t *order, size_t count);

/*
 * Rearranges `count` indices so that the leading k, from 1 to count, come first, in no particular order.
 * It takes O(count log k) time, and O(count) when they are nearly there already.
 */
void pc_select_leading(const double *values, uint32_t *order, size_t count, size_t k);

/* Writes all the indices in order. */
void pc_sort_falling(const double *values, uint32_t *order, size_t count);

#endif
