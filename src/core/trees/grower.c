/* The half of a grower that sees only sums. */
#include "core/trees/grower.h"

#include <string.h>

/* Where the means are near 0 or 1 the weights vanish, and a Newton step overshoots. */
static const double MOST_LINKED_STEP = 8;

void pc_grower_lay_out(pc_grower *grower, pc_arena *arena) {
  const pc_growth *growth = &grower->growth;
  size_t features = grower->binning->feature_count, nodes = 2 * growth->leaves - 1;
  grower->width = growth->together ? PC_WIDE : PC_NARROW;
  size_t size = pc_histogram_size(grower->binning, grower->width), outputs = pc_leaf_outputs(grower);
  size_t histogram_sums = growth->batch * size + PC_CODES * grower->width;
  size_t leaf_sums = growth->leaves * outputs * PC_NARROW;
  grower->sums_stride = histogram_sums > leaf_sums ? histogram_sums : leaf_sums;
  grower->choice.features = pc_reserve(arena, features, 1, sizeof(uint32_t));
  grower->choice.places = pc_reserve(arena, features, 1, sizeof(uint32_t));
  grower->choice.first_slots = pc_reserve(arena, features, 1, sizeof(uint32_t));
  grower->choice.runs = pc_reserve(arena, features + 1, 1, sizeof *grower->choice.runs);
  grower->gains = pc_reserve(arena, features, 1, sizeof *grower->gains);
  grower->sketch = pc_reserve(arena, outputs, PC_WIDE, sizeof *grower->sketch);
  grower->nodes = pc_reserve(arena, nodes, 1, sizeof *grower->nodes);
  grower->parents = pc_reserve(arena, 2, growth->leaves, sizeof *grower->parents);
  grower->histograms = pc_reserve(arena, growth->leaves, size, sizeof *grower->histograms);
  grower->sums = pc_reserve(arena, growth->shards, grower->sums_stride, sizeof *grower->sums);
  grower->values = pc_reserve(arena, growth->leaves, outputs, sizeof *grower->values);
  grower->cells = pc_reserve(arena, growth->rows, grower->width, sizeof *grower->cells);
  grower->order.rows = pc_reserve(arena, growth->rows, 1, sizeof(uint32_t));
  grower->order.spare = pc_reserve(arena, growth->rows, 1, sizeof(uint32_t));
  grower->spans = pc_reserve(arena, growth->shards * PC_ROLES, nodes, sizeof *grower->spans);
  grower->held_errors = pc_reserve(arena, growth->shards, 1, sizeof *grower->held_errors);
}

static void add_to_runs(pc_choice *choice, const pc_feature *feature) {
  uint32_t first = PC_FIRST_SLOT_CELL + feature->first_slot;
  if (choice->runs[choice->run_count - 1].end != first)
    choice->runs[choice->run_count++].first = first;
  choice->runs[choice->run_count - 1].end = first + feature->codes;
}

/* A small share would seldom draw the few features that matter together. So those that have lately gained
 * twice an even part join the draw. */
static void choose_features(pc_grower *grower, pc_rng *rng) {
  const double small_share = 0.5, fading = 0.8;
  pc_choice *choice = &grower->choice;
  size_t all = grower->binning->feature_count;
  size_t wanted = (size_t)ceil(grower->growth.feature_share * (double)all), undrawn = wanted;
  double proven =
      grower->growth.feature_share < small_share ? 2 * pc_sum(grower->gains, all) / (double)wanted : INFINITY;
  choice->count = choice->dense_count = 0;
  choice->runs[0] = (pc_span){0, PC_FIRST_SLOT_CELL};
  choice->run_count = 1;
  for (size_t f = 0; f < all; f++) {
    const pc_feature *feature = &grower->binning->features[f];
    bool is_drawn = pc_rng_uniform(rng) * (double)(all - f) < (double)undrawn;
    bool is_chosen = is_drawn || grower->gains[f] > proven;
    undrawn -= is_drawn;
    grower->gains[f] *= fading;
    if (is_chosen || feature->is_sparse)
      add_to_runs(choice, feature);
    if (!is_chosen)
      continue;
    choice->features[choice->count++] = (uint32_t)f;
    choice->places[choice->dense_count] = feature->place;
    choice->first_slots[choice->dense_count] = feature->first_slot;
    choice->dense_count += !feature->is_sparse;
  }
}

