#include "core/read/ties.h"

#include <math.h>
#include <string.h>

static pc_tie_slot *find_slot(pc_tie_slot *slots, size_t capacity, double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  size_t place = (size_t)((((bits ^ bits >> 32) * 0x9E3779B97F4A7C15U) >> 32) * capacity >> 32);
  while (slots[place].count > 0 && slots[place].value != value)
    place = place + 1 < capacity ? place + 1 : 0;
  return slots + place;
}

static void tally(const double *cells, size_t rows, size_t stride, const double *answers, pc_tie_slot *slots,
                  pc_ties *ties) {
  memset(slots, 0, 2 * rows * sizeof *slots);
  *ties = (pc_ties){0};
  for (size_t i = 0; i < rows; i++) {
    double value = cells[i * stride] + 0.0; /* which makes -0 a 0 */
    if (pc_is_missing(value))
      continue;
    pc_tie_slot *slot = find_slot(slots, 2 * rows, value);
    size_t count = ++slot->count;
    if (answers) {
      double gap = count > 1 ? fabs(answers[i] - slot->answer) : 0, apart = gap < 1 ? gap : 1;
      ties->disagreement += apart;
      ties->squares += apart * apart;
      slot->answer = answers[i];
    }
    slot->value = value;
    ties->filled++;
    ties->fractions += value > floor(value);
    ties->distinct += count == 1;
    ties->once = ties->once + (count == 1) - (count == 2);
    ties->twice = ties->twice + (count == 2) - (count == 3);
    ties->adjacent += i > 0 && cells[(i - 1) * stride] == value;
  }
}

void pc_count_ties(const pc_matrix *x, size_t column, const double *answers, pc_tie_slot *slots,
                   pc_ties *ties) {
  const double *cells = x->values + column;
  /* If a value is in two rows on average, eight of so many rows repeat one. */
  size_t rows = x->rows, first_look = pc_min_size(rows, (size_t)(4 * sqrt((double)rows)));
  pc_ties first = {0};
  if (first_look < rows && !answers)
    tally(cells, first_look, x->columns, NULL, slots, &first);
  if (first.fractions > 0 && first.distinct == first.filled)
    *ties = first;
  else
    tally(cells, rows, x->columns, answers, slots, ties);
}

size_t pc_nearest_other(const pc_matrix *x, size_t row, const double *values) {
  const double *own = x->values + row * x->columns;
  size_t nearest = row;
  double least = INFINITY;
  for (size_t i = 0; i < x->rows; i++) {
    const double *other = x->values + i * x->columns;
    double distance = 0;
    for (size_t j = 0; j < x->columns && (j % 4 != 0 || distance < least); j++)
      distance += (own[j] - other[j]) * (own[j] - other[j]);
    if (distance < least && values[i] != values[row])
      least = distance, nearest = i;
  }
  return nearest;
}
