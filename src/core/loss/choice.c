/* The losses whose φ(y) marks one of a list of choices: classes, or whole label sets. */
#include <string.h>

#include "core/loss/loss.h"
#include "core/vector.h"

static size_t first_largest(const double *g, size_t count) {
  size_t best = 0;
  double largest = g[0];
  for (size_t k = 1; k < count; k++) {
    if (g[k] > largest) {
      largest = g[k];
      best = k;
    }
  }
  return best;
}

/* ψ of the 0-1 loss. */
static bool mark_all_but(const pc_loss *loss, size_t choice, double *psi) {
  for (size_t k = 0; k < loss->dimension; k++)
    psi[k] = k != choice;
  return true;
}

/* Classes. The table is empty, or its row z holds the cost of predicting z for each true class. */

static const double *costs_of(const pc_loss *loss, size_t predicted) {
  return loss->table.values + predicted * loss->size;
}

static bool plan_classes(pc_loss *loss) {
  loss->width = loss->cells = 1;
  loss->dimension = loss->size;
  return loss->table.rows == 0 || pc_has_table(loss, loss->size, loss->size);
}

static pc_flaw check_class(const pc_loss *loss, const double *row, pc_loss_work work) {
  (void)work;
  bool valid = pc_is_whole(*row, 1, loss->size);
  return (pc_flaw){valid ? NULL : "a class must be a whole number from 1 to the number of classes", 0};
}

static void embed_class(const pc_loss *loss, const double *y, pc_cells *phi, pc_loss_work work) {
  (void)loss, (void)work;
  pc_emit(phi, (size_t)*y - 1, 1);
}

static bool embed_predicted_class(const pc_loss *loss, const double *z, double *psi) {
  if (loss->table.rows == 0)
    return mark_all_but(loss, (size_t)*z - 1, psi);
  memcpy(psi, costs_of(loss, (size_t)*z - 1), loss->size * sizeof *psi);
  return true;
}

static size_t first_cheapest(const pc_loss *loss, const double *g) {
  const pc_vector_kernels *vector = pc_vector();
  size_t best = 0;
  double least = 0;
  for (size_t k = 0; k < loss->size; k++) {
    double cost = vector->dot(costs_of(loss, k), g, loss->size);
    if (k == 0 || cost < least) {
      least = cost;
      best = k;
    }
  }
  return best;
}

static void decode_class(const pc_loss *loss, const double *g, double *z, pc_loss_work work) {
  (void)work;
  *z = (double)(1 + (loss->table.rows == 0 ? first_largest(g, loss->size) : first_cheapest(loss, g)));
}

static double class_value(const pc_loss *loss, const double *z, const double *y, pc_loss_work work) {
  (void)work;
  return loss->table.rows == 0 ? *z != *y : costs_of(loss, (size_t)*z - 1)[(size_t)*y - 1];
}

const pc_loss_kind pc_loss_multiclass = {.name = "multiclass",
                                         .plan = plan_classes,
                                         .check_answer = check_class,
                                         .check_output = check_class,
                                         .embed = embed_class,
                                         .embed_output = embed_predicted_class,
                                         .decode = decode_class,
                                         .value = class_value};

/* All label sets. A set's coordinate is its row read as a binary number, which is lexicographic order. */

enum { MAX_ENUMERATED_LABELS = 30 };

static int compare_sets(const double *a, const double *b, size_t labels) {
  for (size_t j = 0; j < labels; j++)
    if (a[j] != b[j])
      return a[j] < b[j] ? -1 : 1;
  return 0;
}

static double set_value(const pc_loss *loss, const double *z, const double *y, pc_loss_work work) {
  (void)work;
  return compare_sets(z, y, loss->size) != 0;
}

static bool plan_all(pc_loss *loss) {
  if (loss->size > MAX_ENUMERATED_LABELS)
    return false;
  loss->width = loss->size;
  loss->dimension = (size_t)1 << loss->size;
  loss->cells = 1;
  return true;
}

static size_t number_of(const pc_loss *loss, const double *set) {
  size_t number = 0;
  for (size_t j = 0; j < loss->size; j++)
    number = 2 * number + (set[j] != 0);
  return number;
}

static double label_of(const pc_loss *loss, size_t number, size_t label) {
  return (double)((number >> (loss->size - 1 - label)) & 1);
}

static void embed_any(const pc_loss *loss, const double *y, pc_cells *phi, pc_loss_work work) {
  (void)work;
  pc_emit(phi, number_of(loss, y), 1);
}

static bool embed_any_output(const pc_loss *loss, const double *z, double *psi) {
  return mark_all_but(loss, number_of(loss, z), psi);
}

static void decode_any(const pc_loss *loss, const double *g, double *z, pc_loss_work work) {
  (void)work;
  size_t best = first_largest(g, loss->dimension);
  for (size_t j = 0; j < loss->size; j++)
    z[j] = label_of(loss, best, j);
}

static void marginals_of_all(const pc_loss *loss, const double *g, double *out) {
  for (size_t number = 0; number < loss->dimension; number++)
    for (size_t j = 0; j < loss->size && g[number] != 0; j++)
      out[j] += g[number] * label_of(loss, number, j);
}

const pc_loss_kind pc_loss_all_sets = {.name = "all_sets",
                                       .plan = plan_all,
                                       .check_answer = pc_check_label_set,
                                       .check_output = pc_check_label_set,
                                       .embed = embed_any,
                                       .embed_output = embed_any_output,
                                       .decode = decode_any,
                                       .value = set_value,
                                       .marginals = marginals_of_all};

/* Listed label sets: the table's rows, in lexicographic order. The last coordinate is any other set. */

static const double *listed(const pc_loss *loss, size_t k) {
  return loss->table.values + k * loss->size;
}

static bool plan_listed(pc_loss *loss) {
  loss->width = loss->size;
  loss->dimension = loss->table.rows + 1;
  loss->cells = 1;
  return loss->table.rows > 0 && loss->table.columns == loss->size;
}

static size_t place_in_list(const pc_loss *loss, const double *set) {
  size_t low = 0, high = loss->table.rows;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    int order = compare_sets(listed(loss, middle), set, loss->size);
    if (order == 0)
      return middle;
    if (order < 0)
      low = middle + 1;
    else
      high = middle;
  }
  return loss->table.rows;
}

static void embed_listed(const pc_loss *loss, const double *y, pc_cells *phi, pc_loss_work work) {
  (void)work;
  pc_emit(phi, place_in_list(loss, y), 1);
}

static bool embed_listed_output(const pc_loss *loss, const double *z, double *psi) {
  size_t place = place_in_list(loss, z);
  return place < loss->table.rows && mark_all_but(loss, place, psi);
}

static void decode_listed(const pc_loss *loss, const double *g, double *z, pc_loss_work work) {
  (void)work;
  memcpy(z, listed(loss, first_largest(g, loss->table.rows)), loss->size * sizeof *z);
}

static void marginals_of_listed(const pc_loss *loss, const double *g, double *out) {
  const pc_vector_kernels *vector = pc_vector();
  for (size_t k = 0; k < loss->table.rows; k++)
    vector->add_scaled(out, listed(loss, k), g[k], loss->size);
}

const pc_loss_kind pc_loss_listed_sets = {.name = "listed_sets",
                                          .plan = plan_listed,
                                          .check_answer = pc_check_label_set,
                                          .check_output = pc_check_label_set,
                                          .embed = embed_listed,
                                          .embed_output = embed_listed_output,
                                          .decode = decode_listed,
                                          .value = set_value,
                                          .marginals = marginals_of_listed};
