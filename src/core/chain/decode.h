/* From a chain's scores to the tags that suit a loss. Among equals, the earliest tag wins. */
#ifndef PACILE_CORE_CHAIN_DECODE_H
#define PACILE_CORE_CHAIN_DECODE_H

#include <stdbool.h>

#include "core/chain/lattice.h"

#define PC_NO_TAG UINT32_MAX
/* What an illegal step costs. It is finite, so that there is a best path even when none is legal. */
#define PC_ILLEGAL (-0x1p30)

/* The tags that spell one type of span. Without `last`, a span is `first` and any number of `inside`. */
typedef struct {
  uint32_t single, first, inside, last;
} pc_span_type;

typedef struct {
  /* 0 or PC_ILLEGAL for each tag after each tag (tags × stride), at the start and at the end. */
  double *steps, *start, *end;
  double *scored_steps; /* steps + transitions */
  pc_span_type *types;
  size_t type_count;
  uint32_t outside;
} pc_grammar;

/* The likeliest legal path, by Viterbi's algorithm. `scores` is length × stride, and is overwritten. */
void pc_best_path(const pc_graph *graph, const pc_grammar *grammar, double *scores, size_t length,
                  uint32_t *path);

/* After the forward pass alone: whether a legal path has well over half of the probability. Each of its tags
 * then has too, so it is the path that pc_decode_tokens would find. */
bool pc_find_dominant_path(const pc_graph *graph, const pc_grammar *grammar, const pc_lattice *lattice,
                           uint32_t *path);

/* These take a lattice after forward-backward. */

double pc_path_probability(const pc_graph *graph, const pc_lattice *lattice, const uint32_t *path);

/* The legal path with the fewest wrong tags to expect, and their share. It overwrites lattice->forward. */
double pc_decode_tokens(const pc_graph *graph, const pc_grammar *grammar, const pc_lattice *lattice,
                        uint32_t *path);

/* The spans with about the highest F1 to expect, and one minus that F1. It overwrites lattice->forward. */
double pc_decode_spans(const pc_graph *graph, const pc_grammar *grammar, const pc_lattice *lattice,
                       uint32_t *path);

#endif
