#include "core/loss/order.h"

#include "core/sort.h"

typedef struct {
  const double *values;
  uint32_t *order;
} ranking;

static inline bool leads(const void *items, size_t a, size_t b) {
  const ranking *list = items;
  uint32_t first = list->order[a], second = list->order[b];
  const double *values = list->values;
  return (values[first] > values[second]) | ((values[first] == values[second]) & (first < second));
}

static inline void swap_indices(void *items, size_t a, size_t b) {
  uint32_t *order = ((ranking *)items)->order;
  PC_SWAP(uint32_t, order[a], order[b]);
}

void pc_count_up(uint32_t *order, size_t count) {
  for (size_t k = 0; k < count; k++)
    order[k] = (uint32_t)k;
}

void pc_select_leading(const double *values, uint32_t *order, size_t count, size_t k) {
  pc_sortable list = {&(ranking){values, order}, leads, swap_indices};
  pc_make_heap(list, k);
  for (size_t next = k; next < count; next++) {
    if (leads(list.items, next, 0)) {
      swap_indices(list.items, next, 0);
      pc_sift_down(list, 0, k);
    }
  }
}

void pc_sort_falling(const double *values, uint32_t *order, size_t count) {
  pc_count_up(order, count);
  pc_sort((pc_sortable){&(ranking){values, order}, leads, swap_indices}, count);
}
