#include "core/trees/block.h"

#include <string.h>

#include "core/trees/work.h"

static bool has_lists(const pc_binning *binning) {
  return binning->dense_count < binning->feature_count;
}

size_t pc_slots_needed(const pc_binning *binning, const pc_matrix *x) {
  if (!has_lists(binning))
    return 0;
  return pc_min_size(pc_count_nonzero(x), x->rows * (binning->feature_count - binning->dense_count));
}

void pc_block_lay_out(pc_block *block, pc_arena *arena) {
  const pc_binning *binning = block->binning;
  block->by_row = pc_reserve(arena, block->rows, binning->dense_count, 1);
  block->by_feature = pc_reserve(arena, block->rows, binning->dense_count, 1);
  block->row_start = has_lists(binning) ? pc_reserve(arena, block->rows + 1, 1, sizeof(size_t)) : NULL;
  block->slots = pc_reserve(arena, block->slot_capacity, 1, sizeof *block->slots);
}

static bool fill_listed_row(pc_block *block, size_t i, const uint8_t *codes) {
  const pc_binning *binning = block->binning;
  size_t end = block->row_start[i];
  for (size_t f = 0; f < binning->feature_count; f++) {
    const pc_feature *feature = &binning->features[f];
    if (!feature->is_sparse) {
      block->by_row[i * binning->dense_count + feature->place] = codes[f];
    } else if (codes[f] != binning->zero_codes[f]) {
      if (end == block->slot_capacity)
        return false;
      block->slots[end++] = feature->first_slot + codes[f];
    }
  }
  block->row_start[i + 1] = end;
  return true;
}

static void copy_by_feature(const pc_block *block, size_t first, size_t end) {
  enum { TILE = 256 };
  size_t width = block->binning->dense_count;
  for (; first < end; first += TILE)
    for (size_t place = 0; place < width; place++) {
      uint8_t *to = block->by_feature + place * block->rows;
      const uint8_t *from = block->by_row + place;
      for (size_t i = first, last = pc_min_size(end, first + TILE); i < last; i++)
        to[i] = from[i * width];
    }
}

typedef struct {
  const pc_block *block;
  size_t first;
  const pc_matrix *x;
} filling;

static void fill_dense_rows(const void *job, pc_part part) {
  const filling *fill = job;
  const pc_binning *binning = fill->block->binning;
  pc_share share = pc_share_of(fill->x->rows, part);
  for (size_t i = share.first; i < share.end; i++)
    pc_encode_row(binning, pc_row_at(fill->x, i),
                  fill->block->by_row + (fill->first + i) * binning->dense_count);
  copy_by_feature(fill->block, fill->first + share.first, fill->first + share.end);
}

bool pc_block_fill(pc_block *block, size_t first, const pc_matrix *x, uint8_t *work) {
  const double visits_per_cell = 10;
  if (!block->row_start) {
    pc_share_visits(fill_dense_rows, &(filling){block, first, x}, visits_per_cell * (double)pc_stored(x),
                    x->rows);
    return true;
  }
  for (size_t i = 0; i < x->rows; i++) {
    pc_encode_row(block->binning, pc_row_at(x, i), work);
    if (!fill_listed_row(block, first + i, work))
      return false;
  }
  copy_by_feature(block, first, first + x->rows);
  return true;
}

void pc_block_append(pc_block *block, size_t first, const pc_block *part) {
  size_t width = block->binning->dense_count;
  memcpy(block->by_row + first * width, part->by_row, part->rows * width);
  for (size_t place = 0; place < width; place++)
    memcpy(block->by_feature + place * block->rows + first, part->by_feature + place * part->rows,
           part->rows);
  if (!block->row_start)
    return;
  size_t start = block->row_start[first];
  memcpy(block->slots + start, part->slots, part->row_start[part->rows] * sizeof *part->slots);
  for (size_t i = 1; i <= part->rows; i++)
    block->row_start[first + i] = start + part->row_start[i];
}

bool pc_block_is_sound(const pc_block *block) {
  bool sound = true;
  for (size_t i = 0; block->row_start && i < block->rows; i++)
    sound &=
        block->row_start[i] <= block->row_start[i + 1] && block->row_start[i + 1] <= block->slot_capacity;
  for (size_t k = 0; k < block->slot_capacity; k++)
    sound &= block->slots[k] < block->binning->slot_count;
  return sound;
}

