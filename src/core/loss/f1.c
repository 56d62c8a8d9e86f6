/*
 * 1 − F1, with φ(y) = (1, [y is empty], then for each set size s from 1 to ℓ the block y·[|y| = s]).
 * A table of one cell gives a largest size below ℓ, and the blocks after it are left out.
 */
#include <string.h>

#include "core/loss/loss.h"
#include "core/loss/order.h"
#include "core/vector.h"

enum { EMPTY = 1, FIRST_BLOCK = 2 };

static size_t blocks_of(const pc_loss *loss) {
  return loss->table.rows ? (size_t)loss->table.values[0] : loss->size;
}

static bool plan(pc_loss *loss) {
  if (loss->table.rows && !(pc_has_table(loss, 1, 1) && pc_is_whole(loss->table.values[0], 1, loss->size)))
    return false;
  loss->width = loss->size;
  loss->dimension = FIRST_BLOCK + blocks_of(loss) * loss->size;
  loss->cells = loss->size + 1;
  loss->reals = 3 * loss->size;
  loss->indices = 2 * loss->size;
  return loss->size <= PC_MAX_SIDE / loss->size;
}

static size_t size_of(const pc_loss *loss, const double *set) {
  return (size_t)pc_sum(set, loss->size);
}

static pc_flaw check_answer(const pc_loss *loss, const double *y, pc_loss_work work) {
  pc_flaw flaw = pc_check_label_set(loss, y, work);
  if (!flaw.rule && loss->table.rows && size_of(loss, y) > blocks_of(loss))
    return (pc_flaw){"it has more labels than the largest set", loss->size};
  return flaw;
}

static void embed(const pc_loss *loss, const double *y, pc_cells *phi, pc_loss_work work) {
  (void)work;
  size_t s = size_of(loss, y);
  pc_emit(phi, 0, 1);
  if (s == 0)
    pc_emit(phi, EMPTY, 1);
  for (size_t j = 0; j < loss->size; j++)
    if (y[j] != 0)
      pc_emit(phi, FIRST_BLOCK + (s - 1) * loss->size + j, 1);
}

static bool embed_output(const pc_loss *loss, const double *z, double *psi) {
  size_t k = size_of(loss, z);
  psi[0] = 1;
  psi[EMPTY] = k == 0 ? -1 : 0;
  for (size_t s = 1; s <= blocks_of(loss); s++)
    for (size_t j = 0; j < loss->size; j++)
      if (z[j] != 0)
        psi[FIRST_BLOCK + (s - 1) * loss->size + j] = -2 / (double)(s + k);
  return true;
}

static bool is_zero(const double *block, size_t count) {
  return block[0] == 0 && memcmp(block, block + 1, (count - 1) * sizeof *block) == 0;
}

static double positive_sum(const double *values, size_t count) {
  double sum = 0;
  for (size_t j = 0; j < count; j++)
    sum += values[j] * (values[j] > 0);
  return sum;
}

/* Lists the blocks that are not all zero, each with the sum of its positive scores. A model's scores are
 * zero at every set size that it never saw. */
static size_t find_live_blocks(const pc_matrix *blocks, uint32_t *live, double *positive) {
  size_t count = 0;
  for (size_t b = 0; b < blocks->rows; b++) {
    const double *block = blocks->values + b * blocks->columns;
    if (!is_zero(block, blocks->columns)) {
      live[count] = (uint32_t)b;
      positive[count++] = positive_sum(block, blocks->columns);
    }
  }
  return count;
}

/*
 * Maximises the expected F1, in O(ℓ³). Among sets of k labels, label j adds Σ_s 2·g[s, j]/(s + k) whatever
 * the others are, so the k largest gains win. The same sum over all positive scores bounds every set of k
 * or more labels, which ends the search early.
 */
static void decode(const pc_loss *loss, const double *g, double *z, pc_loss_work work) {
  const pc_vector_kernels *vector = pc_vector();
  size_t labels = loss->size;
  double *gain = work.reals, *factor = gain + labels, *positive = factor + labels;
  uint32_t *order = work.indices, *live = order + labels;
  pc_matrix blocks = pc_dense(blocks_of(loss), labels, (double *)g + FIRST_BLOCK);
  pc_row factors = {find_live_blocks(&blocks, live, positive), factor, live};
  double best = g[EMPTY];
  memset(z, 0, labels * sizeof *z);
  pc_count_up(order, labels);
  for (size_t k = 1; k <= labels; k++) {
    double ceiling = 0, expected = 0;
    for (size_t b = 0; b < factors.count; b++) {
      factor[b] = 2 / ((double)live[b] + 1 + (double)k);
      ceiling += factor[b] * positive[b];
    }
    if (ceiling <= best)
      break;
    memset(gain, 0, labels * sizeof *gain);
    vector->combine_rows(factors, &blocks, gain);
    pc_select_leading(gain, order, labels, k);
    for (size_t place = 0; place < k; place++)
      expected += gain[order[place]];
    if (expected > best) {
      best = expected;
      for (size_t place = 0; place < labels; place++)
        z[order[place]] = place < k;
    }
  }
}

static double value(const pc_loss *loss, const double *z, const double *y, pc_loss_work work) {
  (void)work;
  size_t wrong = 0, total = 0;
  for (size_t j = 0; j < loss->size; j++) {
    wrong += z[j] != y[j];
    total += (size_t)(z[j] != 0) + (y[j] != 0);
  }
  return total == 0 ? 0 : (double)wrong / (double)total;
}

static void marginals(const pc_loss *loss, const double *g, double *out) {
  pc_matrix blocks = pc_dense(blocks_of(loss), loss->size, (double *)g + FIRST_BLOCK);
  pc_column_sums(&blocks, out);
}

const pc_loss_kind pc_loss_f1 = {.name = "f1",
                                 .plan = plan,
                                 .check_answer = check_answer,
                                 .check_output = pc_check_label_set,
                                 .embed = embed,
                                 .embed_output = embed_output,
                                 .decode = decode,
                                 .value = value,
                                 .marginals = marginals};
