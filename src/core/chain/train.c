#include "core/chain/train.h"

#include <math.h>

#include "core/chain/features.h"
#include "core/chain/lanes.h"

enum { TALLY_BITS = 64, COMMON = 8 };

/* Every token has all the numbers, so their weights take smaller steps. */
static const double NUMBERS_RATE = 0.3;

void pc_tally_example(const pc_example *example, pc_tally *tallies) {
  for (size_t t = 0; t < example->length; t++)
    for (size_t k = 0; k < example->width; k++) {
      pc_tally *tally = &tallies[example->features[t * example->width + k]];
      tally->tags |= (uint64_t)1 << example->tags[t] % TALLY_BITS;
      tally->count++;
    }
}

/* Counts the tags that a feature was seen with, and lists them unless out is NULL. */
static size_t list_tags(pc_tally tally, size_t tags, uint16_t *out) {
  size_t count = 0;
  for (size_t base = 0; base < tags; base += TALLY_BITS)
    for (uint64_t bits = tally.tags; bits && base + (size_t)__builtin_ctzll(bits) < tags; bits &= bits - 1) {
      if (out)
        out[count] = (uint16_t)(base + (size_t)__builtin_ctzll(bits));
      count++;
    }
  return count;
}

static pc_feature_row place(pc_cell_count *next, pc_tally tally, size_t tags) {
  size_t count = list_tags(tally, tags, NULL), stride = pc_stride_for(tags);
  return pc_place_row(next, count, tally.count >= COMMON || pc_fills_row(count, stride), stride);
}

pc_cell_count pc_count_cells(const pc_tally *tallies, size_t features, size_t tags) {
  pc_cell_count count = {0, 0};
  for (size_t id = 1; id <= features; id++)
    place(&count, tallies[id], tags);
  return count;
}

void pc_lay_out_cells(const pc_tally *tallies, pc_cell_count count, const pc_weights *weights) {
  pc_cell_count next = {0, count.full};
  for (size_t id = 1; id <= weights->features; id++) {
    pc_feature_row row = weights->rows[id] = place(&next, tallies[id], weights->tags);
    if (row.count < weights->stride)
      list_tags(tallies[id], weights->tags, weights->cell_tags + row.first);
  }
}

size_t pc_learning_bytes(const pc_trainer *trainer, const pc_example *example) {
  return example->length * (4 * trainer->graph.stride * sizeof(double) + sizeof(pc_token_rows) +
                            example->width * sizeof(pc_feature_row));
}

/* A linear congruential generator is good enough, and the draws are many. */
static void drop_some(pc_trainer *trainer, const uint32_t *features, size_t width, uint32_t *kept) {
  uint64_t state = trainer->draws, dropped = (uint64_t)(fmin(trainer->settings.dropout, 1) * 0x1p32);
  for (size_t k = 0; k < width; k++) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    kept[k] = features[k] * ((k < PC_PLACE_KEYS + PC_WORD_KEYS) | (state >> 32 >= dropped));
  }
  trainer->draws = state;
}

/* In three sweeps, so that the tokens wait for memory together. */
static void score_tokens(pc_trainer *trainer, const pc_example *example, pc_token_rows *tokens,
                         double *scores) {
  pc_feature_row *rows = (pc_feature_row *)(tokens + example->length);
  size_t width = example->width;
  for (size_t k = 0; k < example->length * width; k++)
    __builtin_prefetch(&trainer->weights.rows[example->features[k]]);
  for (size_t t = 0; t < example->length; t++) {
    uint32_t kept[PC_MOST_TOKEN_FEATURES];
    drop_some(trainer, example->features + t * width, width, kept);
    tokens[t] = pc_gather_rows(&trainer->weights, kept, width, rows + t * width);
  }
  for (size_t t = 0; t < example->length; t++) {
    double *row = scores + t * trainer->graph.stride;
    pc_score_token(&trainer->weights, tokens[t], example->numbers + t * example->number_count, row);
    row[example->tags[t]] -= trainer->settings.margin;
  }
}

PC_INLINE void add_scaled(double *restrict target, const double *restrict source, double factor,
                          size_t stride) {
  for (size_t j = 0; j < stride; j += PC_DOUBLES)
    *(pc_doubles *)(target + j) += factor * *(const pc_doubles *)(source + j);
}

/* A transition's gradient is its factor times these sums, less the times that it was taken. */
PC_INLINE void count_transitions(pc_trainer *trainer, const pc_lattice *lattice, const uint32_t *tags,
                                 double negligible) {
  size_t stride = trainer->graph.stride;
  for (size_t t = 0; t + 1 < lattice->length; t++) {
    for (size_t i = 0; i < trainer->graph.tags; i++)
      if (lattice->marginals[t * stride + i] > negligible)
        add_scaled(trainer->shared.gradients + i * stride, lattice->potentials + (t + 1) * stride,
                   lattice->forward[t * stride + i], stride);
    trainer->shared.taken[tags[t] * stride + tags[t + 1]]++;
  }
}

