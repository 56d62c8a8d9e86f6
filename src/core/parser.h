/*
 * Log-linear models of a word's head and of its relation, on hashed features. runtime/parser/weights.lua does
 * the same in an export.
 *
 * A template's key for an arc is the sum of a part for the head and a part for the dependent, so no arc is
 * ever hashed. A key's weights lie side by side: one for each direction, and one for each direction and
 * distance.
 */
#ifndef PACILE_CORE_PARSER_H
#define PACILE_CORE_PARSER_H

#include <stddef.h>
#include <stdint.h>

/* So many kinds of word between a head and its dependent are counted. Weights are packed in steps of 1/UNIT.
 */
enum { PC_PARSER_KINDS = 24, PC_PARSER_UNIT = 40 };

/* Either `learning`, which has each weight and its sum of squared gradients, or `packed`. */
typedef struct {
  float *learning;
  const int8_t *packed;
  uint32_t mask; /* the number of weights, a power of 2, less 1 */
} pc_parser;

/* A row for the root and then for each word: its parts as a head, its parts as a dependent, and its kind. */
typedef struct {
  const uint32_t *keys;
  size_t words, templates;
} pc_sentence;

static inline size_t pc_arc_features(size_t templates) {
  return 2 * templates + PC_PARSER_KINDS;
}

/* The work for one word: pc_arc_features slots and one count for each head. */
typedef struct {
  uint32_t *slots, *counts;
} pc_arc_work;

/* The probability of each head from 0, the root, to the last word. */
void pc_head_chances(pc_parser parser, pc_sentence sentence, size_t word, pc_arc_work work, double *chances);
/* A step of AdaGrad on the log loss, after pc_head_chances. */
void pc_learn_head(pc_parser parser, pc_sentence sentence, size_t head, pc_arc_work work,
                   const double *chances);

typedef struct {
  const uint32_t *keys;
  size_t count, labels;
} pc_relation;

/* Returns the first of the likeliest. */
size_t pc_label_chances(pc_parser parser, pc_relation relation, double *chances);
void pc_learn_label(pc_parser parser, pc_relation relation, size_t label, const double *chances);

void pc_pack_parser(pc_parser parser, int8_t *packed);

#endif
