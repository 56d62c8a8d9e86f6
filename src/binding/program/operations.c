/* Reads a program's operations. The evaluator trusts every size that passes here. */
#include <string.h>

#include "binding/link.h"
#include "binding/matrix.h"
#include "binding/program/program.h"
#include "binding/trees/trees.h"

typedef struct {
  lua_State *L;
  int table, kept;
  pc_operation *own;
  const pc_operation *input;
} reading;

/* Pushes a field, and returns its index, or 0 if it is nil. */
static int optional(const reading *r, const char *name) {
  return bind_push_field(r->L, r->table, name) == LUA_TNIL ? 0 : lua_gettop(r->L);
}

static int field(const reading *r, const char *name) {
  bind_push_field(r->L, r->table, name);
  return lua_gettop(r->L);
}

static void expect(const reading *r, bool holds) {
  if (!holds)
    bind_error(r->L, "an operation of the program does not fit its input");
}

static const pc_matrix *matrix(const reading *r, const char *name, size_t rows, size_t columns) {
  const pc_matrix *x = bind_check_dense(r->L, field(r, name), name);
  bind_check_shape(r->L, x, rows, columns, name);
  bind_keep_top(r->L, r->kept);
  return x;
}

/* A number for each output. */
static const double *row(const reading *r, const char *name) {
  return matrix(r, name, 1, r->own->width)->values;
}

static const double *optional_row(const reading *r, const char *name) {
  return optional(r, name) ? row(r, name) : NULL;
}

static pc_affine read_affine(const reading *r) {
  pc_affine affine = {NULL, optional_row(r, "intercept"), lua_toboolean(r->L, field(r, "by_output"))};
  if (affine.by_output) {
    expect(r, !r->input->is_sparse);
    affine.weights = matrix(r, "weights", r->own->width, r->input->width);
    return affine;
  }
  affine.weights = bind_check_matrix(r->L, field(r, "weights"), "weights");
  bind_check_shape(r->L, affine.weights, r->input->width, r->own->width, "weights");
  bind_keep_top(r->L, r->kept);
  return affine;
}

static pc_knots read_knots(const reading *r) {
  const double *counts = row(r, "counts");
  size_t total = bind_check_dense(r->L, field(r, "knots"), "knots")->columns;
  const double *knots = matrix(r, "knots", 2, total)->values;
  size_t *ends = bind_scratch(r->L, r->own->width, sizeof *ends);
  bind_keep_top(r->L, r->kept);
  for (size_t j = 0, end = 0; j < r->own->width; j++) {
    expect(r, counts[j] >= 1 && counts[j] <= (double)(total - end));
    ends[j] = end += (size_t)counts[j];
  }
  return (pc_knots){ends, knots, knots + total};
}

static void read_columns(const reading *r) {
  size_t count = 0;
  r->own->columns = bind_check_indices(r->L, field(r, "columns"), r->input->width, &count, "the columns");
  bind_keep_top(r->L, r->kept);
  expect(r, count == r->own->width && r->own->is_sparse == r->input->is_sparse &&
                (!r->own->is_sparse || bind_indices_rise(r->own->columns, count)));
}

static void read_packed(const reading *r) {
  size_t length = 0;
  expect(r, lua_type(r->L, field(r, "bytes")) == LUA_TSTRING);
  r->own->packed.bytes = (const unsigned char *)lua_tolstring(r->L, -1, &length);
  bind_keep_top(r->L, r->kept);
  expect(r, length == (uint64_t)r->input->width * (1 + r->own->width));
  r->own->packed.units = row(r, "units");
  r->own->packed.intercept = row(r, "intercept");
}

static void read_kernel(const reading *r) {
  r->own->kernel.dots = read_affine(r);
  r->own->kernel.gamma = bind_check_finite(r->L, field(r, "gamma"), "gamma");
  r->own->kernel.squares = optional_row(r, "squares");
  if (!r->own->kernel.squares) {
    r->own->kernel.offset = bind_check_finite(r->L, field(r, "offset"), "offset");
    r->own->kernel.degree = bind_check_size(r->L, field(r, "degree"), 1, PC_MAX_SIDE, "degree");
  }
}

static void read_trees(const reading *r) {
  const pc_ensemble *ensemble = r->own->ensemble = bind_check_ensemble(r->L, field(r, "ensemble"));
  bind_keep_top(r->L, r->kept);
  expect(r, ensemble->binning->width == r->input->width && ensemble->outputs == r->own->width);
}

static void read_parameters(const reading *r) {
  pc_operation *own = r->own;
  switch (own->kind) {
  case PC_OP_FILL:
    own->fill = row(r, "fill");
    break;
  case PC_OP_RESCALE:
    own->shift = optional_row(r, "shift");
    own->divisor = optional_row(r, "divisor");
    break;
  case PC_OP_CLIP:
    own->limit = bind_check_finite(r->L, field(r, "limit"), "the limit");
    break;
  case PC_OP_RANK:
    own->knots = read_knots(r);
    break;
  case PC_OP_LINK:
    own->link = bind_check_link(r->L, field(r, "link"));
    own->is_exact = lua_toboolean(r->L, field(r, "is_exact"));
    break;
  case PC_OP_SOLVE:
    own->factor = matrix(r, "factor", own->width, own->width)->values;
    break;
  case PC_OP_SELECT:
    read_columns(r);
    break;
  case PC_OP_PRODUCT:
    own->affine = read_affine(r);
    break;
  case PC_OP_PACKED:
    read_packed(r);
    break;
  case PC_OP_KERNEL:
    read_kernel(r);
    break;
  case PC_OP_TREES:
    read_trees(r);
    break;
  default:
    break;
  }
}

void bind_read_operation(lua_State *L, pc_operation *operations, size_t at, int kept) {
  static const char *const KINDS[] = {"raw",       "features", "copy",   "fill",  "rescale", "clip",
                                      "normalize", "rank",     "link",   "solve", "select",  "join",
                                      "product",   "packed",   "kernel", "trees", NULL};
  enum { MOST_FIELDS = 32 };
  bind_check_stack(L, MOST_FIELDS);
  pc_operation *own = memset(&operations[at], 0, sizeof *own);
  reading r = {L, lua_gettop(L), kept, own, NULL};
  own->kind = (pc_operation_kind)luaL_checkoption(L, field(&r, "kind"), NULL, KINDS);
  own->width = bind_check_size(L, field(&r, "width"), 0, PC_MAX_SIDE, "an operation's width");
  own->is_sparse = lua_toboolean(L, field(&r, "is_sparse"));
  own->mostly_zeros = lua_toboolean(L, field(&r, "mostly_zeros"));
  if (own->kind <= PC_OP_FEATURES)
    return;
  own->input = bind_check_size(L, field(&r, "input"), 1, at, "an operation's input") - 1;
  r.input = &operations[own->input];
  operations[own->input].last_reader = at;
  if (own->kind <= PC_OP_SOLVE)
    expect(&r, own->width == r.input->width);
  if (own->kind == PC_OP_LINK || own->kind == PC_OP_SOLVE || own->kind >= PC_OP_PRODUCT)
    expect(&r, !own->is_sparse);
  if (own->kind == PC_OP_JOIN) {
    own->other = bind_check_size(L, field(&r, "other"), 1, at, "an operation's input") - 1;
    operations[own->other].last_reader = at;
    const pc_operation *other = &operations[own->other];
    expect(&r, own->width == r.input->width + other->width &&
                   own->is_sparse == (r.input->is_sparse || other->is_sparse));
  }
  read_parameters(&r);
}
