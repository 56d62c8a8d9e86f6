#include "core/chain/packed.h"

#include <math.h>
#include <string.h>

#include "core/chain/lanes.h"
#include "core/chain/lattice.h"

enum { MOST_UNITS = (int)PC_WEIGHT_LIMIT * PC_WEIGHT_UNITS };

typedef struct {
  unsigned char *out;
  size_t length;
} writer;

static void put_bytes(writer *to, const unsigned char *bytes, size_t count) {
  if (to->out)
    memcpy(to->out + to->length, bytes, count);
  to->length += count;
}

static void put_count(writer *to, size_t count) {
  do {
    unsigned char byte = (unsigned char)((count & 0x7F) | (count > 0x7F ? 0x80 : 0));
    put_bytes(to, &byte, 1);
    count >>= 7;
  } while (count > 0);
}

static void put_weight(writer *to, double weight) {
  size_t units = (size_t)lround(fmin(fabs(weight), PC_WEIGHT_LIMIT) * PC_WEIGHT_UNITS);
  put_count(to, weight < 0 && units > 0 ? 2 * units - 1 : 2 * units);
}

static void put_feature(writer *to, const unsigned char *name, size_t length, const pc_weights *weights,
                        pc_feature_row row, pc_packing how) {
  const float *cells = weights->cells + row.first;
  bool full = row.count == weights->stride;
  size_t count = full ? weights->tags : row.count, kept = 0;
  for (size_t c = 0; c < count; c++)
    kept += fabs(how.scale * cells[c]) >= how.least;
  if (kept == 0)
    return;
  put_bytes(to, &(unsigned char){(unsigned char)length}, 1);
  put_bytes(to, name, length);
  put_count(to, kept);
  for (size_t c = 0, next_tag = 0; c < count; c++)
    if (fabs(how.scale * cells[c]) >= how.least) {
      size_t tag = full ? c : weights->cell_tags[row.first + c];
      put_count(to, tag - next_tag);
      put_weight(to, how.scale * cells[c]);
      next_tag = tag + 1;
    }
}

size_t pc_pack(const pc_dictionary *dictionary, const pc_weights *weights, pc_packing how,
               unsigned char *out) {
  writer to = {out, 0};
  for (size_t id = 1, at = 1, length = 0; id <= weights->features; id++) {
    const unsigned char *name = pc_dictionary_next(dictionary, &at, &length);
    put_feature(&to, name, length, weights, weights->rows[id], how);
  }
  return to.length;
}

typedef struct {
  const unsigned char *at, *end;
} reader;

/* Three bytes hold any count that is allowed. Damage reads as one too large. */
static size_t take_count(reader *from) {
  size_t count = 0;
  for (unsigned shift = 0; shift <= 14 && from->at < from->end; shift += 7) {
    unsigned byte = *from->at++;
    count |= (size_t)(byte & 0x7F) << shift;
    if (byte < 0x80)
      return count;
  }
  return UINT32_MAX / 2;
}

typedef struct {
  const unsigned char *name;
  size_t length, count;
  uint16_t tags[PC_MOST_TAGS];
  float weights[PC_MOST_TAGS];
} feature;

static bool take_feature(reader *from, size_t tags, feature *out) {
  out->length = *from->at++;
  out->name = from->at;
  if (out->length == 0 || out->length > PC_KEY_BYTES || out->length > (size_t)(from->end - from->at))
    return false;
  from->at += out->length;
  out->count = take_count(from);
  for (size_t c = 0, next_tag = 0; c < out->count; c++) {
    size_t tag = next_tag + take_count(from), code = take_count(from), units = (code + 1) / 2;
    if (tag >= tags || units > MOST_UNITS)
      return false;
    out->tags[c] = (uint16_t)tag;
    out->weights[c] = (code % 2 ? -(float)units : (float)units) / PC_WEIGHT_UNITS;
    next_tag = tag + 1;
  }
  return out->count > 0;
}

bool pc_measure_packed(const unsigned char *bytes, size_t length, size_t tags, pc_packed_size *size) {
  size_t stride = pc_stride_for(tags);
  *size = (pc_packed_size){.words = 1};
  feature next;
  for (reader from = {bytes, bytes + length}; from.at < from.end; size->features++) {
    if (!take_feature(&from, tags, &next))
      return false;
    size->words += 1 + pc_words_in(next.length);
    pc_place_row(&size->cells, next.count, pc_fills_row(next.count, stride), stride);
  }
  return true;
}

bool pc_unpack(const unsigned char *bytes, size_t length, pc_packed_size size, pc_dictionary *dictionary,
               const pc_weights *weights) {
  pc_cell_count placed = {0, size.cells.full};
  reader from = {bytes, bytes + length};
  feature next;
  for (size_t id = 1; id <= size.features && take_feature(&from, weights->tags, &next); id++) {
    pc_key key;
    key.length = (uint32_t)next.length;
    memcpy(key.bytes, next.name, next.length);
    uint32_t found = 0;
    key.id = &found;
    pc_dictionary_find(dictionary, &key, 1, true);
    if (found != id)
      return false;
    bool full = pc_fills_row(next.count, weights->stride);
    pc_feature_row row = weights->rows[id] = pc_place_row(&placed, next.count, full, weights->stride);
    for (size_t c = 0; c < next.count; c++) {
      weights->cells[row.first + (full ? next.tags[c] : c)] = next.weights[c];
      if (!full)
        weights->cell_tags[row.first + c] = next.tags[c];
    }
  }
  return true;
}