void pc_block_row(const pc_block *block, size_t row, uint8_t *codes) {
  const pc_binning *binning = block->binning;
  const uint8_t *dense = block->by_row + row * binning->dense_count;
  size_t next = block->row_start ? block->row_start[row] : 0,
         end = block->row_start ? block->row_start[row + 1] : 0;
  for (size_t f = 0; f < binning->feature_count; f++) {
    const pc_feature *feature = &binning->features[f];
    uint32_t code = feature->is_sparse ? binning->zero_codes[f] : dense[feature->place];
    if (next < end && block->slots[next] - feature->first_slot < feature->codes)
      code = block->slots[next++] - feature->first_slot;
    codes[f] = (uint8_t)(code < feature->codes ? code : 0);
  }
}

/* Writes a row to both sides, and keeps it on one: a branch here would be a coin toss. */
typedef struct {
  uint32_t *left, *right;
} sides;

static inline void send(sides *to, uint32_t row, uint32_t goes_right) {
  *to->left = *to->right = row;
  to->left += 1 - goes_right;
  to->right += goes_right;
}

static uint32_t join_sides(sides to, pc_order order, pc_span span) {
  const uint32_t *right = order.spare + span.first;
  memcpy(to.left, right, (size_t)(to.right - right) * sizeof *right);
  return (uint32_t)(to.left - order.rows);
}

void pc_order_rows(pc_order order, pc_span rows, pc_fold fold, pc_span by_role[PC_ROLES]) {
  sides to = {order.rows + rows.first, order.spare + rows.first};
  for (uint32_t row = rows.first; !fold.draws && row < rows.end; row++)
    *to.left++ = row;
  for (uint32_t row = rows.first; fold.draws && row < rows.end; row++)
    send(&to, row, (fold.draws[row] >= fold.low) & (fold.draws[row] < fold.high));
  uint32_t middle = join_sides(to, order, rows);
  by_role[PC_LEARNT] = (pc_span){rows.first, middle};
  by_role[PC_HELD] = (pc_span){middle, rows.end};
}

static inline uint8_t listed_code(const pc_block *block, size_t f, uint32_t row) {
  const pc_feature *feature = &block->binning->features[f];
  const uint32_t *slot = block->slots + block->row_start[row];
  size_t count = block->row_start[row + 1] - block->row_start[row];
  for (; count > 1; count -= count / 2)
    slot += slot[count / 2] < feature->first_slot + feature->codes ? count / 2 : 0;
  uint32_t code = count > 0 ? *slot - feature->first_slot : UINT32_MAX;
  return code < feature->codes ? (uint8_t)code : block->binning->zero_codes[f];
}

uint32_t pc_partition(const pc_block *block, const pc_rule *rule, pc_order order, pc_span span) {
  const pc_feature *feature = &block->binning->features[rule->feature];
  const uint32_t *row = order.rows + span.first, *end = order.rows + span.end;
  sides to = {order.rows + span.first, order.spare + span.first};
  if (feature->is_sparse) {
    for (; row < end; row++)
      send(&to, *row, pc_in_set(rule->right, listed_code(block, rule->feature, *row)));
    return join_sides(to, order, span);
  }
  const uint8_t *codes = block->by_feature + feature->place * block->rows;
  /* Taking 1 from each code turns a missing cell's into the highest. */
  uint32_t turn = rule->kind == PC_MISSING_RIGHT, last_left = rule->last_left - turn;
  for (; rule->kind != PC_SET && rule->last_left >= turn && row < end; row++)
    send(&to, *row, codes[*row] - turn > last_left);
  for (; row < end; row++)
    send(&to, *row, pc_in_set(rule->right, codes[*row]));
  return join_sides(to, order, span);
}

void pc_gather_codes(const pc_block *block, size_t feature, const uint32_t *rows, size_t count,
                     uint8_t *codes) {
  if (block->binning->features[feature].is_sparse) {
    for (size_t k = 0; k < count; k++)
      codes[k] = listed_code(block, feature, rows[k]);
    return;
  }
  const uint8_t *column = block->by_feature + block->binning->features[feature].place * block->rows;
  for (size_t k = 0; k < count; k++)
    codes[k] = column[rows[k]];
}
