/*
 * The saved form of the features and their weights. Each feature is a byte for its length, its bytes, and a
 * count of its cells; each cell is the gap since the last tag, then the weight in 1/256ths. Counts are in
 * LEB128, and weights too after zigzag coding.
 */
#ifndef PACILE_CORE_CHAIN_PACKED_H
#define PACILE_CORE_CHAIN_PACKED_H

#include "core/chain/dictionary.h"
#include "core/chain/weights.h"

/* Multiplies each weight by `scale`, and leaves out those that are then nearer to zero than `least`. */
typedef struct {
  double scale, least;
} pc_packing;

/* Returns the bytes, and only counts them if out is NULL. */
size_t pc_pack(const pc_dictionary *dictionary, const pc_weights *weights, pc_packing how,
               unsigned char *out);

typedef struct {
  size_t features, words; /* of the dictionary */
  pc_cell_count cells;
} pc_packed_size;

/* False if the bytes are damaged. */
bool pc_measure_packed(const unsigned char *bytes, size_t length, size_t tags, pc_packed_size *size);

/* Fills an empty dictionary and zeroed weights of the measured size. False if a feature comes twice. */
bool pc_unpack(const unsigned char *bytes, size_t length, pc_packed_size size, pc_dictionary *dictionary,
               const pc_weights *weights);

#endif
