/*
 * Heapsort, in place, since the C library's qsort may call malloc. It is inlined, so that each caller's
 * comparison is too. It is not stable: a comparison that needs that breaks ties itself.
 */
#ifndef PACILE_CORE_SORT_H
#define PACILE_CORE_SORT_H

#include <stdbool.h>
#include <stddef.h>

/* Both functions take places among the items, from 0. */
typedef struct {
  void *items;
  bool (*precedes)(const void *items, size_t a, size_t b);
  void (*swap)(void *items, size_t a, size_t b);
} pc_sortable;

#define PC_SORT_INLINE static inline __attribute__((always_inline))

/* Restores a heap of `count` items, whose root comes last in the order, after the one at `top` has changed.
 */
PC_SORT_INLINE void pc_sift_down(pc_sortable list, size_t top, size_t count) {
  for (size_t child = 2 * top + 1; child < count; top = child, child = 2 * child + 1) {
    if (child + 1 < count)
      child += list.precedes(list.items, child, child + 1);
    if (!list.precedes(list.items, top, child))
      return;
    list.swap(list.items, top, child);
  }
}

PC_SORT_INLINE void pc_make_heap(pc_sortable list, size_t count) {
  for (size_t top = count / 2; top-- > 0;)
    pc_sift_down(list, top, count);
}

/* It takes O(count) time on items that are in order already. */
PC_SORT_INLINE void pc_sort(pc_sortable list, size_t count) {
  size_t sorted = 1;
  while (sorted < count && !list.precedes(list.items, sorted, sorted - 1))
    sorted++;
  if (sorted >= count)
    return;
  pc_make_heap(list, count);
  for (size_t last = count - 1; last > 0; last--) {
    list.swap(list.items, 0, last);
    pc_sift_down(list, 0, last);
  }
}

#define PC_SWAP(type, a, b)                                                                                  \
  do {                                                                                                       \
    type kept_ = (a);                                                                                        \
    (a) = (b);                                                                                               \
    (b) = kept_;                                                                                             \
  } while (0)

#endif