PC_INLINE void update_vector(float *restrict cells, float *restrict squares, const float *restrict gradients,
                             float rate, float initial_squares) {
  for (size_t j = 0; j < PC_FLOATS; j++) {
    squares[j] += gradients[j] * gradients[j];
    cells[j] -= rate * gradients[j] / sqrtf(squares[j] + initial_squares);
  }
}

PC_INLINE void update_token(pc_trainer *trainer, pc_token_rows token, const double *gradients, float rate) {
  const pc_weights *weights = &trainer->weights;
  _Alignas(32) float narrow[PC_MOST_TAGS];
  float initial_squares = (float)trainer->settings.initial_squares;
  for (size_t j = 0; j < weights->stride; j++)
    narrow[j] = (float)gradients[j];
  for (size_t j = 0; j < weights->stride; j += PC_FLOATS) {
    bool counts = false;
    for (size_t v = 0; v < PC_FLOATS; v++)
      counts |= fabs(gradients[j + v]) > trainer->settings.least_gradient;
    for (size_t k = 0; counts && k < token.full; k++)
      update_vector(weights->cells + token.rows[k].first + j, trainer->squares + token.rows[k].first + j,
                    narrow + j, rate, initial_squares);
  }
  for (size_t k = token.width - token.listed; k < token.width; k++)
    for (size_t c = token.rows[k].first; c < token.rows[k].first + token.rows[k].count; c++) {
      float gradient = narrow[weights->cell_tags[c]];
      trainer->squares[c] += gradient * gradient;
      weights->cells[c] -= rate * gradient / sqrtf(trainer->squares[c] + initial_squares);
    }
}

PC_INLINE void update_doubles(double *restrict cells, double *restrict squares, double *restrict gradients,
                              size_t count, double rate, double initial_squares) {
  for (size_t k = 0; k < count; k++) {
    squares[k] += gradients[k] * gradients[k];
    cells[k] -= rate * gradients[k] / sqrt(squares[k] + initial_squares);
    gradients[k] = 0;
  }
}

PC_INLINE void update_shared(pc_trainer *trainer, double rate) {
  pc_shared_weights *shared = &trainer->shared;
  const pc_graph *graph = &trainer->graph;
  size_t pairs = graph->tags * graph->stride;
  for (size_t k = 0; k < pairs; k++) {
    shared->gradients[k] = shared->gradients[k] * graph->factors[k] - shared->taken[k];
    shared->taken[k] = 0;
  }
  update_doubles(graph->transitions, shared->squares, shared->gradients, pairs, rate,
                 trainer->settings.initial_squares);
  update_doubles(trainer->weights.number_weights, shared->squares + pairs, shared->gradients + pairs,
                 trainer->weights.number_count * graph->stride, rate * NUMBERS_RATE,
                 trainer->settings.initial_squares);
  pc_graph_refresh(graph);
  shared->tokens = 0;
}

static PC_CLONED void descend(pc_trainer *trainer, const pc_example *example, const pc_token_rows *tokens,
                              const pc_lattice *lattice, double rate) {
  size_t stride = trainer->graph.stride;
  double *number_gradients = trainer->shared.gradients + trainer->graph.tags * stride;
  count_transitions(trainer, lattice, example->tags, trainer->settings.negligible);
  for (size_t t = 0; t < example->length; t++) {
    double *gradients = lattice->marginals + t * stride;
    gradients[example->tags[t]] -= 1;
    if (-gradients[example->tags[t]] <= trainer->settings.least_gradient)
      continue;
    update_token(trainer, tokens[t], gradients, (float)rate);
    for (size_t k = 0; k < example->number_count; k++)
      add_scaled(number_gradients + k * stride, gradients, example->numbers[t * example->number_count + k],
                 stride);
  }
  trainer->shared.tokens += example->length;
  if (trainer->shared.tokens >= 2 * trainer->graph.tags)
    update_shared(trainer, rate);
}

void pc_learn(pc_trainer *trainer, const pc_example *example, double rate, void *buffer) {
  pc_lattice lattice = pc_lattice_in(buffer, example->length, trainer->graph.stride);
  pc_token_rows *tokens = (pc_token_rows *)(lattice.marginals + example->length * trainer->graph.stride);
  score_tokens(trainer, example, tokens, lattice.potentials);
  pc_forward_backward(&trainer->graph, &lattice, trainer->settings.negligible);
  descend(trainer, example, tokens, &lattice, rate);
}