/* More outputs than a cell holds are projected at random, which keeps each split's gain in expectation. */
static void draw_sketch(pc_grower *grower, pc_rng *rng) {
  enum { RESIDUALS = PC_WIDE - 1 };
  size_t outputs = grower->growth.outputs;
  float size = 1 / sqrtf(RESIDUALS);
  memset(grower->sketch, 0, outputs * PC_WIDE * sizeof *grower->sketch);
  for (size_t k = 0; k < outputs; k++)
    for (size_t j = 0; j < RESIDUALS; j++)
      grower->sketch[k * PC_WIDE + j] = outputs <= RESIDUALS        ? (float)(j == k)
                                        : pc_rng_uniform(rng) < 0.5 ? size
                                                                    : -size;
}

void pc_grower_begin(pc_grower *grower, size_t output, pc_rng *rng) {
  grower->stage = PC_WANTS_HISTOGRAMS;
  grower->output = grower->growth.together ? 0 : output;
  grower->nodes[0] = (pc_growing_node){0};
  grower->split_count = grower->summed_splits = 0;
  grower->has_cells = false;
  choose_features(grower, rng);
  if (grower->growth.together)
    draw_sketch(grower, rng);
  memset(grower->sums, 0, grower->sums_stride * sizeof *grower->sums);
}

size_t pc_grower_sum_count(const pc_grower *grower) {
  if (grower->stage == PC_WANTS_LEAF_SUMS)
    return (grower->split_count + 1) * grower->growth.outputs * PC_NARROW;
  size_t wanted = grower->split_count == 0 ? 1 : grower->split_count - grower->summed_splits;
  return grower->stage == PC_GROWN ? 0 : wanted * pc_histogram_size(grower->binning, grower->width);
}

static double *histogram_of(const pc_grower *grower, const pc_growing_node *node) {
  return grower->histograms + node->histogram * pc_histogram_size(grower->binning, grower->width);
}

static void find_split(const pc_grower *grower, pc_growing_node *node) {
  node->split = pc_best_split(histogram_of(grower, node), grower->width, grower->binning, &grower->choice,
                              grower->growth.limits);
}

/* Moves a histogram out of the sums, which it leaves at zero, and takes it from the rest of its parent's. */
static void take_histogram(const pc_grower *grower, double *sums, double *summed, double *rest) {
  pc_histogram_complete(sums, grower->width, grower->binning, &grower->choice);
  for (const pc_span *run = grower->choice.runs; run < grower->choice.runs + grower->choice.run_count;
       run++) {
    size_t first = run->first * grower->width, count = (run->end - run->first) * grower->width;
    memcpy(summed + first, sums + first, count * sizeof *sums);
    if (rest)
      pc_add_scaled(rest + first, sums + first, -1, count);
    memset(sums + first, 0, count * sizeof *sums);
  }
}

static void read_histograms(pc_grower *grower) {
  size_t width = grower->width, size = pc_histogram_size(grower->binning, width);
  double *sums = grower->sums;
  if (grower->split_count == 0) {
    take_histogram(grower, sums, grower->histograms, NULL);
    memcpy(grower->nodes->total, grower->histograms + PC_TOTAL_CELL * width, width * sizeof *sums);
    find_split(grower, grower->nodes);
  }
  for (; grower->summed_splits < grower->split_count; grower->summed_splits++, sums += size) {
    const pc_growing_node *parent = &grower->nodes[grower->parents[grower->summed_splits]];
    uint32_t lighter = pc_lighter_child(grower, parent);
    pc_growing_node *light = &grower->nodes[lighter],
                    *heavy = &grower->nodes[2 * parent->child + 1 - lighter];
    take_histogram(grower, sums, histogram_of(grower, light), histogram_of(grower, heavy));
    find_split(grower, light);
    find_split(grower, heavy);
  }
}

