#include "core/sweep.h"

#include <math.h>
#include <string.h>

size_t pc_item_shares(pc_items items, const double *thresholds, size_t stride, double *rows, double *shares) {
  size_t found = 0;
  double counted = 0, missed = 0;
  for (size_t k = 0; k < items.count; k++) {
    const double *item = items.cells + k * PC_ITEM_COLUMNS;
    bool reaches = !(item[PC_ITEM_CONFIDENCE] < thresholds[k * stride]);
    counted += reaches | !items.are_claims;
    missed += (reaches == items.falls) * (items.are_claims ? item[PC_ITEM_MISS] : 1);
    if (k + 1 == items.count || item[PC_ITEM_COLUMNS + PC_ITEM_ROW] != item[PC_ITEM_ROW]) {
      rows[found] = item[PC_ITEM_ROW];
      shares[found] = counted > 1 ? missed / counted : missed;
      found += counted > 0;
      counted = missed = 0;
    }
  }
  return found;
}

/* The first threshold at which the confidence has changed sides, or else count. */
static size_t crossing(double confidence, const double *thresholds, size_t count, bool falls) {
  size_t first = 0;
  for (size_t left = count; left > 1; left -= left / 2)
    first += (size_t)((confidence < thresholds[first + left / 2 - 1]) == falls) * (left / 2);
  return first + ((confidence < thresholds[first]) == falls);
}

void pc_item_totals(pc_items items, const double *thresholds, size_t count, double *totals) {
  for (size_t k = 0; count > 0 && k < items.count; k++) {
    const double *item = items.cells + k * PC_ITEM_COLUMNS;
    /* Most items stay on their side of every threshold. */
    if ((item[PC_ITEM_CONFIDENCE] < thresholds[count - 1]) != items.falls) {
      double *pair = totals + 2 * crossing(item[PC_ITEM_CONFIDENCE], thresholds, count, items.falls);
      pair[0] += items.are_claims;
      pair[1] += items.are_claims ? item[PC_ITEM_MISS] : 1;
    }
  }
  totals[0] += items.are_claims ? 0 : (double)items.count;
  for (size_t k = 2; k < 2 * count; k++)
    totals[k] += totals[k - 2];
}

static double rounded_up(double value, double grid) {
  double root = ceil(sqrt(value) / grid) * grid;
  root += root * root < value ? grid : 0;
  return root * root;
}

bool pc_tally_add(pc_tally *tally, const pc_matrix *values) {
  for (size_t i = 0; i < values->rows && tally->used <= tally->most; i++) {
    const double *row = values->values + i * values->columns;
    double value = (tally->grid > 0 ? rounded_up(row[0], tally->grid) : row[0]) + 0.0;
    double times = values->columns > 1 ? row[1] : 1;
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    size_t slot = (size_t)((bits ^ bits >> 32) * 0x9E3779B97F4A7C15U >> 32) & (tally->size - 1);
    while ((tally->slots[2 * slot + 1] != 0) & (tally->slots[2 * slot] != value))
      slot = (slot + 1) & (tally->size - 1);
    tally->used += tally->slots[2 * slot + 1] == 0 && times != 0;
    tally->slots[2 * slot] = value;
    tally->slots[2 * slot + 1] += times;
  }
  return tally->used <= tally->most;
}
