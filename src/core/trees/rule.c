#include "core/trees/rule.h"

#include <float.h>
#include <string.h>

pc_rule pc_threshold_rule(size_t feature, size_t last_left, bool missing_right) {
  pc_rule rule = {
      missing_right ? PC_MISSING_RIGHT : PC_MISSING_LEFT, (uint32_t)feature, (uint32_t)last_left, {0}};
  for (size_t word = 0; word < PC_SET_WORDS; word++)
    rule.right[word] = word > last_left / 32 ? UINT32_MAX : 0;
  rule.right[last_left / 32] = (UINT32_MAX - 1) << last_left % 32;
  rule.right[0] |= missing_right;
  return rule;
}

void pc_round_leaf(float *values, size_t count, int bits, float least_share) {
  const uint32_t unit = 1U << (FLT_MANT_DIG - bits);
  float largest = 0;
  for (size_t k = 0; k < count; k++)
    largest = fabsf(values[k]) > largest ? fabsf(values[k]) : largest;
  for (size_t k = 0; k < count; k++) {
    uint32_t pattern = 0;
    memcpy(&pattern, values + k, sizeof pattern);
    pattern = fabsf(values[k]) <= least_share * largest ? 0 : (pattern + unit / 2) & ~(unit - 1);
    memcpy(values + k, &pattern, sizeof pattern);
  }
}

size_t pc_node_size(size_t terms) {
  return PC_VARINT_SIZE + PC_CODES / 8 + terms * (PC_VARINT_SIZE + sizeof(float));
}

uint8_t *pc_write_split(uint8_t *out, const pc_binning *binning, const pc_rule *rule) {
  out = pc_write_varint(out, (size_t)rule->feature * PC_NODE_KINDS + rule->kind);
  if (rule->kind != PC_SET)
    return pc_write_fixed(out, rule->last_left, 1);
  /* Bits beyond the last code are cleared, so that they compress. */
  for (size_t code = 0, codes = binning->features[rule->feature].codes; code < codes; code += 8)
    out = pc_write_fixed(out,
                         rule->right[code / 32] >> code % 32 & ((1U << pc_min_size(8, codes - code)) - 1), 1);
  return out;
}

uint8_t *pc_write_leaf(uint8_t *out, const float *values, size_t first_output, size_t count) {
  size_t terms = 0;
  for (size_t k = 0; k < count; k++)
    terms += values[k] != 0;
  out = pc_write_varint(out, terms * PC_NODE_KINDS + PC_LEAF);
  for (size_t k = 0; k < count; k++) {
    uint32_t bits = 0;
    memcpy(&bits, values + k, sizeof bits);
    if (values[k] != 0)
      out = pc_write_fixed(pc_write_varint(out, first_output + k), bits, sizeof bits);
  }
  return out;
}
