/* A Lua allocator with a cap, which can also refuse one chosen request. */
#ifndef PACILE_TESTS_BUDGET_H
#define PACILE_TESTS_BUDGET_H

#include <stdlib.h>

typedef struct {
  size_t used, cap;
  size_t requests; /* for more memory, so far */
  size_t refused;  /* the number of the request to refuse, or 0 */
} budget;

static inline void *allocate_within(void *context, void *block, size_t old_size, size_t size) {
  budget *memory = context;
  size_t held = block ? old_size : 0;
  if (size == 0) {
    free(block);
    memory->used -= held;
    return NULL;
  }
  if (size > held) {
    memory->requests++;
    /* Lua collects and asks once more before it gives up. */
    if (memory->refused > 0 && memory->requests - memory->refused <= 1)
      return NULL;
    if (size - held > memory->cap - memory->used)
      return NULL;
  }
  block = realloc(block, size);
  if (block)
    memory->used += size - held;
  return block;
}

#endif
