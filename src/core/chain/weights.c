#include "core/chain/weights.h"

#include "core/chain/lanes.h"
#include "core/chain/lattice.h"
#include "core/matrix.h"

pc_token_rows pc_gather_rows(const pc_weights *weights, const uint32_t *features, size_t width,
                             pc_feature_row *buffer) {
  size_t full = 0, listed = 0, stride = weights->stride;
  for (size_t k = 0; k < width; k++) {
    pc_feature_row row = weights->rows[features[k]];
    __builtin_prefetch(weights->cells + row.first);
    buffer[full] = buffer[width - 1 - listed] = row;
    full += row.count == stride;
    listed += row.count - (size_t)1 < stride - 1;
  }
  return (pc_token_rows){buffer, width, full, listed};
}

PC_INLINE void add_full_rows(const float *cells, pc_token_rows token, size_t vectors, float *out) {
  pc_floats sum[8] = {{0}};
  for (size_t k = 0; k < token.full; k++) {
    PC_UNROLL for (size_t v = 0; v < vectors; v++) sum[v] +=
        ((const pc_floats *)(cells + token.rows[k].first))[v];
  }
  PC_UNROLL for (size_t v = 0; v < vectors; v++)((pc_floats *)out)[v] = sum[v];
}

static PC_CLONED void score_token(const pc_weights *weights, pc_token_rows token, const double *numbers,
                                  double *scores) {
  size_t stride = weights->stride, j = 0;
  _Alignas(32) float sums[PC_MOST_TAGS];
  for (; j + 64 <= stride; j += 64)
    add_full_rows(weights->cells + j, token, 8, sums + j);
  for (; j + 24 <= stride; j += 24)
    add_full_rows(weights->cells + j, token, 3, sums + j);
  for (; j < stride; j += PC_FLOATS)
    add_full_rows(weights->cells + j, token, 1, sums + j);
  for (size_t k = token.width - token.listed; k < token.width; k++)
    for (size_t c = token.rows[k].first; c < token.rows[k].first + token.rows[k].count; c++)
      sums[weights->cell_tags[c]] += weights->cells[c];
  uint32_t chosen[PC_MOST_NUMBERS];
  pc_combine(numbers, chosen, pc_choose_beyond(numbers, weights->number_count, 0, chosen),
             weights->number_weights, stride, false, scores);
  for (j = 0; j < stride; j++)
    scores[j] += sums[j];
}

void pc_score_token(const pc_weights *weights, pc_token_rows token, const double *numbers, double *scores) {
  score_token(weights, token, numbers, scores);
}

/* In three sweeps over a few tokens at a time, so that they wait for memory together. */
void pc_score_example(const pc_weights *weights, const pc_example *example, double *scores) {
  enum { MOST_TOKENS = 16 };
  pc_feature_row rows[PC_MOST_TOKEN_FEATURES];
  pc_token_rows tokens[MOST_TOKENS];
  size_t width = example->width, run = pc_min_size(MOST_TOKENS, PC_MOST_TOKEN_FEATURES / width);
  for (size_t first = 0; first < example->length; first += run) {
    const uint32_t *features = example->features + first * width;
    size_t count = pc_min_size(run, example->length - first);
    for (size_t k = 0; k < count * width; k++)
      __builtin_prefetch(&weights->rows[features[k]]);
    for (size_t t = 0; t < count; t++)
      tokens[t] = pc_gather_rows(weights, features + t * width, width, rows + t * width);
    for (size_t t = first; t < first + count; t++)
      score_token(weights, tokens[t - first], example->numbers + t * example->number_count,
                  scores + t * weights->stride);
  }
}
