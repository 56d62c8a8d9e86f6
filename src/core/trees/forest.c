#include "core/trees/forest.h"

#include <string.h>

#include "core/trees/work.h"

/* A turn ends when a tree has written this many bytes, or visited this many cells. */
enum { TURN_BYTES = 1 << 16, TURN_VISITS = 1 << 23 };

/* The significant bits in the upper half of a float. */
enum { COMPACT_BITS = 8 };

typedef float quad __attribute__((vector_size(4 * sizeof(float))));

typedef struct {
  quad low, high;
} cell;

_Static_assert(sizeof(cell) == PC_SKETCH_SIZE * sizeof(float), "a cell holds a sketch");

void pc_forest_lay_out(pc_forest *forest, pc_arena *arena) {
  size_t rows = forest->block->rows, outputs = forest->targets->columns;
  forest->cells = pc_reserve(arena, rows, 1, sizeof(cell));
  forest->sketch = pc_reserve(arena, outputs, 1, sizeof(cell));
  for (pc_forest_tree *tree = forest->trees; tree < forest->trees + PC_FOREST_BATCH; tree++) {
    tree->order.rows = pc_reserve(arena, rows, 1, sizeof(uint32_t));
    tree->order.spare = pc_reserve(arena, rows, 1, sizeof(uint32_t));
    tree->waiting = pc_reserve(arena, rows / forest->least_rows + 1, 1, sizeof *tree->waiting);
    tree->features = pc_reserve(arena, forest->block->binning->dense_count, 1, sizeof *tree->features);
    tree->codes = pc_reserve(arena, rows, 1, 1);
    tree->sums = pc_reserve(arena, outputs, 1, sizeof *tree->sums);
    tree->values = pc_reserve(arena, outputs, 1, sizeof *tree->values);
    tree->bytes = tree->bytes_end = pc_reserve(arena, TURN_BYTES + pc_node_size(outputs), 1, 1);
  }
}

static void fill_cells(pc_forest *forest, pc_rng *rng) {
  size_t outputs = forest->targets->columns;
  for (size_t k = 0; k < outputs * PC_SKETCH_SIZE; k++)
    forest->sketch[k] = outputs <= PC_SKETCH_SIZE ? (float)(k / PC_SKETCH_SIZE == k % PC_SKETCH_SIZE)
                                                  : (float)(2 * pc_rng_uniform(rng) - 1);
  for (size_t i = 0; i < forest->block->rows; i++) {
    pc_row row = pc_row_at(forest->targets, i);
    float sum[PC_SKETCH_SIZE] = {0};
    for (size_t k = 0; k < row.count; k++)
      for (size_t j = 0; j < PC_SKETCH_SIZE; j++)
        sum[j] += (float)row.values[k] * forest->sketch[pc_column_of(row, k) * PC_SKETCH_SIZE + j];
    memcpy(forest->cells + i * PC_SKETCH_SIZE, sum, sizeof sum);
  }
}

void pc_forest_begin(pc_forest *forest, const double *draws, pc_rng *rng) {
  const pc_binning *binning = forest->block->binning;
  fill_cells(forest, rng);
  for (size_t k = 0; k < PC_FOREST_BATCH; k++) {
    pc_forest_tree *tree = &forest->trees[k];
    pc_fold fold = {draws, (double)k / PC_FOREST_BATCH, (double)(k + 1) / PC_FOREST_BATCH};
    pc_rng_seed(&tree->rng, pc_rng_below(rng, UINT64_MAX));
    pc_span by_role[PC_ROLES];
    pc_order_rows(tree->order, (pc_span){0, (uint32_t)forest->block->rows}, fold, by_role);
    *tree->waiting = (pc_open_node){0, by_role[PC_HELD].first, by_role[PC_HELD].end};
    tree->waiting_count = 1;
    for (size_t f = 0; f < binning->feature_count; f++)
      if (!binning->features[f].is_sparse)
        tree->features[binning->features[f].place] = (uint32_t)f;
  }
}

/* One node's search. */
typedef struct {
  const pc_forest *forest;
  pc_forest_tree *tree;
  const uint32_t *rows;
  size_t count;
  cell mean;
  float gain;
  pc_rule best;
} search;

static size_t draw_below(pc_forest_tree *tree, size_t limit) {
  return (size_t)(pc_rng_uniform(&tree->rng) * (double)limit);
}

static inline cell cell_of(const search *s, size_t k) {
  cell value;
  memcpy(&value, s->forest->cells + (size_t)s->rows[k] * PC_SKETCH_SIZE, sizeof value);
  return value;
}

static float squared_norm(cell value) {
  quad squares = value.low * value.low + value.high * value.high;
  return (squares[0] + squares[1]) + (squares[2] + squares[3]);
}

