/*
 * Forward-backward on a linear chain. A path y has a probability proportional to
 * exp(Σ_t scores[t][y_t] + Σ_t transitions[y_{t-1}][y_t]).
 */
#ifndef PACILE_CORE_CHAIN_LATTICE_H
#define PACILE_CORE_CHAIN_LATTICE_H

#include <stddef.h>
#include <stdint.h>

enum { PC_MOST_TAGS = 2048 };

/* No weight lies further from zero. That keeps every product in forward-backward within a double's range. */
#define PC_WEIGHT_LIMIT 32.0

/* Each array is tags × stride, with zeros in its padding. */
typedef struct {
  size_t tags, stride;
  double *transitions;
  double *factors, *reversed; /* exp(transitions), and its transpose */
} pc_graph;

/* Lays a graph over 3 · tags · stride zeros. */
pc_graph pc_graph_in(double *buffer, size_t tags);
/* Brings the transitions within the limit, and makes the factors from them. */
void pc_graph_refresh(const pc_graph *graph);

/* Each array is length × stride. */
typedef struct {
  size_t length;
  double *potentials; /* the scores at first; then their exponentials, times `backward` */
  double *forward, *backward, *marginals;
} pc_lattice;

/* Lays a lattice over 4 · length · stride cells. */
pc_lattice pc_lattice_in(double *buffer, size_t length, size_t stride);

/*
 * Afterwards P(y_{t-1} = i, y_t = j) = forward[t-1][i] · factors[i][j] · potentials[t][j]. A tag whose
 * probability is at most `negligible` is left out of the sums at the next token.
 */
void pc_forward_backward(const pc_graph *graph, const pc_lattice *lattice, double negligible);
/* Its two halves, with no tag left out. */
void pc_forward(const pc_graph *graph, const pc_lattice *lattice);
void pc_backward(const pc_graph *graph, const pc_lattice *lattice);

/* P(y_t = j | y_{t-1} = i) */
static inline double pc_next_probability(const pc_graph *graph, const pc_lattice *lattice, size_t t, size_t i,
                                         size_t j) {
  size_t stride = graph->stride;
  return graph->factors[i * stride + j] * lattice->potentials[t * stride + j] /
         lattice->backward[(t - 1) * stride + i];
}

#endif
