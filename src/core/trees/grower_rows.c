/* The half of a grower that sees rows. Each shard of them keeps its own order and sums, so threads never
 * meet. */
#include <string.h>

#include "core/trees/grower.h"
#include "core/trees/work.h"

static const double LEAST_WEIGHT = 0x1p-24;

static pc_span *spans_of(const pc_grower *grower, size_t shard, size_t node) {
  return grower->spans + (shard * (2 * grower->growth.leaves - 1) + node) * PC_ROLES;
}

/* The loss's curvature at this mean. */
static inline double weight_at(pc_link link, double mean) {
  return link == PC_IDENTITY ? 1 : mean * (1 - mean) + LEAST_WEIGHT;
}

static void fill_narrow_cells(const pc_grower *grower, pc_span rows) {
  const size_t step = grower->growth.outputs;
  const double *means = grower->training.means + grower->output,
               *targets = grower->training.targets + grower->output;
  const pc_link link = grower->growth.link;
  float *cells = grower->cells;
  for (size_t i = rows.first; i < rows.end; i++) {
    cells[PC_NARROW * i] = (float)pc_on_grid(targets[i * step] - means[i * step]);
    cells[PC_NARROW * i + 1] = (float)pc_on_grid(weight_at(link, means[i * step]));
  }
}

/* The outputs share one weight, their mean. */
static void fill_wide_cells(const pc_grower *grower, pc_span rows) {
  const size_t outputs = grower->growth.outputs;
  for (size_t i = rows.first; i < rows.end; i++) {
    const double *means = grower->training.means + i * outputs,
                 *targets = grower->training.targets + i * outputs;
    float sketched[PC_WIDE] = {0}, *cell = grower->cells + i * PC_WIDE;
    double weight = 0;
    for (size_t k = 0; k < outputs; k++) {
      float residual = (float)(targets[k] - means[k]);
      for (size_t j = 0; j < PC_WIDE; j++)
        sketched[j] += residual * grower->sketch[k * PC_WIDE + j];
      weight += weight_at(grower->growth.link, means[k]);
    }
    for (size_t j = 0; j < PC_WIDE; j++)
      cell[j] = (float)pc_on_grid(sketched[j]);
    cell[PC_WIDE - 1] = (float)pc_on_grid(weight / (double)outputs);
  }
}

static double held_error(const pc_grower *grower, pc_span held) {
  double sum = 0;
  for (uint32_t k = held.first; k < held.end; k++) {
    size_t first = grower->order.rows[k] * grower->growth.outputs + grower->output;
    double square = 0;
    for (size_t j = first; j < first + pc_leaf_outputs(grower); j++) {
      double residual = grower->training.targets[j] - grower->training.means[j];
      square += residual * residual;
    }
    sum += pc_on_grid(square);
  }
  return sum;
}

/* Takes the shard's rows down the splits that they have not met. */
static void route(const pc_grower *grower, size_t shard) {
  const pc_block *block = grower->training.block;
  if (!grower->has_cells) {
    pc_share share = pc_share_of(block->rows, (pc_part){shard, grower->growth.shards});
    pc_span rows = {(uint32_t)share.first, (uint32_t)share.end}, *root = spans_of(grower, shard, 0);
    pc_order_rows(grower->order, rows, grower->training.fold, root);
    if (grower->stage == PC_WANTS_HISTOGRAMS)
      (grower->growth.together ? fill_wide_cells : fill_narrow_cells)(grower, rows);
    grower->held_errors[shard] = held_error(grower, root[PC_HELD]);
  }
  for (size_t k = grower->has_cells ? grower->routed_splits : 0; k < grower->split_count; k++) {
    const pc_growing_node *parent = &grower->nodes[grower->parents[k]];
    for (size_t role = 0; role < PC_ROLES; role++) {
      pc_span span = spans_of(grower, shard, grower->parents[k])[role];
      uint32_t middle = pc_partition(block, &parent->split.rule, grower->order, span);
      spans_of(grower, shard, parent->child)[role] = (pc_span){span.first, middle};
      spans_of(grower, shard, parent->child + 1)[role] = (pc_span){middle, span.end};
    }
  }
}

static void add_histogram(const pc_grower *grower, pc_span span, double *sums) {
  pc_histogram_add(sums, grower->width, grower->training.block, &grower->choice, grower->cells,
                   grower->order.rows + span.first, span.end - span.first);
}

static void add_leaf_sums(const pc_grower *grower, pc_span span, double *sums) {
  const size_t outputs = grower->growth.outputs;
  const pc_link link = grower->growth.link;
  for (uint32_t k = span.first; k < span.end; k++) {
    size_t first = grower->order.rows[k] * outputs;
    const double *means = grower->training.means + first, *targets = grower->training.targets + first;
    for (size_t j = 0; j < outputs; j++) {
      sums[PC_NARROW * j] += pc_on_grid(targets[j] - means[j]);
      sums[PC_NARROW * j + 1] += pc_on_grid(weight_at(link, means[j]));
    }
  }
}

static void add_shard(const pc_grower *grower, size_t shard, double *sums) {
  size_t size = pc_histogram_size(grower->binning, grower->width);
  route(grower, shard);
  if (grower->stage == PC_WANTS_LEAF_SUMS) {
    for (size_t k = 0; k <= 2 * grower->split_count; k++)
      if (!grower->nodes[k].child)
        add_leaf_sums(grower, spans_of(grower, shard, k)[PC_LEARNT],
                      sums + grower->nodes[k].histogram * grower->growth.outputs * PC_NARROW);
  } else if (grower->split_count == 0) {
    add_histogram(grower, spans_of(grower, shard, 0)[PC_LEARNT], sums);
  } else {
    for (size_t k = grower->summed_splits; k < grower->split_count; k++, sums += size) {
      uint32_t node = pc_lighter_child(grower, &grower->nodes[grower->parents[k]]);
      add_histogram(grower, spans_of(grower, shard, node)[PC_LEARNT], sums);
    }
  }
}

