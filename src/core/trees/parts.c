#include "core/trees/parts.h"

static void copy_bytes(pc_bytes *from, uint8_t **to, size_t count) {
  pc_expect(from, (size_t)(from->end - from->next) >= count);
  for (size_t k = 0; k < count && !from->damaged; k++)
    *(*to)++ = *from->next++;
}

static size_t copy_varint(pc_bytes *from, uint8_t **to) {
  size_t value = pc_read_varint(from);
  if (from->damaged)
    return 0;
  *to = pc_write_varint(*to, value);
  return value;
}

bool pc_copy_tree_parts(const pc_binning *binning, pc_bytes *from[PC_TREE_PARTS],
                        uint8_t **to[PC_TREE_PARTS]) {
  while (pc_has_more(from[PC_TAGS])) {
    size_t tag = copy_varint(from[PC_TAGS], to[PC_TAGS]), number = tag / PC_NODE_KINDS;
    pc_node_kind kind = (pc_node_kind)(tag % PC_NODE_KINDS);
    if (kind != PC_LEAF && number >= binning->feature_count)
      return false;
    if (kind != PC_LEAF)
      copy_bytes(from[PC_SPLITS], to[PC_SPLITS],
                 kind == PC_SET ? (binning->features[number].codes + 7) / 8 : 1);
    for (size_t term = 0; kind == PC_LEAF && term < number && !from[PC_VALUES]->damaged; term++) {
      copy_varint(from[PC_OUTPUTS], to[PC_OUTPUTS]);
      copy_bytes(from[PC_VALUES], to[PC_VALUES], sizeof(float));
    }
  }
  bool is_whole = true;
  for (size_t part = 0; part < PC_TREE_PARTS; part++)
    is_whole &= !from[part]->damaged && from[part]->next == from[part]->end;
  return is_whole;
}
