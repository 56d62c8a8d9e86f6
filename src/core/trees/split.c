#include "core/trees/split.h"

#include <string.h>

#define INLINE static inline __attribute__((always_inline))

/* A category with fewer rows in a node has no reliable place in an order. Such ones move together. */
static const double FEWEST_IN_CATEGORY = 10;
/* An order that was fitted to the residuals flatters a split, so it pays this many rows' weight more. */
static const double CATEGORY_PENALTY = 10;

typedef struct {
  const double *total;
  double row_weight, least_weight, penalty;
  double score; /* to beat */
  pc_split best;
} search;

/* Cells in the order in which they may be cut, and one that may join either side. */
typedef struct {
  const double *cells, *loose;
  size_t count;
  double penalty;
} line;

typedef struct {
  size_t taken; /* how many cells go left */
  bool loose_right, found;
} cut;

INLINE void scan_side(search *s, size_t width, line along, bool loose_right, cut *best) {
  const size_t last = width - 1;
  const double least = s->least_weight, most = s->total[last] - least;
  double left[PC_WIDE], total[PC_WIDE], score = s->score;
  for (size_t j = 0; j < width; j++) {
    left[j] = loose_right ? 0 : along.loose[j];
    total[j] = s->total[j];
  }
  for (size_t k = 0; k < along.count; k++) {
    double left_square = 0, right_square = 0;
#pragma GCC unroll 8
    for (size_t j = 0; j < width; j++)
      left[j] += along.cells[k * width + j];
    if (left[last] < least)
      continue;
    if (left[last] > most)
      break;
#pragma GCC unroll 8
    for (size_t j = 0; j < last; j++) {
      left_square += left[j] * left[j];
      right_square += (total[j] - left[j]) * (total[j] - left[j]);
    }
    double left_weight = left[last] + along.penalty, right_weight = total[last] - left[last] + along.penalty;
    double above = left_square * right_weight + right_square * left_weight,
           below = left_weight * right_weight;
    /* The margin keeps rounding from preferring a later split of the very same rows. */
    if (__builtin_expect(above > score * below, 0)) {
      score = above / below * (1 + 0x1p-40);
      *best = (cut){k + 1, loose_right, true};
    }
  }
  s->score = score;
}

/* With nothing loose to learn from, whatever is loose later joins the heavier side. */
static cut scan(search *s, size_t width, line along) {
  cut best = {0};
  bool has_loose = along.loose[width - 1] > 0;
  for (int right = 0; right <= has_loose; right++) {
    if (width == PC_NARROW)
      scan_side(s, PC_NARROW, along, right, &best);
    else
      scan_side(s, PC_WIDE, along, right, &best);
  }
  for (size_t j = 0; best.found && j < width; j++) {
    double sum = best.loose_right ? 0 : along.loose[j];
    for (size_t k = 0; k < best.taken; k++)
      sum += along.cells[k * width + j];
    s->best.left[j] = sum;
  }
  if (best.found && !has_loose)
    best.loose_right = 2 * s->best.left[width - 1] < s->total[width - 1];
  return best;
}

static void search_numbers(search *s, size_t width, size_t feature, const double *cells, size_t codes) {
  cut best = scan(s, width, (line){cells + width, cells, codes - 1, s->penalty});
  if (best.found)
    s->best.rule = pc_threshold_rule(feature, best.taken, best.loose_right);
}

/* The residual whose mean differs most among the codes. */
static size_t leading_residual(const search *s, size_t width, const double *cells, size_t codes) {
  size_t leading = 0;
  double widest = 0;
  for (size_t j = 0; width > PC_NARROW && j < width - 1; j++) {
    double spread = -s->total[j] * s->total[j] / s->total[width - 1];
    for (const double *cell = cells; cell < cells + codes * width; cell += width)
      spread += cell[j] * cell[j] / (cell[width - 1] + s->row_weight);
    leading = spread > widest ? j : leading;
    widest = fmax(widest, spread);
  }
  return leading;
}

/* For one residual, the best subset is a cut in the order of the means (Fisher, 1958). */
static void search_categories(search *s, size_t width, size_t feature, const double *cells, size_t codes) {
  double means[PC_CODES], ordered[PC_CODES * PC_WIDE], loose[PC_WIDE] = {0};
  uint8_t order[PC_CODES];
  size_t count = 0, leading = leading_residual(s, width, cells, codes);
  double prior = CATEGORY_PENALTY * s->row_weight;
  for (size_t code = 0; code < codes; code++) {
    const double *cell = cells + code * width;
    if (cell[width - 1] < fmin(FEWEST_IN_CATEGORY * s->row_weight, s->least_weight)) {
      for (size_t j = 0; j < width; j++)
        loose[j] += cell[j];
      continue;
    }
    double mean = cell[leading] / (cell[width - 1] + prior);
    size_t place = count++;
    for (; place > 0 && means[place - 1] > mean; place--) {
      means[place] = means[place - 1];
      order[place] = order[place - 1];
    }
    means[place] = mean;
    order[place] = (uint8_t)code;
  }
  for (size_t k = 0; k < count; k++)
    memcpy(ordered + k * width, cells + order[k] * width, width * sizeof *cells);
  cut best = scan(s, width, (line){ordered, loose, count, s->penalty + (count > 2 ? prior : 0)});
  if (!best.found)
    return;
  s->best.rule = (pc_rule){.kind = PC_SET, .feature = (uint32_t)feature};
  memset(s->best.rule.right, best.loose_right ? UINT8_MAX : 0, sizeof s->best.rule.right);
  for (size_t k = 0; k < count; k++)
    pc_put_in_set(s->best.rule.right, order[k], k >= best.taken);
}

pc_split pc_best_split(const double *histogram, size_t width, const pc_binning *binning,
                       const pc_choice *choice, pc_split_limits limits) {
  const double *total = histogram + PC_TOTAL_CELL * width, least_gain = 1e-9;
  double rows = histogram[PC_COUNT_CELL * width], unsplit = 0;
  if (!(rows >= 2 * limits.least_rows))
    return (pc_split){0};
  for (size_t j = 0; j < width - 1; j++)
    unsplit += total[j] * total[j] / (total[width - 1] + limits.penalty);
  search s = {.total = total, .row_weight = total[width - 1] / rows, .penalty = limits.penalty};
  s.least_weight = (limits.least_rows - 0.5) * s.row_weight;
  s.score = unsplit * (1 + least_gain) + least_gain;
  for (size_t k = 0; k < choice->count; k++) {
    const pc_feature *feature = &binning->features[choice->features[k]];
    const double *cells = histogram + (PC_FIRST_SLOT_CELL + feature->first_slot) * width;
    (feature->is_category ? search_categories : search_numbers)(&s, width, choice->features[k], cells,
                                                                feature->codes);
  }
  s.best.gain = s.best.rule.kind == PC_LEAF ? 0 : s.score - unsplit;
  return s.best;
}
