/* A hook may change cells whenever a loop polls, so each row is checked right before it is used. */
#include "binding/loss/batch.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "core/vector.h"

enum { CELLS_BETWEEN_POLLS = 1 << 16 };

typedef struct {
  lua_State *L;
  const pc_loss *loss;
  pc_loss_work work;
  size_t cells_done;
  double *answer, *output; /* for sparse rows */
} batch;

/* Call it after reading the arguments: it may push scratch. */
static batch begin(lua_State *L) {
  const pc_loss *loss = lua_touserdata(L, lua_upvalueindex(1));
  batch b = {L, loss, {NULL, NULL}, 0, NULL, NULL};
  if (loss->reals > 0)
    b.work.reals = bind_scratch(L, loss->reals, sizeof(double));
  if (loss->indices > 0)
    b.work.indices = bind_scratch(L, loss->indices, sizeof(uint32_t));
  return b;
}

static void advance(batch *b, size_t cells) {
  b->cells_done += cells;
  if (b->cells_done >= CELLS_BETWEEN_POLLS) {
    b->cells_done = 0;
    bind_poll(b->L);
  }
}

static void check_columns(const batch *b, const pc_matrix *x, size_t columns, const char *what) {
  if (x->columns != columns)
    bind_error(b->L, "%s must have %zu column%s for this loss, not %zu", what, columns,
               columns == 1 ? "" : "s", x->columns);
}

static _Noreturn void refuse(const batch *b, const pc_matrix *x, size_t i, pc_flaw flaw, const char *what) {
  if (flaw.column >= x->columns)
    bind_error(b->L, "row %zu of %s: %s", i + 1, what, flaw.rule);
  double cell = pc_get(x, i, flaw.column);
  bind_error(b->L, "row %zu, column %zu of %s is %s, but %s", i + 1, flaw.column + 1, what,
             pc_is_missing(cell) ? "missing" : bind_number_text(b->L, cell), flaw.rule);
}

/* Lets a loop take sparse rows. It pushes scratch, so call it before pushing the result. */
static void take_sparse_rows(batch *b) {
  b->answer = bind_scratch(b->L, 2 * b->loss->width, sizeof(double));
  b->output = b->answer + b->loss->width;
}

static inline const double *checked_row(const batch *b, const pc_matrix *x, size_t i, pc_row_check *check,
                                        double *buffer, const char *what) {
  const double *row = pc_dense_row(x, i, buffer);
  pc_flaw flaw = check(b->loss, row, b->work);
  if (flaw.rule)
    refuse(b, x, i, flaw, what);
  return row;
}

static inline const double *answer_at(const batch *b, const pc_matrix *y, size_t i) {
  return checked_row(b, y, i, b->loss->kind->check_answer, b->answer, "y");
}

static inline const double *output_at(const batch *b, const pc_matrix *z, size_t i) {
  return checked_row(b, z, i, b->loss->kind->check_output, b->output, "z");
}

/* Pushes zeros with a row for each row of an embedding. */
static pc_matrix *new_embedding(const batch *b, size_t rows, size_t columns) {
  char what[96];
  (void)snprintf(what, sizeof what, "an embedding of %zu rows and %zu dimensions", rows, columns);
  bind_check_memory(b->L, (double)rows * (double)columns * sizeof(double), what);
  return bind_new_zeros(b->L, rows, columns);
}

static pc_cells new_cells(const batch *b) {
  double *values = bind_scratch(b->L, b->loss->cells, sizeof(double));
  return (pc_cells){0, values, bind_scratch(b->L, b->loss->cells, sizeof(uint32_t))};
}

static void embed_row(batch *b, const pc_matrix *y, size_t i, pc_cells *phi) {
  advance(b, b->loss->width + b->loss->cells);
  phi->count = 0;
  b->loss->kind->embed(b->loss, answer_at(b, y, i), phi, b->work);
}

/* check(y) */
static int check(lua_State *L) {
  const pc_matrix *y = bind_check_matrix(L, 1, "y");
  batch b = begin(L);
  check_columns(&b, y, b.loss->width, "y");
  if (pc_is_sparse(y))
    take_sparse_rows(&b);
  for (size_t i = 0; i < y->rows; i++) {
    answer_at(&b, y, i);
    advance(&b, y->columns);
  }
  return 0;
}

/* embed(y) */
static int embed(lua_State *L) {
  const pc_matrix *y = bind_check_dense(L, 1, "y");
  batch b = begin(L);
  check_columns(&b, y, b.loss->width, "y");
  pc_cells phi = new_cells(&b);
  pc_matrix *out = new_embedding(&b, y->rows, b.loss->dimension);
  for (size_t i = 0; i < y->rows; i++) {
    embed_row(&b, y, i, &phi);
    for (size_t k = 0; k < phi.count; k++)
      out->values[i * out->columns + phi.column[k]] = phi.values[k];
  }
  return 1;
}

/* Numbers the coordinates that y touches from 1, leaves the others at 0, and returns the count. */
static size_t number_coordinates(batch *b, const pc_matrix *y, pc_cells *phi, uint32_t *number) {
  memset(number, 0, b->loss->dimension * sizeof *number);
  for (size_t i = 0; i < y->rows; i++) {
    embed_row(b, y, i, phi);
    for (size_t k = 0; k < phi->count; k++)
      number[phi->column[k]] = 1;
  }
  uint32_t count = 0;
  for (size_t c = 0; c < b->loss->dimension; c++)
    if (number[c])
      number[c] = ++count;
  return count;
}

