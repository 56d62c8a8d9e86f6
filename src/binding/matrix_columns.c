/* The columns of very wide sparse matrices. Nothing here takes more than a bit for a column that is not in
 * use. */
#include <string.h>

#include "binding/matrix.h"

/* Lists the columns that store a cell. */
static int used_columns(lua_State *L) {
  enum { BITS = 64 };
  const pc_matrix *x = bind_check_matrix(L, 1, "the matrix");
  size_t words = x->columns / BITS + 1;
  uint64_t *used = memset(bind_scratch(L, words, sizeof *used), 0, words * sizeof *used);
  for (size_t i = 0; i < x->rows; i++) {
    pc_row row = pc_row_at(x, i);
    for (size_t k = 0; k < row.count; k++)
      used[pc_column_of(row, k) / BITS] |= (uint64_t)1 << pc_column_of(row, k) % BITS;
  }
  lua_newtable(L);
  lua_Integer count = 0;
  for (size_t word = 0; word < words; word++) {
    for (uint64_t bits = used[word]; bits; bits &= bits - 1) {
      lua_pushinteger(L, (lua_Integer)(word * BITS) + __builtin_ctzll(bits) + 1);
      lua_rawseti(L, -2, ++count);
    }
  }
  return 1;
}

bool bind_indices_rise(const size_t *indices, size_t count) {
  for (size_t k = 1; k < count; k++)
    if (indices[k] <= indices[k - 1])
      return false;
  return true;
}

/* The reverse of select_columns: a sparse matrix of some width, with the columns of x at the listed ones. */
static int place_columns(lua_State *L) {
  const pc_matrix *x = bind_check_matrix(L, 1, "the matrix");
  size_t count = 0, width = bind_check_size(L, 3, 0, PC_MAX_SIDE, "the width");
  const size_t *columns = bind_check_indices(L, 2, width, &count, "a column");
  if (count != x->columns || !bind_indices_rise(columns, count))
    bind_error(L, "the places must rise, and there must be one for each column");
  pc_matrix *out = bind_push_copy(L, x, true);
  out->columns = width;
  for (size_t k = 0; k < pc_stored(out); k++)
    out->column[k] = (uint32_t)columns[out->column[k]];
  return 1;
}

/* The place of a column in a rising list, or else count. */
static size_t place_of(size_t column, const size_t *columns, size_t count) {
  const size_t *at = columns;
  for (size_t left = count; left > 1; left -= left / 2)
    at += at[left / 2] <= column ? left / 2 : 0;
  return count > 0 && *at == column ? (size_t)(at - columns) : count;
}

void bind_push_rising_columns(lua_State *L, const pc_matrix *x, const size_t *columns, size_t count) {
  size_t stored = 0;
  uint32_t *places = bind_scratch(L, pc_stored(x), sizeof *places);
  for (size_t k = 0; k < pc_stored(x); k++) {
    places[k] = (uint32_t)place_of(x->column[k], columns, count);
    stored += places[k] < count;
  }
  pc_matrix *out = bind_new_sparse(L, x->rows, count, stored);
  for (size_t i = 0, next = 0; i < x->rows; i++) {
    for (size_t k = x->row_start[i]; k < x->row_start[i + 1]; k++) {
      if (places[k] < count) {
        out->column[next] = places[k];
        out->values[next++] = x->values[k];
      }
    }
    out->row_start[i + 1] = next;
  }
}

void bind_add_matrix_columns(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"used_columns", used_columns}, {"place_columns", place_columns}, {NULL, NULL}};
  luaL_setfuncs(L, functions, 0);
}
