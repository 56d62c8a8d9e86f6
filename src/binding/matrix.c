/* The matrix userdata: its storage, its checks and its cells. */
#include "binding/matrix.h"

#include <math.h>
#include <string.h>

#include "binding/parts.h"

typedef struct {
  pc_matrix view; /* into this same userdata, or into its user value */
  bool frozen;
  bool known_finite; /* spares repeated scans; cleared by every write */
} matrix_box;

static pc_matrix *new_matrix(lua_State *L, size_t rows, size_t columns, double bytes) {
  if (rows > PC_MAX_SIDE || columns > PC_MAX_SIDE)
    bind_error(L, "a matrix of %zu x %zu is too large: each side must be below 2^31", rows, columns);
  bind_check_memory(L, bytes, "the matrix");
  double *values = bind_new_block(L, sizeof(matrix_box), (size_t)bytes);
  matrix_box *box = lua_touserdata(L, -1);
  *box = (matrix_box){pc_dense(rows, columns, values), false, false};
  luaL_setmetatable(L, BIND_MATRIX);
  return &box->view;
}

pc_matrix *bind_new_dense(lua_State *L, size_t rows, size_t columns) {
  return new_matrix(L, rows, columns, (double)rows * (double)columns * sizeof(double));
}

void bind_push_view(lua_State *L, int owner, pc_matrix view) {
  owner = lua_absindex(L, owner);
  ((matrix_box *)bind_new_object(L, sizeof(matrix_box), 1, BIND_MATRIX))->view = view;
  lua_pushvalue(L, owner);
  lua_setiuservalue(L, -2, 1);
}

pc_matrix *bind_new_zeros(lua_State *L, size_t rows, size_t columns) {
  pc_matrix *x = bind_new_dense(L, rows, columns);
  memset(x->values, 0, rows * columns * sizeof(double));
  return x;
}

pc_matrix *bind_new_sparse(lua_State *L, size_t rows, size_t columns, size_t stored) {
  double bytes = (double)stored * (sizeof(double) + sizeof(uint32_t)) + ((double)rows + 1) * sizeof(size_t);
  pc_matrix *x = new_matrix(L, rows, columns, bytes);
  x->row_start = (size_t *)(x->values + stored);
  x->column = (uint32_t *)(x->row_start + rows + 1);
  memset(x->row_start, 0, (rows + 1) * sizeof(size_t));
  return x;
}

pc_matrix *bind_push_copy(lua_State *L, const pc_matrix *x, bool sparse) {
  if (!sparse) {
    pc_matrix *copy = bind_new_dense(L, x->rows, x->columns);
    pc_copy(x, copy);
    return copy;
  }
  size_t stored = pc_count_nonzero(x);
  pc_matrix *copy = bind_new_sparse(L, x->rows, x->columns, stored);
  if (!pc_is_sparse(x) && pc_count_nonzero(x) > stored)
    bind_error(L, "the matrix changed while it was being copied");
  pc_copy(x, copy);
  return copy;
}

pc_matrix *bind_push_transpose(lua_State *L, const pc_matrix *x) {
  pc_matrix *out = pc_is_sparse(x) ? bind_new_sparse(L, x->columns, x->rows, pc_stored(x))
                                   : bind_new_dense(L, x->columns, x->rows);
  pc_transpose(x, out);
  return out;
}

const pc_matrix *bind_test_matrix(lua_State *L, int index) {
  matrix_box *box = lua_type(L, index) == LUA_TUSERDATA ? luaL_testudata(L, index, BIND_MATRIX) : NULL;
  return box ? &box->view : NULL;
}

const pc_matrix *bind_check_matrix(lua_State *L, int index, const char *what) {
  const pc_matrix *x = bind_test_matrix(L, index);
  if (x)
    return x;
  index = lua_absindex(L, index);
  if (!lua_istable(L, index))
    bind_error(L, "%s must be a matrix or a table of rows, not %s", what, luaL_typename(L, index));
  x = bind_push_from_table(L, index, what);
  lua_replace(L, index);
  return x;
}