static bool split_best_leaf(pc_grower *grower) {
  pc_growing_node *nodes = grower->nodes, *best = NULL;
  uint32_t count = (uint32_t)(2 * grower->split_count + 1);
  for (pc_growing_node *node = nodes; node < nodes + count; node++)
    if (!node->child && node->split.gain > (best ? best->split.gain : 0))
      best = node;
  if (!best)
    return false;
  best->child = count;
  grower->gains[best->split.rule.feature] += best->split.gain;
  grower->parents[grower->split_count++] = (uint32_t)(best - nodes);
  nodes[count] = nodes[count + 1] = (pc_growing_node){.histogram = best->histogram};
  nodes[pc_lighter_child(grower, best)].histogram = (uint32_t)grower->split_count;
  for (size_t j = 0; j < grower->width; j++) {
    nodes[count].total[j] = best->split.left[j];
    nodes[count + 1].total[j] = best->total[j] - best->split.left[j];
  }
  return true;
}

static float leaf_value(const pc_growth *growth, const double cell[PC_NARROW]) {
  double step = cell[1] > 0 ? cell[0] / (cell[1] + growth->limits.penalty) : 0;
  if (growth->link != PC_IDENTITY)
    step = fmax(-MOST_LINKED_STEP, fmin(step, MOST_LINKED_STEP));
  return (float)(growth->rate * step);
}

/* A turn takes at most half of the splits that are left, so that the later ones can go where they gain most.
 */
static pc_stage grow(pc_grower *grower) {
  const pc_growth *growth = &grower->growth;
  read_histograms(grower);
  size_t turn = pc_min_size(growth->batch, (growth->leaves - grower->split_count) / 2);
  while (turn > 0 && split_best_leaf(grower))
    turn--;
  if (grower->summed_splits < grower->split_count && grower->split_count + 1 < growth->leaves)
    return PC_WANTS_HISTOGRAMS;
  if (growth->together)
    return PC_WANTS_LEAF_SUMS;
  for (const pc_growing_node *node = grower->nodes; node <= grower->nodes + 2 * grower->split_count; node++)
    if (!node->child)
      grower->values[node->histogram] = leaf_value(growth, node->total);
  return PC_GROWN;
}

static void round_leaves(pc_grower *grower) {
  const int bits = 3;
  const float least_share = 1.0F / 8;
  size_t outputs = pc_leaf_outputs(grower);
  for (size_t leaf = 0; leaf <= grower->split_count; leaf++)
    pc_round_leaf(grower->values + leaf * outputs, outputs, bits, least_share);
}

void pc_grower_split(pc_grower *grower) {
  if (grower->stage == PC_WANTS_LEAF_SUMS)
    for (size_t k = 0; k < pc_grower_sum_count(grower) / PC_NARROW; k++)
      grower->values[k] = leaf_value(&grower->growth, grower->sums + k * PC_NARROW);
  grower->stage = grower->stage == PC_WANTS_HISTOGRAMS ? grow(grower) : PC_GROWN;
  if (grower->stage == PC_WANTS_LEAF_SUMS)
    memset(grower->sums, 0, pc_grower_sum_count(grower) * sizeof *grower->sums);
  else if (grower->stage == PC_GROWN && grower->growth.compact)
    round_leaves(grower);
}

size_t pc_grower_tree_size(const pc_grower *grower) {
  return grower->growth.leaves * (pc_node_size(0) + pc_node_size(pc_leaf_outputs(grower)));
}

uint8_t *pc_grower_write(pc_grower *grower, uint8_t *out) {
  uint32_t *waiting = grower->parents + grower->growth.leaves;
  size_t count = 1, outputs = pc_leaf_outputs(grower);
  for (waiting[0] = 0; count > 0;) {
    const pc_growing_node *node = &grower->nodes[waiting[--count]];
    if (node->child) {
      out = pc_write_split(out, grower->binning, &node->split.rule);
      waiting[count++] = node->child + 1;
      waiting[count++] = node->child;
    } else {
      out = pc_write_leaf(out, grower->values + node->histogram * outputs, grower->output, outputs);
    }
  }
  return out;
}
