#include "core/trees/masks.h"

#include <string.h>

#include "core/vector.h"

enum { WORD_LEAVES = 32, MOST_BYTES = 1 << 22, MOST_FEATURES_PER_WORD = 96, RUN = PC_SET_RUN };

static size_t words_per_tree(const pc_ensemble *ensemble) {
  return ensemble->most_leaves > WORD_LEAVES ? 2 : 1;
}

/* A slot's words come in runs that fit in the registers. */
static size_t words_per_slot(const pc_ensemble *ensemble) {
  return (ensemble->tree_count * words_per_tree(ensemble) + RUN - 1) / RUN * RUN;
}

void pc_masks_lay_out(pc_ensemble *ensemble, pc_arena *arena) {
  size_t slots = ensemble->binning->slot_count, words = words_per_slot(ensemble);
  if (ensemble->most_leaves > (size_t)2 * WORD_LEAVES ||
      ensemble->binning->feature_count * words_per_tree(ensemble) > MOST_FEATURES_PER_WORD ||
      (double)words * (double)(slots + WORD_LEAVES) * sizeof(uint32_t) > MOST_BYTES)
    return;
  ensemble->masks = pc_reserve(arena, slots, words, sizeof *ensemble->masks);
  ensemble->mask_starts = pc_reserve(arena, slots, 1, sizeof *ensemble->mask_starts);
  if (ensemble->has_later_terms)
    ensemble->leaves = pc_reserve(arena, words, WORD_LEAVES, sizeof *ensemble->leaves);
  else
    ensemble->first_values = pc_reserve(arena, words, WORD_LEAVES, sizeof *ensemble->first_values);
}

/* Numbers a subtree's leaves from `first`, and returns the next number. It is at most 64 calls deep. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static size_t mask_subtree(pc_ensemble *ensemble, size_t word, uint32_t at, size_t first) {
  const pc_node *node = ensemble->nodes + at;
  if (node->child == at) {
    size_t place = word * WORD_LEAVES + first;
    if (ensemble->has_later_terms)
      ensemble->leaves[place] = (pc_leaf){node->first_term, node->terms};
    else
      ensemble->first_values[place] = node->terms ? ensemble->terms[node->first_term].value : 0;
    return first + 1;
  }
  size_t middle = mask_subtree(ensemble, word, node->child, first), words = words_per_slot(ensemble);
  uint64_t kept = ~(((uint64_t)1 << middle) - ((uint64_t)1 << first));
  const pc_feature *feature = &ensemble->binning->features[node->feature];
  for (uint32_t code = 0; code < feature->codes; code++) {
    uint32_t *mask = ensemble->masks + (feature->first_slot + code) * words + word;
    for (size_t k = 0; pc_in_set(ensemble->sets + node->set, code) && k < words_per_tree(ensemble); k++)
      mask[k] &= (uint32_t)(kept >> WORD_LEAVES * k);
  }
  return mask_subtree(ensemble, word, node->child + 1, middle);
}

/* Few splits fall between most neighbouring codes. Those with none share their masks, which spares the cache.
 */
static void share_masks(pc_ensemble *ensemble) {
  size_t words = words_per_slot(ensemble), size = words * sizeof *ensemble->masks, last = 0;
  for (size_t slot = 0; slot < ensemble->binning->slot_count; slot++) {
    const uint32_t *mask = ensemble->masks + slot * words;
    if (memcmp(mask, ensemble->masks + last, size) != 0)
      memmove(ensemble->masks + (last += words), mask, size);
    ensemble->mask_starts[slot] = (uint32_t)last;
  }
}

void pc_masks_fill(pc_ensemble *ensemble) {
  memset(ensemble->masks, UINT8_MAX,
         ensemble->binning->slot_count * words_per_slot(ensemble) * sizeof(uint32_t));
  for (size_t tree = 0; tree < ensemble->tree_count; tree++)
    mask_subtree(ensemble, tree * words_per_tree(ensemble), ensemble->roots[tree], 0);
  share_masks(ensemble);
}

/* No split clears a tree's last leaf, so some bit is left. */
static inline size_t lowest_leaf(const uint32_t *words, size_t count) {
  return (size_t)__builtin_ctzll(words[0] | (count > 1 ? (uint64_t)words[1] << WORD_LEAVES : 0));
}

/* A sum that stays in a register does not wait for the store before it. */
static inline double add_values(double sum, const float *values, const uint32_t *left, size_t count,
                                size_t step) {
#pragma GCC unroll 4
  for (size_t k = 0; k < count; k += step)
    sum += values[k * WORD_LEAVES + lowest_leaf(left + k, step)];
  return sum;
}

void pc_masks_add_trees(const pc_ensemble *ensemble, const uint8_t *codes, double *sums) {
  const size_t features = ensemble->binning->feature_count, step = words_per_tree(ensemble),
               used = ensemble->tree_count * step;
  const uint32_t *masks[MOST_FEATURES_PER_WORD];
  const pc_vector_kernels *vector = pc_vector();
  for (size_t f = 0; f < features; f++)
    masks[f] = ensemble->masks + ensemble->mask_starts[ensemble->binning->features[f].first_slot + codes[f]];
  for (size_t first = 0; first < used; first += RUN) {
    uint32_t left[RUN];
    vector->intersect(masks, features, first, left);
    size_t count = pc_min_size(RUN, used - first);
    if (ensemble->has_later_terms) {
      for (size_t k = 0; k < count; k += step) {
        pc_leaf leaf = ensemble->leaves[(first + k) * WORD_LEAVES + lowest_leaf(left + k, step)];
        pc_add_terms(ensemble->terms + leaf.first_term, leaf.terms, sums);
      }
      continue;
    }
    const float *values = ensemble->first_values + first * WORD_LEAVES;
    *sums = step == 1 ? add_values(*sums, values, left, count, 1) : add_values(*sums, values, left, count, 2);
  }
}
