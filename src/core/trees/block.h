/* Binned rows, as trees learn from them. Any byte is safe as a code, so only the lists need checking. */
#ifndef PACILE_CORE_TREES_BLOCK_H
#define PACILE_CORE_TREES_BLOCK_H

#include "core/trees/rule.h"

typedef struct {
  const pc_binning *binning;
  size_t rows, slot_capacity;
  uint8_t *by_row, *by_feature; /* the dense features' codes, twice: for histograms, and for splitting */
  size_t *row_start;            /* offsets into slots; NULL if no feature is sparse */
  uint32_t *slots;              /* of the sparse features, rising within a row */
} pc_block;

/* At least as many slots as the rows of x need. */
size_t pc_slots_needed(const pc_binning *binning, const pc_matrix *x);
void pc_block_lay_out(pc_block *block, pc_arena *arena);
/* Bins x as the rows from `first` on, after those before them. work holds the codes of one row. Returns false
 * if there is no room for the slots. */
bool pc_block_fill(pc_block *block, size_t first, const pc_matrix *x, uint8_t *work);
/* Copies a block to the rows from `first` on, after those before them. There must be room for its slots. */
void pc_block_append(pc_block *block, size_t first, const pc_block *part);
bool pc_block_is_sound(const pc_block *block);
/* Writes a row's code for each feature, within that feature's range. */
void pc_block_row(const pc_block *block, size_t row, uint8_t *codes);

/* Some of a list of row numbers: from first up to, but not including, end. */
typedef struct {
  uint32_t first, end;
} pc_span;

/* Rows whose draw is at least low and below high are held: trees score them, but don't learn from them. */
typedef struct {
  const double *draws; /* NULL holds none */
  double low, high;
} pc_fold;

enum { PC_LEARNT, PC_HELD, PC_ROLES };

/* Row numbers, which splits reorder so that each node's are side by side, and as many spare places. */
typedef struct {
  uint32_t *rows, *spare;
} pc_order;

/* Lists these rows at their own places in the order, by role. */
void pc_order_rows(pc_order order, pc_span rows, pc_fold fold, pc_span by_role[PC_ROLES]);
/* Puts the rows that go left first, each side in its old order. Returns where the right side starts. */
uint32_t pc_partition(const pc_block *block, const pc_rule *rule, pc_order order, pc_span span);
void pc_gather_codes(const pc_block *block, size_t feature, const uint32_t *rows, size_t count,
                     uint8_t *codes);

#endif
