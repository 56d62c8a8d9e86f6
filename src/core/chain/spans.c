/*
 * Decoding for span F1. If k spans are chosen, span s is true with probability p_s, and the truth then has
 * n_s spans on average, the F1 to expect is about Σ 2 p_s / (k + n_s). A further span raises that when its
 * probability is above a threshold of about half the F1. So this tries a few thresholds, finds for each the
 * spans that clear it by most, and keeps the best of those sets, or no span at all, whose F1 is the
 * probability that there is none.
 */
#include <string.h>

#include "core/chain/decode.h"
#include "core/chain/lanes.h"

static const double THRESHOLDS[] = {0.45, 0.35, 0.25, 0.15, 0.05};
enum { THRESHOLD_COUNT = sizeof THRESHOLDS / sizeof *THRESHOLDS };

/* What is kept for each token. It fits in the shortest row of a lattice. */
typedef struct __attribute__((may_alias)) {
  double probability; /* of the likeliest span that starts here */
  size_t last;
  const pc_span_type *type;
  double starts_before, starts_through; /* the spans to expect that start before here, and up to here */
  double gain;                          /* the most by which spans from here on can clear the threshold */
  bool taken;
} place;

_Static_assert(sizeof(place) <= PC_FLOATS * sizeof(double), "a place must fit in a row");

static void offer(place *start, const pc_span_type *type, size_t last, double probability) {
  if (probability > start->probability) {
    start->probability = probability;
    start->last = last;
    start->type = type;
  }
}

/* Offers each span of one type from token t, while a longer one could still be the likeliest. */
static void follow(const pc_graph *graph, const pc_lattice *lattice, const pc_span_type *type, size_t t,
                   place *start) {
  uint32_t tag = type->first;
  for (double open = lattice->marginals[t * graph->stride + tag]; open > start->probability; t++) {
    bool more = t + 1 < lattice->length;
    double going_on = more && type->inside != PC_NO_TAG
                          ? open * pc_next_probability(graph, lattice, t + 1, tag, type->inside)
                          : 0;
    if (type->last == PC_NO_TAG)
      offer(start, type, t, open - going_on);
    else if (more)
      offer(start, type, t + 1, open * pc_next_probability(graph, lattice, t + 1, tag, type->last));
    open = going_on;
    tag = type->inside;
  }
}

static void find_candidates(const pc_graph *graph, const pc_grammar *grammar, const pc_lattice *lattice,
                            place *places) {
  double starts = 0;
  for (size_t t = 0; t < lattice->length; t++) {
    const double *marginals = lattice->marginals + t * graph->stride;
    places[t] = (place){.probability = THRESHOLDS[THRESHOLD_COUNT - 1], .starts_before = starts};
    for (const pc_span_type *type = grammar->types; type < grammar->types + grammar->type_count; type++) {
      if (type->single != PC_NO_TAG) {
        starts += marginals[type->single];
        offer(&places[t], type, t, marginals[type->single]);
      }
      if (type->first != PC_NO_TAG) {
        starts += marginals[type->first];
        follow(graph, lattice, type, t, &places[t]);
      }
    }
    places[t].starts_through = starts;
  }
}

static size_t after(const place *places, size_t t) {
  return places[t].taken ? places[t].last + 1 : t + 1;
}

/* Marks the spans that clear the threshold by most without overlapping, and returns their expected F1. */
static double choose(place *places, size_t length, double threshold) {
  for (size_t t = length; t-- > 0;) {
    place *here = &places[t];
    double without = t + 1 < length ? places[t + 1].gain : 0,
           with = here->probability - threshold + (here->last + 1 < length ? places[here->last + 1].gain : 0);
    here->taken = here->type && with > without;
    here->gain = here->taken ? with : without;
  }
  double chosen = 0, f1 = 0, starts = places[length - 1].starts_through;
  for (size_t t = 0; t < length; t = after(places, t))
    chosen += places[t].taken;
  for (size_t t = 0; t < length; t = after(places, t))
    if (places[t].taken) {
      double others = starts - (places[places[t].last].starts_through - places[t].starts_before);
      f1 += 2 * places[t].probability / (chosen + 1 + others);
    }
  return f1;
}

static void spell(const place *span, size_t first, uint32_t *path) {
  const pc_span_type *type = span->type;
  path[first] = first == span->last && type->single != PC_NO_TAG ? type->single : type->first;
  for (size_t t = first + 1; t <= span->last; t++)
    path[t] = t == span->last && type->last != PC_NO_TAG ? type->last : type->inside;
}

double pc_decode_spans(const pc_graph *graph, const pc_grammar *grammar, const pc_lattice *lattice,
                       uint32_t *path) {
  size_t length = lattice->length;
  for (size_t t = 0; t < length; t++)
    path[t] = grammar->outside;
  double best = pc_path_probability(graph, lattice, path);
  place *places = (place *)lattice->forward;
  find_candidates(graph, grammar, lattice, places);
  size_t best_threshold = THRESHOLD_COUNT;
  for (size_t threshold = 0; threshold < THRESHOLD_COUNT; threshold++) {
    double f1 = choose(places, length, THRESHOLDS[threshold]);
    best_threshold = f1 > best ? threshold : best_threshold;
    best = f1 > best ? f1 : best;
  }
  if (best_threshold < THRESHOLD_COUNT) {
    choose(places, length, THRESHOLDS[best_threshold]);
    for (size_t t = 0; t < length; t = after(places, t))
      if (places[t].taken)
        spell(&places[t], t, path);
  }
  return 1 - best;
}
