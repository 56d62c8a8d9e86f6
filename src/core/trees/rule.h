/*
 * A split's rule, and the saved form of a tree.
 *
 * A tree is its nodes in preorder, left first. Each starts with a varint, 4 · n + kind. In a split, n is the
 * feature. A byte follows with the last code that goes left, or, for a set, a bit for each code that is 1 if
 * it goes right. A leaf has n terms: a varint for the output, and a float to add to it.
 */
#ifndef PACILE_CORE_TREES_RULE_H
#define PACILE_CORE_TREES_RULE_H

#include "core/trees/binning.h"

typedef enum { PC_LEAF, PC_MISSING_LEFT, PC_MISSING_RIGHT, PC_SET, PC_NODE_KINDS } pc_node_kind;

enum { PC_SET_WORDS = PC_CODES / 32, PC_MOST_OUTPUTS = UINT16_MAX };

typedef struct {
  pc_node_kind kind;
  uint32_t feature, last_left;
  uint32_t right[PC_SET_WORDS]; /* the codes that go right, for every kind of split */
} pc_rule;

static inline uint32_t pc_in_set(const uint32_t *set, uint32_t code) {
  return set[code / 32] >> code % 32 & 1;
}

static inline void pc_put_in_set(uint32_t *set, size_t code, bool present) {
  set[code / 32] = (set[code / 32] & ~(1U << code % 32)) | (uint32_t)present << code % 32;
}

pc_rule pc_threshold_rule(size_t feature, size_t last_left, bool missing_right);

/* Rounds a leaf's values to so many significant bits. Those up to `least_share` of the largest become 0. */
void pc_round_leaf(float *values, size_t count, int bits, float least_share);

/* The most bytes that one node takes. */
size_t pc_node_size(size_t terms);
/* These return the end of what they wrote. A leaf's zeros are left out. */
uint8_t *pc_write_split(uint8_t *out, const pc_binning *binning, const pc_rule *rule);
uint8_t *pc_write_leaf(uint8_t *out, const float *values, size_t first_output, size_t count);

#endif