const pc_matrix *bind_check_dense(lua_State *L, int index, const char *what) {
  index = lua_absindex(L, index);
  const pc_matrix *x = bind_check_matrix(L, index, what);
  if (pc_is_sparse(x)) {
    x = bind_push_copy(L, x, false);
    lua_replace(L, index);
  }
  return x;
}

static matrix_box *check_box(lua_State *L, int index, const char *what) {
  bind_check_matrix(L, index, what);
  return lua_touserdata(L, index);
}

pc_matrix *bind_check_writable(lua_State *L, int index, const char *what) {
  if (!bind_test_matrix(L, index))
    bind_error(L, "%s must be a matrix, not %s", what, luaL_typename(L, index));
  matrix_box *box = lua_touserdata(L, index);
  if (pc_is_sparse(&box->view))
    bind_error(L, "%s is sparse and can't be changed in place; change its :to_dense()", what);
  if (box->frozen)
    bind_error(L, "%s is read-only and can't be changed in place; change its :copy()", what);
  box->known_finite = false;
  return &box->view;
}

void bind_check_shape(lua_State *L, const pc_matrix *x, size_t rows, size_t columns, const char *what) {
  if (x->rows != rows || x->columns != columns)
    bind_error(L, "%s has the shape %zu x %zu, but must be %zu x %zu", what, x->rows, x->columns, rows,
               columns);
}

const double *bind_optional_cells(lua_State *L, int index, size_t rows, size_t columns, const char *what) {
  if (lua_isnoneornil(L, index))
    return NULL;
  const pc_matrix *x = bind_check_dense(L, index, what);
  bind_check_shape(L, x, rows, columns, what);
  return x->values;
}

/* Returns the number of missing cells. */
static size_t scan_cells(lua_State *L, matrix_box *box, const char *what, bool allow_missing) {
  const pc_matrix *x = &box->view;
  box->known_finite = box->known_finite || pc_all_finite(x->values, pc_stored(x));
  size_t missing = 0;
  for (size_t i = 0; i < x->rows && !box->known_finite; i++) {
    pc_row row = pc_row_at(x, i);
    for (size_t k = 0; k < row.count; k++) {
      double value = row.values[k];
      if (allow_missing && pc_is_missing(value))
        missing++;
      else if (!isfinite(value))
        bind_error(L, "%s has %s at row %zu, column %zu", what,
                   pc_is_missing(value) ? "a missing cell"
                   : isnan(value)       ? "NaN"
                                        : "an infinite value",
                   i + 1, pc_column_of(row, k) + 1);
    }
  }
  return missing;
}

void bind_check_cells(lua_State *L, int index, const char *what) {
  scan_cells(L, check_box(L, index, what), what, false);
}

const pc_matrix *bind_push_frozen(lua_State *L, int index) {
  matrix_box *box = check_box(L, index, "the argument");
  if (box->frozen || pc_is_sparse(&box->view)) {
    lua_pushvalue(L, index);
    return &box->view;
  }
  const pc_matrix *copy = bind_push_copy(L, &box->view, false);
  ((matrix_box *)lua_touserdata(L, -1))->frozen = true;
  return copy;
}

void bind_freeze(lua_State *L, int index) {
  check_box(L, index, "the matrix")->frozen = true;
}

static int zeros(lua_State *L) {
  size_t rows = bind_check_size(L, 1, 0, PC_MAX_SIDE, "the number of rows");
  bind_new_zeros(L, rows, bind_check_size(L, 2, 0, PC_MAX_SIDE, "the number of columns"));
  return 1;
}

static int identity(lua_State *L) {
  size_t size = bind_check_size(L, 1, 0, PC_MAX_SIDE, "the size");
  pc_matrix *x = bind_new_zeros(L, size, size);
  for (size_t i = 0; i < size; i++)
    x->values[i * size + i] = 1;
  return 1;
}

static int is_matrix(lua_State *L) {
  lua_pushboolean(L, bind_test_matrix(L, 1) != NULL);
  return 1;
}

