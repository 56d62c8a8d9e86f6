#include "core/trees/binning.h"

#include <string.h>

#include "core/quantiles.h"

static inline uint8_t numeric_code(const pc_feature *feature, double value) {
  return isnan(value) ? 0 : (uint8_t)(1 + pc_count_below(feature->cuts, feature->codes - 2, value));
}

static void read_source(pc_binning *binning, pc_bytes *bytes, size_t code, size_t *least_column) {
  size_t column = (size_t)pc_read_fixed(bytes, sizeof(uint32_t));
  pc_expect(bytes, column >= *least_column && column < binning->width);
  *least_column = column + 1;
  if (binning->sources)
    binning->sources[binning->source_count] =
        (pc_source){(uint32_t)column, (uint16_t)binning->feature_count, (uint8_t)code};
  binning->source_count++;
}

static void read_cuts(pc_binning *binning, pc_bytes *bytes, size_t count) {
  double previous = -INFINITY, cut = 0;
  for (size_t k = 0; k < count; k++) {
    uint64_t bits = pc_read_fixed(bytes, sizeof bits);
    memcpy(&cut, &bits, sizeof cut);
    pc_expect(bytes, cut > previous && isfinite(cut));
    previous = cut;
    if (binning->cuts)
      binning->cuts[binning->cut_count] = cut;
    binning->cut_count++;
  }
}

static void read_feature(pc_binning *binning, pc_bytes *bytes, size_t *least_column) {
  size_t flags = (size_t)pc_read_fixed(bytes, 1), count = (size_t)pc_read_fixed(bytes, 1);
  pc_feature feature = {.cuts = binning->cuts ? binning->cuts + binning->cut_count : NULL,
                        .codes = (uint32_t)count + (flags & PC_CATEGORY ? 1 : 2),
                        .first_slot = (uint32_t)binning->slot_count,
                        .place = (uint32_t)binning->dense_count,
                        .is_category = flags & PC_CATEGORY,
                        .is_sparse = flags & PC_SPARSE};
  pc_expect(bytes, flags <= (PC_CATEGORY | PC_SPARSE) && feature.codes >= 2 && feature.codes <= PC_CODES &&
                       binning->feature_count < PC_MOST_FEATURES);
  for (size_t code = 1; feature.is_category && code <= count; code++)
    read_source(binning, bytes, code, least_column);
  if (!feature.is_category) {
    read_source(binning, bytes, 0, least_column);
    read_cuts(binning, bytes, count);
  }
  if (binning->features) {
    binning->features[binning->feature_count] = feature;
    binning->zero_codes[binning->feature_count] = feature.is_category ? 0 : numeric_code(&feature, 0);
  }
  binning->feature_count++;
  binning->dense_count += !feature.is_sparse;
  binning->slot_count += feature.codes;
}

bool pc_binning_read(pc_binning *binning, pc_bytes bytes) {
  binning->feature_count = binning->dense_count = binning->source_count = 0;
  binning->cut_count = binning->slot_count = 0;
  for (size_t least_column = 0; pc_has_more(&bytes);)
    read_feature(binning, &bytes, &least_column);
  return !bytes.damaged;
}

void pc_binning_lay_out(pc_binning *binning, pc_arena *arena) {
  binning->features = pc_reserve(arena, binning->feature_count, 1, sizeof *binning->features);
  binning->sources = pc_reserve(arena, binning->source_count, 1, sizeof *binning->sources);
  binning->cuts = pc_reserve(arena, binning->cut_count, 1, sizeof *binning->cuts);
  binning->zero_codes = pc_reserve(arena, binning->feature_count, 1, 1);
}

static inline void encode_cell(const pc_binning *binning, pc_source source, double value, uint8_t *codes) {
  if (source.code == 0)
    codes[source.feature] = numeric_code(&binning->features[source.feature], value);
  else if (value > 0)
    codes[source.feature] = source.code;
}

/* The last source whose column is at most this one, or else the first. */
static const pc_source *nearest_source(const pc_binning *binning, uint32_t column) {
  const pc_source *source = binning->sources;
  for (size_t count = binning->source_count; count > 1; count -= count / 2)
    source += source[count / 2].column <= column ? count / 2 : 0;
  return source;
}

/* No branch depends on a cell. The searches come together, so that the processor overlaps them. */
static void encode_dense(const pc_binning *binning, const double *row, uint8_t *restrict codes) {
  const pc_source *source = binning->sources;
  for (size_t f = 0; f < binning->feature_count; f++) {
    const pc_feature *feature = &binning->features[f];
    if (!feature->is_category)
      codes[f] = numeric_code(feature, row[source->column]);
    source += feature->is_category ? feature->codes - 1 : 1;
  }
  source = binning->sources;
  for (size_t f = 0; f < binning->feature_count; f++) {
    const pc_feature *feature = &binning->features[f];
    if (!feature->is_category) {
      source++;
      continue;
    }
    uint32_t code = 0;
    for (uint32_t k = 1; k < feature->codes; k++)
      code = row[source++->column] > 0 ? k : code;
    codes[f] = (uint8_t)code;
  }
}

void pc_encode_row(const pc_binning *binning, pc_row row, uint8_t *codes) {
  if (!row.column) {
    encode_dense(binning, row.values, codes);
    return;
  }
  memcpy(codes, binning->zero_codes, binning->feature_count);
  for (size_t k = 0; binning->source_count > 0 && k < row.count; k++) {
    const pc_source *source = nearest_source(binning, row.column[k]);
    if (source->column == row.column[k])
      encode_cell(binning, *source, row.values[k], codes);
  }
}
