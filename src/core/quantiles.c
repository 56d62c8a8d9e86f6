#include "core/quantiles.h"

#include <math.h>
#include <string.h>

static const uint64_t SIGN = (uint64_t)1 << 63;

/* Keys are in the order of their values. */
static uint64_t key_of(double value) {
  uint64_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return bits & SIGN ? ~bits : bits | SIGN;
}

static double value_of(uint64_t key) {
  uint64_t bits = key & SIGN ? key & ~SIGN : ~key;
  double value = 0;
  memcpy(&value, &bits, sizeof value);
  return value;
}

/* A radix sort, several times as fast on a long column as comparing is. Returns whichever buffer holds the
 * result. */
static uint64_t *sort_keys(uint64_t *keys, uint64_t *spare, size_t count) {
  uint64_t varying = 0;
  for (size_t k = 0; k < count; k++)
    varying |= keys[k] ^ keys[0];
  for (unsigned shift = 0; shift < 64; shift += 8) {
    if ((uint8_t)(varying >> shift) == 0)
      continue;
    size_t starts[UINT8_MAX + 2] = {0};
    for (size_t k = 0; k < count; k++)
      starts[(uint8_t)(keys[k] >> shift) + 1]++;
    for (size_t digit = 0; digit < UINT8_MAX; digit++)
      starts[digit + 1] += starts[digit];
    for (size_t k = 0; k < count; k++)
      spare[starts[(uint8_t)(keys[k] >> shift)]++] = keys[k];
    uint64_t *sorted = spare;
    spare = keys;
    keys = sorted;
  }
  return keys;
}

typedef struct {
  uint64_t *keys, *counts;
  size_t distinct, total;
} tally;

/* One key stands for all the zeros, so the work follows the other cells. */
static tally tally_values(pc_row values, size_t length, uint64_t *work) {
  size_t count = 0, zeros = length - values.count;
  for (size_t k = 0; k < values.count; k++) {
    zeros += values.values[k] == 0;
    if (values.values[k] != 0 && !isnan(values.values[k]))
      work[count++] = key_of(values.values[k]);
  }
  if (zeros > 0)
    work[count++] = key_of(0);
  uint64_t *spare = work + values.count + 1, *keys = sort_keys(work, spare, count);
  tally seen = {keys, keys == work ? spare : work, 0, 0};
  for (size_t k = 0; k < count; k++) {
    if (k == 0 || keys[k] != keys[seen.distinct - 1]) {
      keys[seen.distinct] = keys[k];
      seen.counts[seen.distinct++] = 0;
    }
    size_t weight = keys[k] == key_of(0) ? zeros : 1;
    seen.counts[seen.distinct - 1] += weight;
    seen.total += weight;
  }
  return seen;
}

/* A value that would fill a band is heavy, and gets one to itself. The light ones share the rest evenly. */
size_t pc_find_bands(pc_row values, size_t length, size_t most, pc_band *bands, uint64_t *work) {
  tally seen = tally_values(values, length, work);
  size_t heavy_from = seen.total / most + 1, heavy = 0, light_weight = 0, count = 0;
  for (size_t k = 0; k < seen.distinct; k++) {
    heavy += seen.counts[k] >= heavy_from;
    light_weight += seen.counts[k] < heavy_from ? seen.counts[k] : 0;
  }
  double capacity = 0;
  for (size_t k = 0; k < seen.distinct; k++) {
    double value = value_of(seen.keys[k]), weight = (double)seen.counts[k];
    bool is_heavy = seen.counts[k] >= heavy_from, all_fit = seen.distinct - k <= most - count;
    if (count < most && (is_heavy || all_fit || capacity < weight / 2)) {
      capacity = is_heavy ? 0 : (double)light_weight / fmax(1, (double)(most - count) - (double)heavy);
      bands[count++] = (pc_band){value, value, 0};
    }
    bands[count - 1].highest = value;
    bands[count - 1].count += weight;
    capacity -= weight;
    heavy -= is_heavy;
    light_weight -= is_heavy ? 0 : seen.counts[k];
  }
  return count;
}
