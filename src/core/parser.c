#include "core/parser.h"

#include <math.h>
#include <stdbool.h>

#include "core/link.h"

/* Gradients below the least are skipped, which spares nearly all the wrong heads. */
static const float RATE = 0.1F, INITIAL_SQUARES = 0.3F;
static const double LEAST_GRADIENT = 0.003;

enum { DISTANCES = 8, MOST_COUNTED = 3 };

static uint32_t distance_class(size_t distance) {
  return distance <= 4 ? (uint32_t)distance - 1 : 4U + (distance > 6) + (distance > 10) + (distance > 20);
}

/* The kinds of the words that an arc passes over, nearest to the dependent first. */
typedef struct {
  uint32_t kinds[PC_PARSER_KINDS], counts[PC_PARSER_KINDS];
  size_t count;
} passed_words;

static void pass(passed_words *passed, uint32_t kind) {
  size_t k = 0;
  while (k < passed->count && passed->kinds[k] != kind)
    k++;
  if (k < passed->count) {
    passed->counts[k] += passed->counts[k] < MOST_COUNTED;
  } else if (k < PC_PARSER_KINDS) {
    passed->kinds[k] = kind;
    passed->counts[passed->count++] = 1;
  }
}

static uint32_t arc_slots(pc_sentence sentence, size_t head, size_t word, const passed_words *passed,
                          uint32_t *restrict slots) {
  const size_t templates = sentence.templates, width = 2 * templates + 1;
  const uint32_t *above = sentence.keys + head * width, *below = sentence.keys + word * width + templates;
  const uint32_t side = head > word,
                 reach = 2 + side * DISTANCES + distance_class(side ? head - word : word - head);
  for (size_t t = 0; t < templates; t++) {
    slots[t] = above[t] + below[t] + side;
    slots[templates + t] = above[t] + below[t] + reach;
  }
  for (size_t k = 0; k < passed->count; k++)
    slots[2 * templates + k] = above[0] + below[0] + passed->kinds[k] + 2 * passed->counts[k] + side;
  return (uint32_t)(2 * templates + passed->count);
}

static double sum_weights(pc_parser parser, const uint32_t *slots, size_t count, uint32_t offset) {
  if (parser.packed) {
    int32_t sum = 0;
#pragma GCC unroll 4
    for (size_t k = 0; k < count; k++)
      sum += parser.packed[(slots[k] + offset) & parser.mask];
    return (double)sum / PC_PARSER_UNIT;
  }
  float sum = 0;
  for (size_t k = 0; k < count; k++)
    sum += parser.learning[2 * (size_t)((slots[k] + offset) & parser.mask)];
  return sum;
}

static void descend(pc_parser parser, const uint32_t *slots, size_t count, uint32_t offset, double gradient) {
  for (size_t k = 0; k < count && fabs(gradient) > LEAST_GRADIENT; k++) {
    float *weight = parser.learning + 2 * (size_t)((slots[k] + offset) & parser.mask);
    weight[1] += (float)(gradient * gradient);
    weight[0] -= RATE * (float)gradient / sqrtf(INITIAL_SQUARES + weight[1]);
  }
}

void pc_head_chances(pc_parser parser, pc_sentence sentence, size_t word, pc_arc_work work, double *chances) {
  const size_t most = pc_arc_features(sentence.templates), width = 2 * sentence.templates + 1;
  for (int side = 0; side < 2; side++) {
    passed_words passed = {.count = 0};
    for (size_t distance = 1; distance <= (side ? sentence.words - word : word); distance++) {
      size_t head = side ? word + distance : word - distance;
      work.counts[head] = arc_slots(sentence, head, word, &passed, work.slots + head * most);
      for (size_t k = 0; parser.packed && k < sentence.templates; k++)
        __builtin_prefetch(parser.packed + (work.slots[head * most + k] & parser.mask));
      pass(&passed, sentence.keys[head * width + width - 1]);
    }
  }
  work.counts[word] = 0;
  for (size_t head = 0; head <= sentence.words; head++)
    chances[head] = sum_weights(parser, work.slots + head * most, work.counts[head], 0);
  chances[word] = -INFINITY;
  pc_link_row(PC_SOFTMAX, chances, sentence.words + 1);
}

void pc_learn_head(pc_parser parser, pc_sentence sentence, size_t head, pc_arc_work work,
                   const double *chances) {
  const size_t most = pc_arc_features(sentence.templates);
  for (size_t other = 0; other <= sentence.words; other++)
    descend(parser, work.slots + other * most, work.counts[other], 0, chances[other] - (other == head));
}

size_t pc_label_chances(pc_parser parser, pc_relation relation, double *chances) {
  enum { RUN = 16 };
  bool are_runs = parser.packed;
  for (size_t k = 0; are_runs && k < relation.count; k++) {
    are_runs = (relation.keys[k] & parser.mask) + relation.labels + RUN <= parser.mask;
    __builtin_prefetch(parser.packed + (relation.keys[k] & parser.mask));
    __builtin_prefetch(parser.packed + ((relation.keys[k] + relation.labels) & parser.mask));
  }
  for (size_t label = 0; !are_runs && label < relation.labels; label++)
    chances[label] = sum_weights(parser, relation.keys, relation.count, (uint32_t)label);
  /* A key's weights for the labels lie side by side, unless they wrap around the end. */
  for (size_t first = 0; are_runs && first < relation.labels; first += RUN) {
    int32_t sums[RUN] = {0};
    for (size_t k = 0; k < relation.count; k++)
      for (size_t label = 0; label < RUN; label++)
        sums[label] += parser.packed[(relation.keys[k] & parser.mask) + first + label];
    for (size_t label = 0; label < RUN && first + label < relation.labels; label++)
      chances[first + label] = (double)sums[label] / PC_PARSER_UNIT;
  }
  pc_link_row(PC_SOFTMAX, chances, relation.labels);
  size_t best = 0;
  for (size_t label = 1; label < relation.labels; label++)
    best = chances[label] > chances[best] ? label : best;
  return best;
}

void pc_learn_label(pc_parser parser, pc_relation relation, size_t label, const double *chances) {
  for (size_t other = 0; other < relation.labels; other++)
    descend(parser, relation.keys, relation.count, (uint32_t)other, chances[other] - (other == label));
}

void pc_pack_parser(pc_parser parser, int8_t *packed) {
  for (size_t slot = 0; slot <= parser.mask; slot++)
    packed[slot] =
        (int8_t)fmaxf(-INT8_MAX, fminf(INT8_MAX, roundf(parser.learning[2 * slot] * PC_PARSER_UNIT)));
}
