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

bool pc_count_ties(const pc_matrix *x, size_t column, const double *answers, pc_tie_slot *slots,
                   pc_ties *ties) {
  const double *cells = x->values + column;
  for (size_t i = 0; i < x->rows; i++)
    if (cells[i * x->columns] > floor(cells[i * x->columns]))
      return false;
  memset(slots, 0, 2 * x->rows * sizeof *slots);
  *ties = (pc_ties){0};
  for (size_t i = 0; i < x->rows; i++) {
    double value = cells[i * x->columns] + 0.0; /* which makes -0 a 0 */
    if (pc_is_missing(value))
      continue;
    pc_tie_slot *slot = find_slot(slots, 2 * x->rows, value);
    size_t count = ++slot->count;
    if (answers) {
      double gap = count > 1 ? fabs(answers[i] - slot->answer) : 0, apart = gap < 1 ? gap : 1;
      ties->disagreement += apart;
      ties->squares += apart * apart;
      slot->answer = answers[i];
    }
    slot->value = value;
    ties->filled++;
    ties->distinct += count == 1;
    ties->once = ties->once + (count == 1) - (count == 2);
    ties->twice = ties->twice + (count == 2) - (count == 3);
    ties->adjacent += i > 0 && cells[(i - 1) * x->columns] == value;
  }
  return true;
}
