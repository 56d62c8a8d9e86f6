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

/* Binary searches run side by side, so that none waits for its own loads. */
enum { SEARCHES = 8 };

/* For each item, the first threshold at which its confidence has changed sides, or else count. */
static void find_crossings(pc_items some, const double *thresholds, size_t count, size_t first[SEARCHES]) {
  double confidences[SEARCHES];
  for (size_t k = 0; k < SEARCHES; k++) {
    confidences[k] = some.cells[pc_min_size(k, some.count - 1) * PC_ITEM_COLUMNS + PC_ITEM_CONFIDENCE];
    first[k] = 0;
  }
  for (size_t left = count + 1; left > 1; left -= left / 2) {
#pragma GCC unroll 8
    for (size_t k = 0; k < SEARCHES; k++)
      first[k] += (size_t)((confidences[k] < thresholds[first[k] + left / 2 - 1]) == some.falls) * (left / 2);
  }
}

void pc_item_totals(pc_items items, const double *thresholds, size_t count, double *totals) {
  for (size_t done = 0, first[SEARCHES]; done < items.count; done += SEARCHES) {
    pc_items some = {items.cells + done * PC_ITEM_COLUMNS, pc_min_size(SEARCHES, items.count - done),
                     items.are_claims, items.falls};
    find_crossings(some, thresholds, count, first);
    for (size_t k = 0; k < some.count; k++) {
      totals[2 * first[k]] += items.are_claims;
      totals[2 * first[k] + 1] += items.are_claims ? some.cells[k * PC_ITEM_COLUMNS + PC_ITEM_MISS] : 1;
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