static void push_basis(const batch *b, const uint32_t *number, size_t count) {
  pc_matrix *basis = bind_new_sparse(b->L, count, b->loss->dimension, count);
  for (size_t c = 0; c < b->loss->dimension; c++) {
    if (number[c]) {
      basis->row_start[number[c]] = number[c];
      basis->column[number[c] - 1] = (uint32_t)c;
      basis->values[number[c] - 1] = 1;
    }
  }
}

/* coordinates(y): the columns of embed(y) that y touches, and the basis that puts them back unless all are.
 */
static int coordinates(lua_State *L) {
  const pc_matrix *y = bind_check_dense(L, 1, "y");
  batch b = begin(L);
  check_columns(&b, y, b.loss->width, "y");
  pc_cells phi = new_cells(&b);
  uint32_t *number = bind_scratch(L, b.loss->dimension, sizeof *number);
  size_t count = number_coordinates(&b, y, &phi, number);
  pc_matrix *targets = new_embedding(&b, y->rows, count);
  for (size_t i = 0; i < y->rows; i++) {
    embed_row(&b, y, i, &phi);
    for (size_t k = 0; k < phi.count; k++) {
      if (!number[phi.column[k]])
        bind_error(L, "y changed while it was being embedded");
      targets->values[i * count + number[phi.column[k]] - 1] = phi.values[k];
    }
  }
  if (count == b.loss->dimension)
    return 1;
  push_basis(&b, number, count);
  return 2;
}

/* embed_output(z) */
static int embed_output(lua_State *L) {
  const pc_matrix *z = bind_check_dense(L, 1, "z");
  batch b = begin(L);
  check_columns(&b, z, b.loss->width, "z");
  if (!b.loss->kind->embed_output)
    bind_error(L, "the %s loss has no finite embedding of its outputs", b.loss->kind->name);
  pc_matrix *out = new_embedding(&b, z->rows, b.loss->dimension);
  for (size_t i = 0; i < z->rows; i++) {
    if (!b.loss->kind->embed_output(b.loss, output_at(&b, z, i), out->values + i * out->columns))
      bind_error(L, "row %zu of z is not among this loss's outputs", i + 1);
    advance(&b, out->columns);
  }
  return 1;
}

/* values(z, y) */
static int values(lua_State *L) {
  const pc_matrix *z = bind_check_matrix(L, 1, "z"), *y = bind_check_matrix(L, 2, "y");
  batch b = begin(L);
  check_columns(&b, z, b.loss->width, "z");
  check_columns(&b, y, b.loss->width, "y");
  if (z->rows != y->rows)
    bind_error(L, "there are %zu predictions for %zu answers", z->rows, y->rows);
  if (pc_is_sparse(z) || pc_is_sparse(y))
    take_sparse_rows(&b);
  pc_matrix *out = bind_new_dense(L, y->rows, 1);
  for (size_t i = 0; i < y->rows; i++) {
    out->values[i] = b.loss->kind->value(b.loss, output_at(&b, z, i), answer_at(&b, y, i), b.work);
    advance(&b, y->columns);
  }
  return 1;
}

/* Checks a block of rows from `first`, small enough to stay in the cache, and returns its end. */
static size_t check_score_block(batch *b, const pc_matrix *scores, size_t first) {
  enum { BLOCK_CELLS = 1 << 11 };
  size_t end = pc_min_size(scores->rows, first + 1 + BLOCK_CELLS / scores->columns);
  size_t count = (end - first) * scores->columns;
  const double *g = scores->values + first * scores->columns;
  advance(b, count);
  if (isfinite(pc_vector()->dot(g, g, count)))
    return end;
  for (size_t k = 0; k < count; k++) {
    if (!(fabs(g[k]) <= PC_MAX_SCORE)) {
      pc_flaw flaw = {"a score must be finite, and at most 1e200 in size", k % scores->columns};
      refuse(b, scores, first + k / scores->columns, flaw, "the scores");
    }
  }
  return end;
}

/* decode(scores) */
static int decode(lua_State *L) {
  const pc_matrix *scores = bind_check_dense(L, 1, "the scores");
  batch b = begin(L);
  check_columns(&b, scores, b.loss->dimension, "the scores");
  pc_matrix *z = bind_new_dense(L, scores->rows, b.loss->width);
  for (size_t i = 0; i < scores->rows;)
    for (size_t end = check_score_block(&b, scores, i); i < end; i++)
      b.loss->kind->decode(b.loss, scores->values + i * scores->columns, z->values + i * z->columns, b.work);
  return 1;
}

const pc_loss *bind_test_decoder(lua_State *L, int index) {
  if (lua_tocfunction(L, index) != decode)
    return NULL;
  lua_getupvalue(L, index, 1);
  const pc_loss *loss = lua_touserdata(L, -1);
  lua_pop(L, 1);
  return loss;
}

/* label_scores(scores): nothing unless the outputs are label sets. */
static int label_scores(lua_State *L) {
  const pc_matrix *scores = bind_check_dense(L, 1, "the scores");
  batch b = begin(L);
  if (!b.loss->kind->marginals)
    return 0;
  check_columns(&b, scores, b.loss->dimension, "the scores");
  pc_matrix *out = bind_new_zeros(L, scores->rows, b.loss->size);
  for (size_t i = 0; i < scores->rows;) {
    for (size_t end = check_score_block(&b, scores, i); i < end; i++) {
      double *chances = out->values + i * out->columns;
      b.loss->kind->marginals(b.loss, scores->values + i * scores->columns, chances);
      for (size_t j = 0; j < out->columns; j++)
        chances[j] = pc_squash(chances[j]);
    }
  }
  return 1;
}

const luaL_Reg bind_loss_functions[] = {
    {"check", check},   {"embed", embed},   {"coordinates", coordinates},   {"embed_output", embed_output},
    {"values", values}, {"decode", decode}, {"label_scores", label_scores}, {NULL, NULL}};
