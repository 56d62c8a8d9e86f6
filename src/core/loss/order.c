#include "core/loss/order.h"

#include <stdbool.h>

static inline bool leads(const double *values, uint32_t a, uint32_t b) {
  return (values[a] > values[b]) | ((values[a] == values[b]) & (a < b));
}

/* Sinks an index from a slot to its place, in a heap whose root comes last in the order. */
static void sink(const double *values, uint32_t *heap, size_t count, size_t slot, uint32_t index) {
  for (size_t child = 2 * slot + 1; child < count; child = 2 * slot + 1) {
    if (child + 1 < count)
      child += leads(values, heap[child], heap[child + 1]);
    if (!leads(values, index, heap[child]))
      break;
    heap[slot] = heap[child];
    slot = child;
  }
  heap[slot] = index;
}

static void make_heap(const double *values, uint32_t *heap, size_t count) {
  for (size_t slot = count / 2; slot-- > 0;)
    sink(values, heap, count, slot, heap[slot]);
}

/* Swaps the root of a heap of `count` with an index outside it. */
static void swap_root(const double *values, uint32_t *heap, size_t count, size_t outside) {
  uint32_t index = heap[outside];
  heap[outside] = heap[0];
  sink(values, heap, count, 0, index);
}

void pc_count_up(uint32_t *order, size_t count) {
  for (size_t k = 0; k < count; k++)
    order[k] = (uint32_t)k;
}

void pc_select_leading(const double *values, uint32_t *order, size_t count, size_t k) {
  make_heap(values, order, k);
  for (size_t next = k; next < count; next++)
    if (leads(values, order[next], order[0]))
      swap_root(values, order, k, next);
}

void pc_sort_falling(const double *values, uint32_t *order, size_t count) {
  pc_count_up(order, count);
  make_heap(values, order, count);
  for (size_t last = count; last-- > 1;)
    swap_root(values, order, last, last);
}
