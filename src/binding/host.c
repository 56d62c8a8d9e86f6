/* What src/include/pacile.h calls. */
#include "binding/parts.h"
#include "pacile.h"

static double *new_matrix(lua_State *L, size_t rows, size_t columns) {
  return bind_new_zeros(L, rows, columns)->values;
}

static void push_sparse(lua_State *L, size_t rows, size_t columns, const size_t *row_start,
                        const uint32_t *column, const double *values) {
  for (size_t i = 0; i < rows; i++)
    if (row_start[i + 1] < row_start[i])
      bind_error(L, "pacile_push_sparse: row_start[%zu] is below the entry before it", i + 1);
  pc_matrix *x = bind_new_sparse(L, rows, columns, row_start[rows] - row_start[0]);
  for (size_t i = 0, next = 0; i < rows; i++) {
    for (size_t k = row_start[i]; k < row_start[i + 1]; k++, next++) {
      if (column[k] >= columns || (k > row_start[i] && column[k] <= column[k - 1]))
        bind_error(L, "pacile_push_sparse: column[%zu] is out of order or out of range", k);
      x->column[next] = column[k];
      x->values[next] = values[k];
    }
    x->row_start[i + 1] = next;
  }
}

static int is_matrix(lua_State *L, int index) {
  return bind_test_matrix(L, index) != NULL;
}

static double *cells_of(const pc_matrix *x, size_t *rows, size_t *columns) {
  if (rows)
    *rows = x->rows;
  if (columns)
    *columns = x->columns;
  return x->values;
}

static const double *read_matrix(lua_State *L, int index, size_t *rows, size_t *columns) {
  return cells_of(bind_check_dense(L, index, "the value"), rows, columns);
}

static double *edit_matrix(lua_State *L, int index, size_t *rows, size_t *columns) {
  return cells_of(bind_check_writable(L, index, "the value"), rows, columns);
}

void bind_publish_interface(lua_State *L) {
  static const pacile_interface functions = {new_matrix,  push_sparse, is_matrix,
                                             read_matrix, edit_matrix, pc_missing};
  lua_pushlightuserdata(L, (void *)&functions);
  lua_setfield(L, LUA_REGISTRYINDEX, PACILE_INTERFACE_KEY);
}
