#include "core/copies.h"

#include <math.h>
#include <string.h>

#include "core/digest.h"

typedef double pair __attribute__((vector_size(16), aligned(8), may_alias));

enum { SHINGLE_BYTES = 5, BAND_HASHES = 3 };

/* A cell of the grid is this many radii wide, so that some band joins most pairs within the radius, and few
 * others. */
static const double CELL_RADII = 1.75;

static const pair SIGNS[4] = {{-1, -1}, {1, -1}, {-1, 1}, {1, 1}};

void pc_project_rows(const pc_matrix *x, pc_scaling scaling, bool shuffled, pc_matrix *out) {
  for (size_t i = 0; i < x->rows; i++) {
    pc_row row = pc_row_at(x, i);
    for (size_t k = 0; k < row.count; k++) {
      if (row.values[k] == 0)
        continue;
      size_t column = pc_column_of(row, k);
      double scale = column < scaling.count ? scaling.scales[column] : 1;
      bool is_missing = isnan(row.values[k]);
      uint64_t signs = pc_mix(column) >> (is_missing ? PC_PROJECTED : 0);
      uint64_t feature = column < scaling.count ? pc_digest_of(scaling.features[column]) : column;
      double value = (is_missing ? scale != 0 : row.values[k] * scale) / sqrt(PC_PROJECTED);
      double *target =
          out->values + (shuffled ? (i + pc_mix(~feature) % x->rows) % x->rows : i) * PC_PROJECTED;
      for (unsigned j = 0; j < PC_PROJECTED; j += 2, signs >>= 2)
        *(pair *)(target + j) += value * SIGNS[signs & 3];
    }
  }
}

void pc_sign_text(const unsigned char *text, size_t length, double *signature) {
  uint32_t least[PC_SIGNATURE];
  memset(least, 0xFF, sizeof least);
  uint64_t shingle = 0;
  for (size_t k = 0; k < length; k++) {
    unsigned byte = text[k] >= 'A' && text[k] <= 'Z' ? text[k] | 0x20U : text[k];
    shingle = (shingle << 8 | byte) % ((uint64_t)1 << 8 * SHINGLE_BYTES);
    if (k + 1 < SHINGLE_BYTES && k + 1 < length)
      continue;
    uint64_t mixed = pc_mix(shingle);
    for (uint32_t j = 0; j < PC_SIGNATURE; j++) {
      uint32_t hash = (uint32_t)mixed + j * (uint32_t)(mixed >> 32);
      hash = (hash ^ hash >> 16) * 0x85EBCA6BU;
      least[j] = hash < least[j] ? hash : least[j];
    }
  }
  for (size_t j = 0; j < PC_SIGNATURE; j++)
    signature[j] = least[j];
}

/* It stops early, with some value above `enough`, if the projections are that far apart. */
static inline double squared_distance(const double *a, const double *b, size_t width, double enough) {
  enum { RUN = 8 };
  double numbers = 0;
  for (size_t j = 0; j < PC_PROJECTED && numbers <= enough; j += RUN) {
    const pair *left = (const pair *)(a + j), *right = (const pair *)(b + j);
    pair gaps[] = {left[0] - right[0], left[1] - right[1], left[2] - right[2], left[3] - right[3]};
    pair squares = (gaps[0] * gaps[0] + gaps[1] * gaps[1]) + (gaps[2] * gaps[2] + gaps[3] * gaps[3]);
    numbers += squares[0] + squares[1];
  }
  if (width == PC_PROJECTED || numbers > enough)
    return numbers;
  int64_t unequal = 0;
  for (size_t j = PC_PROJECTED; j < PC_PROJECTED + PC_SIGNATURE; j++)
    unequal += a[j] != b[j];
  double texts = (double)(unequal * unequal) / (PC_SIGNATURE * PC_SIGNATURE);
  return texts > numbers ? texts : numbers;
}

static void look_among(pc_matrix block, size_t first, const double *sketch, double limit,
                       pc_neighbours *found) {
  pc_neighbours best = *found;
  for (size_t i = 0; i < block.rows; i++) {
    double own = squared_distance(sketch, block.values + i * block.columns, block.columns, best.beyond);
    if (own <= limit) {
      best.within = fmax(best.within, own);
      best.inside++;
    } else if (own < best.beyond) {
      best.beyond = own;
      best.nearest = first + i;
    }
  }
  *found = best;
}