/* Returns whether the rows' targets differ at all. */
static bool find_mean(search *s) {
  cell first = cell_of(s, 0), sum = {{0}, {0}}, spread = {{0}, {0}};
  for (size_t k = 1; k < s->count; k++) {
    cell value = cell_of(s, k), change = {value.low - first.low, value.high - first.high};
    sum = (cell){sum.low + change.low, sum.high + change.high};
    spread = (cell){spread.low + change.low * change.low, spread.high + change.high * change.high};
  }
  s->mean = (cell){first.low + sum.low / (float)s->count, first.high + sum.high / (float)s->count};
  return squared_norm(spread) > 0;
}

/* Each of these draws a rule that parts the gathered codes, or a leaf if they are all the same. */
static pc_rule draw_threshold(const search *s, size_t feature) {
  const uint8_t *codes = s->tree->codes;
  uint8_t lowest = UINT8_MAX, below_known = UINT8_MAX, highest = 0;
  for (size_t k = 0; k < s->count; k++) {
    uint8_t code = codes[k], below = (uint8_t)(code - 1);
    lowest = code < lowest ? code : lowest;
    below_known = below < below_known ? below : below_known;
    highest = code > highest ? code : highest;
  }
  if (lowest == highest)
    return (pc_rule){.kind = PC_LEAF};
  /* With missing cells there is one more choice: all the others on the left. */
  size_t choices = (size_t)(highest - below_known) - (lowest > 0), draw = draw_below(s->tree, 2 * choices);
  size_t last_left = (size_t)below_known + 1 + draw / 2;
  return pc_threshold_rule(feature, last_left, last_left == highest || draw % 2);
}

static pc_rule draw_set(const search *s, size_t feature) {
  const uint8_t *codes = s->tree->codes;
  size_t start = draw_below(s->tree, s->count), other = 0;
  while (other < s->count && codes[other] == codes[start])
    other++;
  if (other == s->count)
    return (pc_rule){.kind = PC_LEAF};
  pc_rule rule = {.kind = PC_SET, .feature = (uint32_t)feature};
  for (size_t code = 0; code < s->forest->block->binning->features[feature].codes; code += 32)
    rule.right[code / 32] = (uint32_t)(pc_rng_uniform(&s->tree->rng) * 0x1p32);
  pc_put_in_set(rule.right, codes[other], !pc_in_set(rule.right, codes[start]));
  return rule;
}

/* Returns whether the feature varies here. */
static bool try_feature(search *s, size_t feature) {
  const pc_block *block = s->forest->block;
  pc_gather_codes(block, feature, s->rows, s->count, s->tree->codes);
  pc_rule rule = (block->binning->features[feature].is_category ? draw_set : draw_threshold)(s, feature);
  if (rule.kind == PC_LEAF)
    return false;
  static const quad factors[2] = {{0, 0, 0, 0}, {1, 1, 1, 1}};
  const uint8_t *codes = s->tree->codes;
  const cell mean = s->mean;
  cell sum = {{0}, {0}};
  size_t right = 0;
  for (size_t k = 0; k < s->count; k++) {
    uint32_t goes_right = pc_in_set(rule.right, codes[k]);
    cell value = cell_of(s, k);
    sum.low += factors[goes_right] * (value.low - mean.low);
    sum.high += factors[goes_right] * (value.high - mean.high);
    right += goes_right;
  }
  size_t left = s->count - right;
  if (pc_min_size(left, right) >= s->forest->least_rows) {
    float gain = squared_norm(sum) / ((float)left * (float)right);
    s->best = gain > s->gain ? rule : s->best;
    s->gain = gain > s->gain ? gain : s->gain;
  }
  return true;
}

static size_t feature_of_slot(const pc_binning *binning, uint32_t slot) {
  size_t feature = 0;
  for (size_t count = binning->feature_count; count > 1; count -= count / 2)
    feature += binning->features[feature + count / 2].first_slot <= slot ? count / 2 : 0;
  return feature;
}

/* It goes on past its tries while no split leaves enough rows on both sides. Most sparse features are
 * constant in a node, so they are drawn from the lists of its rows. */
static void try_features(search *s) {
  enum { DRAWS_PER_TRY = 3 };
  const pc_block *block = s->forest->block;
  size_t tries = s->forest->tries, undrawn = block->binning->dense_count;
  size_t listed_draws = block->row_start ? DRAWS_PER_TRY * tries : 0;
  size_t tried = 0;
  while ((tried < tries || s->best.kind == PC_LEAF) && undrawn + listed_draws > 0) {
    size_t first = 0, listed = 0;
    if (listed_draws > 0 && block->row_start) {
      const size_t *start = block->row_start + s->rows[draw_below(s->tree, s->count)];
      first = start[0];
      listed = start[1] - first;
    }
    size_t draw = draw_below(s->tree, undrawn + listed);
    if (draw < undrawn) {
      uint32_t *features = s->tree->features, feature = features[draw];
      features[draw] = features[--undrawn];
      features[undrawn] = feature;
      tried += try_feature(s, feature);
      continue;
    }
    listed_draws--;
    if (listed > 0)
      tried += try_feature(s, feature_of_slot(block->binning, block->slots[first + draw - undrawn]));
  }
}