typedef struct {
  const pc_grower *grower;
  double *scores;
  size_t *parts; /* how many there turned out to be */
} turn;

static void add_part(const void *job, pc_part part) {
  const turn *given = job;
  double *sums = given->grower->sums + part.index * given->grower->sums_stride;
  if (part.index == 0)
    *given->parts = part.count;
  else
    memset(sums, 0, pc_grower_sum_count(given->grower) * sizeof *sums);
  pc_share shards = pc_share_of(given->grower->growth.shards, part);
  for (size_t shard = shards.first; shard < shards.end; shard++)
    add_shard(given->grower, shard, sums);
}

static double visits_per_row(const pc_grower *grower) {
  const pc_block *block = grower->training.block;
  double cells =
      (double)grower->choice.dense_count + (double)block->slot_capacity / (double)(block->rows + 1);
  return 4 + cells * (double)grower->width / PC_NARROW;
}

static double rows_to_add(const pc_grower *grower) {
  if (!grower->has_cells || grower->stage != PC_WANTS_HISTOGRAMS)
    return (double)grower->training.block->rows;
  double rows = 0;
  for (size_t k = grower->routed_splits; k < grower->split_count; k++) {
    const pc_span *span = spans_of(grower, 0, grower->parents[k]);
    rows += (double)(span->end - span->first) * (double)grower->growth.shards / 2;
  }
  return rows;
}

static void note_routed(pc_grower *grower) {
  grower->has_cells = true;
  grower->routed_splits = grower->split_count;
}

static void add_in_parts(pc_grower *grower, size_t most_parts) {
  size_t parts = 1, count = pc_grower_sum_count(grower);
  if (grower->stage == PC_GROWN)
    return;
  double visits =
      rows_to_add(grower) * visits_per_row(grower) - 2 * (double)count; /* less those of merging */
  pc_share_with_backoff(add_part, &(turn){grower, NULL, &parts}, visits, most_parts, &grower->backoff);
  note_routed(grower);
  for (size_t part = 1; part < parts; part++)
    pc_add_scaled(grower->sums, grower->sums + part * grower->sums_stride, 1, count);
}

void pc_grower_take(pc_grower *grower, pc_training_block training) {
  grower->training = training;
  grower->has_cells = false;
}

void pc_grower_add(pc_grower *grower) {
  add_in_parts(grower, grower->growth.shards);
}

typedef struct {
  pc_grower *const *growers;
  size_t count;
} grower_list;

static void grow_part(const void *job, pc_part part) {
  const grower_list *given = job;
  pc_share share = pc_share_of(given->count, part);
  for (size_t k = share.first; k < share.end; k++) {
    pc_grower *grower = given->growers[k];
    while (grower->stage != PC_GROWN) {
      add_in_parts(grower, part.count == 1 ? grower->growth.shards : 1);
      pc_grower_split(grower);
    }
  }
}

void pc_grow_all(pc_grower *const *growers, size_t count) {
  const double passes = 3, visits_per_sum = 4;
  double visits = 0;
  for (size_t k = 0; k < count; k++)
    visits += passes * (double)growers[k]->training.block->rows * visits_per_row(growers[k]) +
              visits_per_sum * (double)growers[k]->growth.leaves * (double)pc_grower_sum_count(growers[k]);
  pc_share_visits(grow_part, &(grower_list){growers, count}, visits, count);
}

static void score_leaf(const pc_grower *grower, pc_span span, const float *values, double *scores) {
  const size_t step = grower->growth.outputs, outputs = pc_leaf_outputs(grower);
  const uint32_t *rows = grower->order.rows;
  for (uint32_t k = span.first; outputs == 1 && k < span.end; k++)
    scores[rows[k] * step] += *values;
  for (uint32_t k = span.first; outputs > 1 && k < span.end; k++)
    for (size_t j = 0; j < outputs; j++)
      scores[rows[k] * step + j] += values[j];
}

static void score_part(const void *job, pc_part part) {
  const turn *given = job;
  const pc_grower *grower = given->grower;
  pc_share shards = pc_share_of(grower->growth.shards, part);
  for (size_t shard = shards.first; shard < shards.end; shard++) {
    route(grower, shard);
    for (size_t k = 0; k <= 2 * grower->split_count; k++)
      for (size_t role = 0; !grower->nodes[k].child && role < PC_ROLES; role++)
        score_leaf(grower, spans_of(grower, shard, k)[role],
                   grower->values + grower->nodes[k].histogram * pc_leaf_outputs(grower),
                   given->scores + grower->output);
  }
}

void pc_grower_score(pc_grower *grower, double *scores) {
  double visits = (double)grower->training.block->rows * (double)(3 + pc_leaf_outputs(grower));
  pc_share_with_backoff(score_part, &(turn){grower, scores, NULL}, visits, grower->growth.shards,
                        &grower->backoff);
  note_routed(grower);
}

double pc_grower_held_error(const pc_grower *grower) {
  return grower->has_cells ? pc_sum(grower->held_errors, grower->growth.shards) : 0;
}
