/*
 * Turns a row into one byte for each feature, its code. Trees see nothing else.
 *
 * A numeric feature reads one column. Its code is 0 if the cell is missing, and otherwise 1 + the number of
 * its cuts below the cell. A category reads several indicator columns. Its code is the place of the last one
 * above zero, or 0.
 *
 * Saved, each feature is a byte of flags and a byte n. Then a category has n columns of 4 bytes, counted from
 * 0, and a numeric feature has one column and n doubles. Columns rise throughout, and cuts within a feature.
 */
#ifndef PACILE_CORE_TREES_BINNING_H
#define PACILE_CORE_TREES_BINNING_H

#include "core/matrix.h"
#include "core/trees/arena.h"
#include "core/trees/bytes.h"

enum { PC_CODES = 256, PC_MOST_FEATURES = UINT16_MAX };
/* The flags. A block lists a sparse feature's code only where it differs from that of a zero. */
enum { PC_CATEGORY = 1, PC_SPARSE = 2 };

typedef struct {
  const double *cuts;
  uint32_t codes;      /* how many it has */
  uint32_t first_slot; /* all the features' codes are numbered in a row, as slots */
  uint32_t place;      /* among the features that are not sparse */
  bool is_category, is_sparse;
} pc_feature;

typedef struct {
  uint32_t column;
  uint16_t feature;
  uint8_t code; /* 0 for a numeric feature */
} pc_source;

typedef struct {
  size_t width; /* of a row */
  size_t feature_count, dense_count, source_count, cut_count, slot_count;
  pc_feature *features;
  pc_source *sources;
  double *cuts;
  uint8_t *zero_codes; /* of a row of zeros */
} pc_binning;

/* Checks the bytes and sets the counts. If the arrays are laid out, it fills them too. */
bool pc_binning_read(pc_binning *binning, pc_bytes bytes);
void pc_binning_lay_out(pc_binning *binning, pc_arena *arena);

void pc_encode_row(const pc_binning *binning, pc_row row, uint8_t *codes);

#endif
