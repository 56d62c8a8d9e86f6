/*
 * Vector types for the chain's inner loops. These never fuse a product with a sum, and add in an order that
 * does not depend on the processor, so that plain Lua can reach the same bits.
 */
#ifndef PACILE_CORE_CHAIN_LANES_H
#define PACILE_CORE_CHAIN_LANES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __clang__
#pragma STDC FP_CONTRACT OFF
#endif

/* Only on static functions. ThreadSanitizer is not yet running when the loader picks a clone. */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__SANITIZE_THREAD__) && !defined(__clang__)
#define PC_CLONED __attribute__((target_clones("avx2", "default")))
#else
#define PC_CLONED
#endif
#define PC_INLINE static inline __attribute__((always_inline))
#define PC_UNROLL _Pragma("GCC unroll 8")

typedef double pc_doubles __attribute__((vector_size(32), aligned(8), may_alias));
typedef float pc_floats __attribute__((vector_size(32), aligned(4), may_alias));

enum { PC_DOUBLES = 4, PC_FLOATS = 8 };

/* A row with a cell for each tag is padded to whole vectors. */
static inline size_t pc_stride_for(size_t tags) {
  return (tags + PC_FLOATS - 1) / PC_FLOATS * PC_FLOATS;
}

PC_INLINE void pc_combine_block(const double *factors, const uint32_t *chosen, size_t count,
                                const double *rows, size_t stride, size_t vectors, double *out) {
  pc_doubles sum[6] = {{0}};
  for (size_t k = 0; k < count; k++) {
    /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): pc_choose_beyond has set `count` places. */
    size_t i = chosen ? chosen[k] : k;
    const pc_doubles *row = (const pc_doubles *)(rows + i * stride);
    PC_UNROLL for (size_t v = 0; v < vectors; v++) sum[v] += factors[i] * row[v];
  }
  PC_UNROLL for (size_t v = 0; v < vectors; v++)((pc_doubles *)out)[v] = sum[v];
}

/*
 * out = Σ factors[i] · rows[i] over the chosen i in their order, or over all if `chosen` is NULL. It takes
 * the columns in blocks, from the left or from the right: a caller that changes sides each time starts among
 * those that are still in the cache.
 */
PC_INLINE void pc_combine(const double *factors, const uint32_t *chosen, size_t count, const double *rows,
                          size_t stride, bool from_right, double *out) {
  size_t blocks = (stride + 23) / 24;
  for (size_t block = 0; block < blocks; block++) {
    size_t j = 24 * (from_right ? blocks - 1 - block : block);
    if (stride - j >= 24)
      pc_combine_block(factors, chosen, count, rows + j, stride, 6, out + j);
    else if (stride - j == 16)
      pc_combine_block(factors, chosen, count, rows + j, stride, 4, out + j);
    else
      pc_combine_block(factors, chosen, count, rows + j, stride, 2, out + j);
  }
}

/* Lists the places whose values lie further than `floor` from zero, and counts them. */
PC_INLINE size_t pc_choose_beyond(const double *values, size_t count, double floor, uint32_t *chosen) {
  size_t found = 0;
  for (size_t i = 0; i < count; i++) {
    chosen[found] = (uint32_t)i;
    found += __builtin_fabs(values[i]) > floor;
  }
  return found;
}

#endif