/* view(x, first, last): those rows, read-only and not copied. */
static int view_rows(lua_State *L) {
  const pc_matrix *x = bind_check_matrix(L, 1, "the matrix");
  size_t first = bind_check_size(L, 2, 1, x->rows, "the first row");
  size_t last = bind_check_size(L, 3, first, x->rows, "the last row");
  pc_matrix range = pc_row_range(x, first - 1, last + 1 - first);
  lua_createtable(L, 2, 0);
  lua_pushvalue(L, 1);
  lua_rawseti(L, -2, 1);
  if (pc_is_sparse(x)) {
    /* The offsets of a matrix in Lua start from 0. */
    size_t skipped = range.row_start[0], *starts = bind_scratch(L, range.rows + 1, sizeof *starts);
    lua_rawseti(L, -2, 2);
    for (size_t i = 0; i <= range.rows; i++)
      starts[i] = range.row_start[i] - skipped;
    range = (pc_matrix){range.rows, x->columns, x->values + skipped, starts, x->column + skipped};
  }
  bind_push_view(L, -1, range);
  matrix_box *box = lua_touserdata(L, -1);
  box->frozen = true;
  box->known_finite = check_box(L, 1, "the matrix")->known_finite;
  return 1;
}

static int frozen(lua_State *L) {
  bind_push_frozen(L, 1);
  return 1;
}

static int freeze(lua_State *L) {
  bind_freeze(L, 1);
  lua_settop(L, 1);
  return 1;
}

static int check_cells(lua_State *L) {
  const char *what = luaL_checkstring(L, 2);
  lua_pushinteger(L, (lua_Integer)scan_cells(L, check_box(L, 1, what), what, lua_toboolean(L, 3)));
  return 1;
}

static int shape(lua_State *L) {
  const pc_matrix *x = bind_check_matrix(L, 1, "self");
  lua_pushinteger(L, (lua_Integer)x->rows);
  lua_pushinteger(L, (lua_Integer)x->columns);
  return 2;
}

static int is_sparse(lua_State *L) {
  lua_pushboolean(L, pc_is_sparse(bind_check_matrix(L, 1, "self")));
  return 1;
}

static int get(lua_State *L) {
  const pc_matrix *x = bind_check_matrix(L, 1, "self");
  size_t i = bind_check_size(L, 2, 1, x->rows, "the row");
  lua_pushnumber(L, pc_get(x, i - 1, bind_check_size(L, 3, 1, x->columns, "the column") - 1));
  return 1;
}

static int set(lua_State *L) {
  pc_matrix *x = bind_check_writable(L, 1, "the matrix");
  size_t i = bind_check_size(L, 2, 1, x->rows, "the row"),
         j = bind_check_size(L, 3, 1, x->columns, "the column");
  if (lua_type(L, 4) != LUA_TNUMBER)
    bind_error(L, "the value must be a number, not %s", luaL_typename(L, 4));
  x->values[(i - 1) * x->columns + j - 1] = lua_tonumber(L, 4);
  lua_settop(L, 1);
  return 1;
}

void bind_open_matrix(lua_State *L) {
  static const luaL_Reg methods[] = {
      {"shape", shape}, {"is_sparse", is_sparse}, {"get", get}, {"set", set}, {NULL, NULL}};
  static const luaL_Reg functions[] = {
      {"zeros", zeros},    {"identity", identity}, {"is_matrix", is_matrix},     {"frozen", frozen},
      {"view", view_rows}, {"freeze", freeze},     {"check_cells", check_cells}, {NULL, NULL}};
  bind_register_type(L, BIND_MATRIX, methods);
  luaL_newlib(L, functions);
  lua_pushnumber(L, pc_missing());
  lua_setfield(L, -2, "missing");
  bind_add_matrix_arithmetic(L);
  bind_add_matrix_columns(L);
  bind_add_matrix_conversions(L);
  bind_add_matrix_keys(L);
  bind_add_matrix_reductions(L);
  bind_add_matrix_selection(L);
}
