/* Each function of pacile.h, for tests/embedding/header.lua to call. */
#include <pacile.h>

enum { MOST = 16 };

static size_t check_size(lua_State *L, int index) {
  return (size_t)luaL_checkinteger(L, index);
}

/* Numbers the cells from 1, and leaves the last as it is. */
static void count_up(double *cells, size_t count) {
  for (size_t k = 1; k < count; k++)
    cells[k - 1] = (double)k;
}

static int new_matrix(lua_State *L) {
  count_up(pacile_new_matrix(L, check_size(L, 1), check_size(L, 2)), check_size(L, 1) * check_size(L, 2));
  return 1;
}

static int edit_matrix(lua_State *L) {
  size_t rows = 0, columns = 0;
  double *cells = pacile_edit_matrix(L, -1, &rows, &columns);
  count_up(cells, rows * columns);
  cells[rows * columns - 1] = pacile_missing(L);
  return 1;
}

/* push_sparse(columns, row_start, column): the kth value is k + 1. */
static int push_sparse(lua_State *L) {
  size_t row_start[MOST];
  uint32_t column[MOST];
  double values[MOST];
  for (int k = 0; k < MOST; k++) {
    lua_rawgeti(L, 2, k + 1);
    lua_rawgeti(L, 3, k + 1);
    row_start[k] = (size_t)lua_tointeger(L, -2);
    column[k] = (uint32_t)lua_tointeger(L, -1);
    values[k] = k + 1;
    lua_pop(L, 2);
  }
  pacile_push_sparse(L, (size_t)lua_rawlen(L, 2) - 1, check_size(L, 1), row_start, column, values);
  return 1;
}

/* The rows, the columns, and the cells as a flat list. */
static int read_matrix(lua_State *L) {
  size_t rows = 0, columns = 0;
  const double *cells = pacile_read_matrix(L, -1, &rows, &columns);
  lua_gc(L, LUA_GCCOLLECT);
  lua_pushinteger(L, (lua_Integer)rows);
  lua_pushinteger(L, (lua_Integer)columns);
  lua_newtable(L);
  for (size_t k = 0; k < rows * columns; k++) {
    lua_pushnumber(L, cells[k]);
    lua_rawseti(L, -2, (lua_Integer)k + 1);
  }
  return 3;
}

static int is_matrix(lua_State *L) {
  lua_pushboolean(L, pacile_is_matrix(L, 1));
  return 1;
}

int open_header_calls(lua_State *L) {
  static const luaL_Reg functions[] = {{"new_matrix", new_matrix},   {"edit_matrix", edit_matrix},
                                       {"push_sparse", push_sparse}, {"read_matrix", read_matrix},
                                       {"is_matrix", is_matrix},     {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