void pc_find_neighbours(const pc_matrix *sketches, const size_t *rows, size_t count, double radius,
                        pc_neighbours *found) {
  enum { CACHED_ROWS = 256 };
  for (size_t k = 0; k < count; k++)
    found[k] = (pc_neighbours){.nearest = rows[k], .beyond = INFINITY};
  for (size_t first = 0; first < sketches->rows; first += CACHED_ROWS)
    for (size_t k = 0; k < count; k++)
      look_among(pc_row_range(sketches, first, pc_min_size(CACHED_ROWS, sketches->rows - first)), first,
                 sketches->values + rows[k] * sketches->columns, radius * radius, found + k);
}

void pc_count_in_line(const pc_matrix *sketches, size_t first, size_t second, double on, double near,
                      size_t counts[2]) {
  counts[0] = counts[1] = 0;
  const double *origin = sketches->values + first * sketches->columns;
  double step[PC_PROJECTED], length = 0;
  for (size_t j = 0; j < PC_PROJECTED; j++) {
    step[j] = sketches->values[second * sketches->columns + j] - origin[j];
    length += step[j] * step[j];
  }
  for (size_t i = 0; i < sketches->rows; i++) {
    const double *point = sketches->values + i * sketches->columns;
    double along = 0, distance = 0;
    for (size_t j = 0; j < PC_PROJECTED; j++) {
      along += (point[j] - origin[j]) * step[j];
      distance += (point[j] - origin[j]) * (point[j] - origin[j]);
    }
    double squared_sine = 1 - along * along / (distance * length); /* NaN at the first */
    if (i != second && squared_sine < near * near)
      counts[squared_sine >= on * on]++;
  }
}

static uint64_t bits_of(double value) {
  uint64_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return bits ^ bits >> 32;
}

/* A band hashes the cell of a shifted grid that the projection is in, and a part of the signature. */
static size_t slot_of(const pc_sketch_index *index, const double *sketch, size_t band) {
  const double whole = 0x1.8p52; /* adding it rounds to a whole number */
  uint64_t key = band, shifts = pc_mix(band);
  double per_cell = 1 / (CELL_RADII * index->radius);
  for (unsigned j = 0; j < PC_PROJECTED; j++)
    key = key * 0x9E3779B97F4A7C15U +
          bits_of(sketch[j] * per_cell + (double)(shifts >> 4 * j & 15) / 16 + whole);
  /* Bands that come round to the same first hash take others with it. */
  size_t first = band * BAND_HASHES, step = 1 + first / PC_SIGNATURE * BAND_HASHES;
  for (size_t j = 0; index->sketches.columns > PC_PROJECTED && j < BAND_HASHES; j++)
    key = pc_mix(key + bits_of(sketch[PC_PROJECTED + (first + j * step) % PC_SIGNATURE]));
  return band * index->slots + (size_t)(pc_mix(key) % index->slots);
}

/* From the last sketch to the first, so that each chain rises. */
void pc_index_sketches(pc_sketch_index *index) {
  const pc_matrix *sketches = &index->sketches;
  memset(index->heads, 0, index->bands * index->slots * sizeof *index->heads);
  for (size_t band = 0; band < index->bands; band++)
    for (size_t i = sketches->rows; i-- > 0;) {
      uint32_t *head = index->heads + slot_of(index, sketches->values + i * sketches->columns, band);
      index->next[band * sketches->rows + i] = *head;
      *head = (uint32_t)(i + 1);
    }
}

size_t pc_first_within(const pc_sketch_index *index, const double *sketch, size_t most_tried) {
  const pc_matrix *sketches = &index->sketches;
  size_t first = SIZE_MAX, width = sketches->columns;
  double limit = index->radius * index->radius;
  for (size_t band = 0; band < index->bands; band++) {
    size_t other = index->heads[slot_of(index, sketch, band)];
    for (size_t tried = 0; other > 0 && other < first && tried < most_tried; tried++) {
      if (squared_distance(sketch, sketches->values + (other - 1) * width, width, limit) <= limit)
        first = other;
      other = index->next[band * sketches->rows + other - 1];
    }
  }
  return first == SIZE_MAX ? 0 : first;
}

size_t pc_all_within(const pc_sketch_index *index, const double *sketch, size_t found[PC_MOST_FOUND],
                     size_t *tried) {
  const pc_matrix *sketches = &index->sketches;
  size_t count = 0, width = sketches->columns;
  double limit = index->radius * index->radius;
  for (size_t band = 0; band < index->bands; band++) {
    size_t other = index->heads[slot_of(index, sketch, band)];
    for (; other > 0 && count < PC_MOST_FOUND;
         other = index->next[band * sketches->rows + other - 1], ++*tried) {
      bool is_new = squared_distance(sketch, sketches->values + (other - 1) * width, width, limit) <= limit;
      for (size_t k = 0; k < count && is_new; k++)
        is_new = found[k] != other;
      if (is_new)
        found[count++] = other;
    }
  }
  return count;
}
