/* Taking rows and columns out of matrices, and putting matrices together. */
#include <string.h>

#include "binding/matrix.h"
#include "core/sort.h"

static pc_matrix *push_rows(lua_State *L, const pc_matrix *x, const size_t *rows, size_t count) {
  size_t stored = 0;
  for (size_t k = 0; k < count; k++)
    stored += pc_row_at(x, rows[k]).count;
  pc_matrix *out =
      pc_is_sparse(x) ? bind_new_sparse(L, count, x->columns, stored) : bind_new_dense(L, count, x->columns);
  for (size_t k = 0; k < count; k++)
    pc_copy_row(x, rows[k], out, k);
  return out;
}

static int select_rows(lua_State *L) {
  const pc_matrix *x = bind_check_matrix(L, 1, "self");
  size_t count = 0, *rows = bind_check_indices(L, 2, x->rows, &count, "a row");
  push_rows(L, x, rows, count);
  return 1;
}

static int select_columns(lua_State *L) {
  const pc_matrix *x = bind_check_matrix(L, 1, "self");
  size_t count = 0, *columns = bind_check_indices(L, 2, x->columns, &count, "a column");
  if (pc_is_sparse(x) && bind_indices_rise(columns, count)) {
    bind_push_rising_columns(L, x, columns, count);
    return 1;
  }
  if (pc_is_sparse(x)) {
    bind_push_transpose(L, push_rows(L, bind_push_transpose(L, x), columns, count));
    return 1;
  }
  pc_matrix *out = bind_new_dense(L, x->rows, count);
  for (size_t i = 0; i < x->rows; i++)
    for (size_t k = 0; k < count; k++)
      out->values[i * count + k] = x->values[i * x->columns + columns[k]];
  return 1;
}

static int slice(lua_State *L) {
  const pc_matrix *x = bind_check_matrix(L, 1, "the matrix");
  size_t first = bind_check_size(L, 2, 1, x->rows + 1, "the first row");
  size_t last = bind_check_size(L, 3, first - 1, x->rows, "the last row");
  pc_matrix range = pc_row_range(x, first - 1, last + 1 - first);
  bind_push_copy(L, &range, pc_is_sparse(x));
  return 1;
}

typedef struct {
  double value;
  size_t row;
} keyed_row;

static inline bool row_precedes(const void *rows, size_t first, size_t second) {
  keyed_row a = ((const keyed_row *)rows)[first], b = ((const keyed_row *)rows)[second];
  return (a.value < b.value) | ((a.value == b.value) & (a.row < b.row));
}

static inline void swap_rows(void *rows, size_t a, size_t b) {
  PC_SWAP(keyed_row, ((keyed_row *)rows)[a], ((keyed_row *)rows)[b]);
}

static int order(lua_State *L) {
  const pc_matrix *x = bind_check_dense(L, 1, "the column");
  bind_check_shape(L, x, x->rows, 1, "the column");
  keyed_row *rows = bind_scratch(L, x->rows, sizeof *rows);
  for (size_t i = 0; i < x->rows; i++)
    rows[i] = (keyed_row){x->values[i], i};
  pc_sort((pc_sortable){rows, row_precedes, swap_rows}, x->rows);
  lua_createtable(L, (int)x->rows, 0);
  for (size_t i = 0; i < x->rows; i++) {
    lua_pushinteger(L, (lua_Integer)rows[i].row + 1);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  return 1;
}

typedef struct {
  pc_matrix *parts;
  size_t count, rows, columns, stored; /* the last three are totals */
  bool sparse;
} part_list;

/* Reads the list at index 1. If any part is sparse, all are made so. A private table keeps them alive. */
static part_list check_parts(lua_State *L, const char *what) {
  if (!lua_istable(L, 1) || lua_rawlen(L, 1) == 0)
    bind_error(L, "%s takes a list of at least one matrix", what);
  part_list list = {.count = lua_rawlen(L, 1)};
  list.parts = bind_scratch(L, list.count, sizeof *list.parts);
  lua_newtable(L);
  for (size_t k = 0; k < list.count; k++) {
    lua_rawgeti(L, 1, (lua_Integer)k + 1);
    list.parts[k] = *bind_check_matrix(L, -1, "each part");
    list.sparse |= pc_is_sparse(&list.parts[k]);
    lua_rawseti(L, -2, (lua_Integer)k + 1);
  }
  for (size_t k = 0; k < list.count; k++) {
    if (list.sparse && !pc_is_sparse(&list.parts[k])) {
      list.parts[k] = *bind_push_copy(L, &list.parts[k], true);
      lua_rawseti(L, -2, (lua_Integer)k + 1);
    }
    list.rows += list.parts[k].rows;
    list.columns += list.parts[k].columns;
    list.stored += pc_stored(&list.parts[k]);
  }
  return list;
}

static pc_matrix *push_whole(lua_State *L, const part_list *list, size_t rows, size_t columns) {
  return list->sparse ? bind_new_sparse(L, rows, columns, list->stored) : bind_new_dense(L, rows, columns);
}

static int stack(lua_State *L) {
  part_list list = check_parts(L, "matrix.stack");
  for (size_t k = 1; k < list.count; k++)
    bind_check_shape(L, &list.parts[k], list.parts[k].rows, list.parts[0].columns, "a part to stack");
  pc_matrix *out = push_whole(L, &list, list.rows, list.parts[0].columns);
  for (size_t k = 0, to = 0; k < list.count; k++)
    for (size_t i = 0; i < list.parts[k].rows; i++)
      pc_copy_row(&list.parts[k], i, out, to++);
  return 1;
}

static int join(lua_State *L) {
  part_list list = check_parts(L, "matrix.join");
  for (size_t k = 1; k < list.count; k++)
    bind_check_shape(L, &list.parts[k], list.parts[0].rows, list.parts[k].columns, "a part to join");
  pc_matrix *out = push_whole(L, &list, list.parts[0].rows, list.columns);
  for (size_t i = 0, next = 0; i < out->rows; i++) {
    for (size_t k = 0, offset = 0; k < list.count; offset += list.parts[k++].columns) {
      pc_row row = pc_row_at(&list.parts[k], i);
      memcpy(out->values + next, row.values, row.count * sizeof(double));
      for (size_t cell = 0; list.sparse && cell < row.count; cell++)
        out->column[next + cell] = (uint32_t)(offset + pc_column_of(row, cell));
      next += row.count;
    }
    if (list.sparse)
      out->row_start[i + 1] = next;
  }
  return 1;
}

void bind_add_matrix_selection(lua_State *L) {
  static const luaL_Reg methods[] = {
      {"select_rows", select_rows}, {"select_columns", select_columns}, {NULL, NULL}};
  static const luaL_Reg functions[] = {
      {"slice", slice}, {"order", order}, {"stack", stack}, {"join", join}, {NULL, NULL}};
  bind_register_type(L, BIND_MATRIX, methods);
  luaL_setfuncs(L, functions, 0);
}
