/* A chain's weights on the features of tokens, and the scores that they give. */
#ifndef PACILE_CORE_CHAIN_WEIGHTS_H
#define PACILE_CORE_CHAIN_WEIGHTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/*
 * A finished weight is a whole number of 1/256ths within PC_WEIGHT_LIMIT. A token's weights then add up
 * exactly in a float, in any order.
 */
enum { PC_WEIGHT_UNITS = 256, PC_MOST_TOKEN_FEATURES = 2048, PC_MOST_NUMBERS = 4096 };

/* A sequence as the chain sees it. */
typedef struct {
  size_t length, width, number_count;
  uint32_t *features; /* length × width; 0 is no feature */
  double *numbers;    /* length × number_count */
  uint32_t *tags;     /* NULL if they are not known */
} pc_example;

/* A feature's cells. A full row has `stride` of them, one for each tag in order. Any other lists its tags. */
typedef struct {
  uint32_t first, count;
} pc_feature_row;

typedef struct {
  size_t tags, stride, features, number_count;
  pc_feature_row *rows; /* features + 1, of which the first is empty */
  float *cells;
  uint16_t *cell_tags;
  double *number_weights; /* number_count × stride */
} pc_weights;

/* The full rows come first among the cells, so that they stay aligned. This counts and places them. */
typedef struct {
  size_t full, listed;
} pc_cell_count;

/* Whether so many tags are better kept as a full row. */
static inline bool pc_fills_row(size_t count, size_t stride) {
  return 4 * count >= stride + 4;
}

static inline pc_feature_row pc_place_row(pc_cell_count *next, size_t count, bool full, size_t stride) {
  size_t *end = full ? &next->full : &next->listed, cells = full ? stride : count;
  *end += cells;
  return (pc_feature_row){(uint32_t)(*end - cells), (uint32_t)cells};
}

/* A token's rows, sorted so that the loops over them need not branch. */
typedef struct {
  pc_feature_row *rows; /* the full ones from the start, and the others from the end */
  size_t width, full, listed;
} pc_token_rows;

pc_token_rows pc_gather_rows(const pc_weights *weights, const uint32_t *features, size_t width,
                             pc_feature_row *buffer);

/* Writes a token's `stride` scores: the part of its numbers, plus the sum of its rows. */
void pc_score_token(const pc_weights *weights, pc_token_rows token, const double *numbers, double *scores);

/* Writes each token's `stride` scores. */
void pc_score_example(const pc_weights *weights, const pc_example *example, double *scores);

#endif
