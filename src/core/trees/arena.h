/* Lays out several arrays in one block. A first pass with no block measures it, and a second places them. */
#ifndef PACILE_CORE_TREES_ARENA_H
#define PACILE_CORE_TREES_ARENA_H

#include <math.h>
#include <stddef.h>

typedef struct {
  char *block;
  double used; /* bytes, in a type that can't wrap */
} pc_arena;

static inline void *pc_reserve(pc_arena *arena, size_t rows, size_t columns, size_t item_size) {
  const double cache_line = 64;
  void *start = arena->block ? arena->block + (size_t)arena->used : NULL;
  arena->used += ceil((double)rows * (double)columns * (double)item_size / cache_line) * cache_line;
  return start;
}

#endif
