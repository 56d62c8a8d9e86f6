#include "core/chain/lattice.h"

#include "core/chain/lanes.h"

/* A score this far below a token's best counts as no lower: transitions can't make up half of the gap. */
static const double WIDEST_GAP = 8 * PC_WEIGHT_LIMIT;

/* (e^(x/1024))^1024 by a Taylor series: only sums and products, unlike any library's exp. */
PC_INLINE void exponentiate(const double *values, size_t count, double *out) {
  for (size_t k = 0; k < count; k += PC_DOUBLES) {
    pc_doubles r = *(const pc_doubles *)(values + k) * (1. / 1024), square = r * r;
    *(pc_doubles *)(out + k) =
        (1 + r) +
        square * ((0.5 + r * (1. / 6)) + square * ((1. / 24 + r * (1. / 120)) + square * (1. / 720)));
  }
  /* In a loop of their own, more of these long chains overlap. */
  for (pc_doubles *power = (pc_doubles *)out; power < (pc_doubles *)(out + count); power += 2) {
    pc_doubles left = power[0], right = power[1];
    PC_UNROLL for (int doubling = 0; doubling < 5; doubling++) {
      left *= left, right *= right;
      left *= left, right *= right;
    }
    power[0] = left, power[1] = right;
  }
}

pc_graph pc_graph_in(double *buffer, size_t tags) {
  size_t stride = pc_stride_for(tags);
  return (pc_graph){tags, stride, buffer, buffer + tags * stride, buffer + 2 * tags * stride};
}

static PC_CLONED void refresh(const pc_graph *graph) {
  size_t tags = graph->tags, stride = graph->stride;
  for (size_t k = 0; k < tags * stride; k++) {
    double weight = graph->transitions[k];
    weight = weight > -PC_WEIGHT_LIMIT ? weight : -PC_WEIGHT_LIMIT;
    graph->transitions[k] = weight < PC_WEIGHT_LIMIT ? weight : PC_WEIGHT_LIMIT;
  }
  exponentiate(graph->transitions, tags * stride, graph->factors);
  for (size_t i = 0; i < tags; i++) {
    for (size_t j = 0; j < tags; j++)
      graph->reversed[j * stride + i] = graph->factors[i * stride + j];
    for (size_t j = tags; j < stride; j++)
      graph->factors[i * stride + j] = 0;
  }
}

void pc_graph_refresh(const pc_graph *graph) {
  refresh(graph);
}

pc_lattice pc_lattice_in(double *buffer, size_t length, size_t stride) {
  size_t cells = length * stride;
  return (pc_lattice){length, buffer, buffer + cells, buffer + 2 * cells, buffer + 3 * cells};
}

PC_INLINE double largest(const double *row, size_t stride) {
  double most[PC_DOUBLES] = {row[0], row[1], row[2], row[3]};
  for (size_t j = PC_DOUBLES; j < stride; j += PC_DOUBLES) {
    PC_UNROLL for (size_t v = 0; v < PC_DOUBLES; v++) most[v] = row[j + v] > most[v] ? row[j + v] : most[v];
  }
  double left = most[0] > most[1] ? most[0] : most[1], right = most[2] > most[3] ? most[2] : most[3];
  return left > right ? left : right;
}

/* Turns each token's scores into exp(score − best score). */
PC_INLINE void make_potentials(const pc_graph *graph, const pc_lattice *lattice) {
  size_t tags = graph->tags, stride = graph->stride;
  for (double *row = lattice->potentials; row < lattice->potentials + lattice->length * stride;
       row += stride) {
    for (size_t j = tags; j < stride; j++)
      row[j] = row[0];
    double best = largest(row, stride);
    for (size_t j = 0; j < stride; j++)
      row[j] = row[j] - best > -WIDEST_GAP ? row[j] - best : -WIDEST_GAP;
  }
  exponentiate(lattice->potentials, lattice->length * stride, lattice->potentials);
}

/* Sums the rows of `steps` times their factors, over the tags whose chances are not negligible. */
PC_INLINE void take_step(const pc_graph *graph, const double *steps, const double *factors,
                         const double *chances, double negligible, size_t t, double *out) {
  uint32_t chosen[PC_MOST_TAGS];
  if (negligible > 0)
    pc_combine(factors, chosen, pc_choose_beyond(chances, graph->tags, negligible, chosen), steps,
               graph->stride, t % 2, out);
  else
    pc_combine(factors, NULL, graph->tags, steps, graph->stride, t % 2, out);
}

/* Scales each row of `forward` to a sum of 1, so that no length underflows, and the potentials with it. */
static PC_CLONED void go_forward(const pc_graph *graph, const pc_lattice *lattice, double negligible) {
  size_t tags = graph->tags, stride = graph->stride;
  make_potentials(graph, lattice);
  for (size_t t = 0; t < lattice->length; t++) {
    double *row = lattice->forward + t * stride;
    for (size_t j = 0; t == 0 && j < stride; j++)
      row[j] = j < tags;
    if (t > 0)
      take_step(graph, graph->factors, row - stride, row - stride, negligible, t, row);
    pc_doubles *cells = (pc_doubles *)row, *potentials = (pc_doubles *)(lattice->potentials + t * stride),
               sum = {0};
    for (size_t v = 0; v < stride / PC_DOUBLES; v++) {
      cells[v] *= potentials[v];
      sum += cells[v];
    }
    double scale = 1 / ((sum[0] + sum[1]) + (sum[2] + sum[3]));
    for (size_t v = 0; v < stride / PC_DOUBLES; v++) {
      cells[v] *= scale;
      potentials[v] *= scale;
    }
  }
}

static PC_CLONED void go_backward(const pc_graph *graph, const pc_lattice *lattice, double negligible) {
  size_t tags = graph->tags, stride = graph->stride;
  for (size_t t = lattice->length; t-- > 0;) {
    size_t at = t * stride, next = at + stride;
    if (t + 1 < lattice->length)
      take_step(graph, graph->reversed, lattice->potentials + next, lattice->marginals + next, negligible, t,
                lattice->backward + at);
    for (size_t j = 0; t + 1 == lattice->length && j < stride; j++)
      lattice->backward[at + j] = j < tags;
    for (size_t j = at; j < next; j += PC_DOUBLES) {
      pc_doubles backward = *(pc_doubles *)(lattice->backward + j);
      *(pc_doubles *)(lattice->potentials + j) *= backward;
      *(pc_doubles *)(lattice->marginals + j) = *(pc_doubles *)(lattice->forward + j) * backward;
    }
  }
}

void pc_forward(const pc_graph *graph, const pc_lattice *lattice) {
  go_forward(graph, lattice, 0);
}

void pc_backward(const pc_graph *graph, const pc_lattice *lattice) {
  go_backward(graph, lattice, 0);
}

void pc_forward_backward(const pc_graph *graph, const pc_lattice *lattice, double negligible) {
  go_forward(graph, lattice, negligible);
  go_backward(graph, lattice, negligible);
}
