#include "core/chain/decode.h"

#include <math.h>
#include <string.h>

#include "core/chain/lanes.h"

/* The first i with the largest a[i] + b[i · step]. */
static uint32_t best_sum(const double *a, const double *b, size_t step, size_t count) {
  size_t best = 0;
  double most = a[0] + b[0];
  for (size_t i = 1; i < count; i++) {
    double sum = a[i] + b[i * step];
    best = sum > most ? i : best;
    most = sum > most ? sum : most;
  }
  return (uint32_t)best;
}

/* row[j] += the largest before[i] + steps[i][j]. */
PC_INLINE void add_best_step(const double *before, const double *steps, size_t tags, size_t stride,
                             double *row) {
  double most[PC_MOST_TAGS];
  for (size_t j = 0; j < stride; j++)
    most[j] = before[0] + steps[j];
  for (size_t i = 1; i < tags; i++)
    for (size_t j = 0; j < stride; j++) {
      double sum = before[i] + steps[i * stride + j];
      most[j] = sum > most[j] ? sum : most[j];
    }
  for (size_t j = 0; j < tags; j++)
    row[j] += most[j];
}

/* Keeps only the best sums, which vectorises, and finds each step again on the way back. */
static PC_CLONED void max_sum(const pc_graph *graph, const pc_grammar *grammar, const double *steps,
                              double *sums, size_t length, uint32_t *path) {
  size_t tags = graph->tags, stride = graph->stride;
  for (size_t j = 0; j < tags; j++)
    sums[j] += grammar->start[j];
  for (size_t t = 1; t < length; t++)
    add_best_step(sums + (t - 1) * stride, steps, tags, stride, sums + t * stride);
  path[length - 1] = best_sum(sums + (length - 1) * stride, grammar->end, 1, tags);
  for (size_t t = length - 1; t > 0; t--)
    path[t - 1] = best_sum(sums + (t - 1) * stride, steps + path[t], stride, tags);
}

void pc_best_path(const pc_graph *graph, const pc_grammar *grammar, double *scores, size_t length,
                  uint32_t *path) {
  max_sum(graph, grammar, grammar->scored_steps, scores, length, path);
}

bool pc_find_dominant_path(const pc_graph *graph, const pc_grammar *grammar, const pc_lattice *lattice,
                           uint32_t *path) {
  const double dominant = 0.51;
  size_t stride = graph->stride;
  double probability = 1;
  for (size_t t = lattice->length; t-- > 0;) {
    /* P(y_t = i | the later tags) is forward[t][i] · factors[i][next] · scale. */
    bool is_last = t + 1 == lattice->length;
    size_t next = is_last ? 0 : path[t + 1], at = (t + 1) * stride + next, tag = 0;
    const double *own = lattice->forward + t * stride, *factors = graph->reversed + next * stride;
    double scale = probability * (is_last ? 1 : lattice->potentials[at] / lattice->forward[at]);
    while (tag < graph->tags && !((probability = own[tag] * (is_last ? 1 : factors[tag]) * scale) > dominant))
      tag++;
    if (tag == graph->tags || (is_last ? grammar->end[tag] : grammar->steps[tag * stride + next]) != 0)
      return false;
    path[t] = (uint32_t)tag;
  }
  return grammar->start[path[0]] == 0;
}

double pc_path_probability(const pc_graph *graph, const pc_lattice *lattice, const uint32_t *path) {
  double probability = lattice->marginals[path[0]];
  for (size_t t = 1; t < lattice->length; t++)
    probability *= pc_next_probability(graph, lattice, t, path[t - 1], path[t]);
  return probability;
}

double pc_decode_tokens(const pc_graph *graph, const pc_grammar *grammar, const pc_lattice *lattice,
                        uint32_t *path) {
  const double zero = 0;
  size_t stride = graph->stride, length = lattice->length;
  bool legal = true;
  for (size_t t = 0; t < length; t++) {
    path[t] = best_sum(lattice->marginals + t * stride, &zero, 0, graph->tags);
    legal = legal && (t == 0 ? grammar->start : grammar->steps + path[t - 1] * stride)[path[t]] == 0;
  }
  if (!legal || grammar->end[path[length - 1]] != 0) {
    memcpy(lattice->forward, lattice->marginals, length * stride * sizeof(double));
    max_sum(graph, grammar, grammar->steps, lattice->forward, length, path);
  }
  double right = 0;
  for (size_t t = 0; t < length; t++)
    right += lattice->marginals[t * stride + path[t]];
  return 1 - right / (double)length;
}