/* Sets the tree's values to the rows' mean targets, and returns the outputs beyond which all are 0. */
static pc_span average(const pc_forest *forest, pc_forest_tree *tree, pc_span rows) {
  uint32_t first = UINT32_MAX, end = 0;
  for (uint32_t k = rows.first; k < rows.end; k++) {
    pc_row row = pc_row_at(forest->targets, tree->order.rows[k]);
    for (size_t j = 0; j < row.count; j++) {
      uint32_t output = (uint32_t)pc_column_of(row, j);
      tree->sums[output] += row.values[j];
      first = output < first ? output : first;
      end = output < end ? end : output + 1;
    }
  }
  first = first < end ? first : end;
  for (size_t j = first; j < end; j++) {
    tree->values[j - first] = (float)(tree->sums[j] / (rows.end - rows.first));
    tree->sums[j] = 0;
  }
  if (forest->compact)
    pc_round_leaf(tree->values, end - first, COMPACT_BITS, 0);
  return (pc_span){first, end};
}

/* Held rows are scored where the others can be split no further. Then they join them, and growth goes on. */
static void end_growth(const pc_forest *forest, pc_forest_tree *tree, pc_open_node node, double *scores) {
  pc_span outputs = average(forest, tree, (pc_span){node.first, node.first_held});
  size_t count = outputs.end - outputs.first;
  if (node.first_held == node.end) {
    tree->bytes_end = pc_write_leaf(tree->bytes_end, tree->values, outputs.first, count);
    return;
  }
  for (uint32_t k = node.first_held; scores && k < node.end; k++)
    for (size_t j = 0; j < count; j++)
      scores[tree->order.rows[k] * forest->targets->columns + outputs.first + j] += tree->values[j];
  tree->waiting[tree->waiting_count++] = (pc_open_node){node.first, node.end, node.end};
}

static void split_node(const pc_forest *forest, pc_forest_tree *tree, pc_open_node node,
                       const pc_rule *rule) {
  uint32_t middle = pc_partition(forest->block, rule, tree->order, (pc_span){node.first, node.first_held});
  uint32_t held_middle = pc_partition(forest->block, rule, tree->order, (pc_span){node.first_held, node.end});
  /* The held rows that go left change places with learnt ones that go right. */
  uint32_t *rows = tree->order.rows, border = middle + held_middle - node.first_held;
  for (uint32_t low = middle, high = held_middle; low < node.first_held && high > node.first_held; low++) {
    uint32_t row = rows[low];
    rows[low] = rows[--high];
    rows[high] = row;
  }
  tree->waiting[tree->waiting_count++] = (pc_open_node){border, held_middle, node.end};
  tree->waiting[tree->waiting_count++] = (pc_open_node){node.first, middle, border};
  tree->bytes_end = pc_write_split(tree->bytes_end, forest->block->binning, rule);
}

/* Returns how many rows the node learnt from. */
static size_t grow_node(const pc_forest *forest, pc_forest_tree *tree, double *scores) {
  pc_open_node node = tree->waiting[--tree->waiting_count];
  search s = {forest, tree, tree->order.rows + node.first, node.first_held - node.first, .gain = -1};
  if (s.count >= 2 * forest->least_rows && find_mean(&s))
    try_features(&s);
  if (s.best.kind == PC_LEAF)
    end_growth(forest, tree, node, scores);
  else
    split_node(forest, tree, node, &s.best);
  return s.count;
}

typedef struct {
  pc_forest *forest;
  double *scores;
} turn;

static void grow_part(const void *job, pc_part part) {
  const turn *given = job;
  pc_share share = pc_share_of(PC_FOREST_BATCH, part);
  for (size_t k = share.first; k < share.end; k++) {
    pc_forest_tree *tree = &given->forest->trees[k];
    tree->bytes_end = tree->bytes;
    tree->visits = 0;
    while (tree->waiting_count > 0 && tree->visits < TURN_VISITS &&
           tree->bytes_end - tree->bytes < TURN_BYTES)
      tree->visits += grow_node(given->forest, tree, given->scores) * given->forest->tries;
  }
}

bool pc_forest_grow(pc_forest *forest, double *scores) {
  const double visits_per_try = 200; /* for each row, over all depths and trees */
  pc_share_visits(grow_part, &(turn){forest, scores},
                  visits_per_try * (double)forest->block->rows * (double)forest->tries, PC_FOREST_BATCH);
  size_t waiting = 0;
  for (size_t k = 0; k < PC_FOREST_BATCH; k++)
    waiting += forest->trees[k].waiting_count;
  return waiting == 0;
}
