/* Matrices from and to tables, packed strings and text. */
#include <string.h>

#include "binding/matrix.h"
#include "core/number_format.h"
#include "core/read/assemble.h"

enum { RUN = 64 };

/* The number of keys. It differs from the length for a list with holes or named entries. */
static size_t count_keys(lua_State *L, int index) {
  size_t count = 0;
  index = lua_absindex(L, index);
  for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1))
    count++;
  return count;
}

/* Reads the list on top of the stack, and pops it. Its cells are popped in runs, which is far cheaper. */
static void read_cells(lua_State *L, double *out, size_t count, size_t row, const char *what) {
  int list = lua_gettop(L);
  for (size_t j = 0; j < count; j++) {
    if (j % RUN == 0)
      lua_settop(L, list);
    if (lua_rawgeti(L, list, (lua_Integer)j + 1) != LUA_TNUMBER)
      bind_error(L, "%s has a %s at row %zu, column %zu, where a number must be", what, luaL_typename(L, -1),
                 row + 1, j + 1);
    out[j] = lua_tonumber(L, -1);
  }
  lua_settop(L, list - 1);
}

static size_t push_table_row(lua_State *L, int index, size_t row, const char *what) {
  if (lua_rawgeti(L, index, (lua_Integer)row + 1) != LUA_TTABLE)
    bind_error(L, "%s must be a table of rows, but row %zu is a %s", what, row + 1, luaL_typename(L, -1));
  return lua_rawlen(L, -1);
}

pc_matrix *bind_push_from_table(lua_State *L, int index, const char *what) {
  index = lua_absindex(L, index);
  bind_check_stack(L, RUN + LUA_MINSTACK);
  size_t rows = lua_rawlen(L, index), columns = 0;
  if (count_keys(L, index) != rows)
    bind_error(L, "%s must be a list of rows, with no gaps and no named entries", what);
  if (rows > 0) {
    columns = push_table_row(L, index, 0, what);
    if (count_keys(L, -1) != columns)
      bind_error(L, "%s: row 1 must be a list of numbers, with no gaps and no named entries", what);
    lua_pop(L, 1);
  }
  pc_matrix *x = bind_new_dense(L, rows, columns);
  for (size_t i = 0; i < rows; i++) {
    size_t length = push_table_row(L, index, i, what);
    if (length != columns)
      bind_error(L, "%s: row %zu has %zu cells, but row 1 has %zu", what, i + 1, length, columns);
    read_cells(L, x->values + i * columns, columns, i, what);
  }
  return x;
}

static int from(lua_State *L) {
  bind_check_matrix(L, 1, luaL_optstring(L, 2, "the argument"));
  lua_settop(L, 1);
  return 1;
}

static int copy(lua_State *L) {
  bool was_matrix = bind_test_matrix(L, 1) != NULL;
  const pc_matrix *x = bind_check_matrix(L, 1, "the matrix");
  lua_settop(L, 1);
  if (was_matrix)
    bind_push_copy(L, x, pc_is_sparse(x));
  return 1;
}

static int to_dense(lua_State *L) {
  bind_push_copy(L, bind_check_matrix(L, 1, "self"), false);
  return 1;
}

static int to_sparse(lua_State *L) {
  bind_push_copy(L, bind_check_matrix(L, 1, "self"), true);
  return 1;
}

static int from_column(lua_State *L) {
  const char *what = luaL_optstring(L, 2, "the list");
  if (!lua_istable(L, 1) || count_keys(L, 1) != lua_rawlen(L, 1))
    bind_error(L, "%s must be a list of numbers, with no gaps and no named entries", what);
  pc_matrix *x = bind_new_dense(L, lua_rawlen(L, 1), 1);
  for (size_t i = 0; i < x->rows; i++) {
    if (lua_rawgeti(L, 1, (lua_Integer)i + 1) != LUA_TNUMBER)
      bind_error(L, "%s: item %zu must be a number, not %s", what, i + 1, luaL_typename(L, -1));
    x->values[i] = lua_tonumber(L, -1);
    lua_pop(L, 1);
  }
  return 1;
}

/* Reads the { [column] = value } table on top of the stack as row i, and pops it. */
static void read_sparse_row(lua_State *L, pc_matrix *x, size_t i, size_t capacity) {
  size_t start = x->row_start[i], end = start;
  for (lua_pushnil(L); lua_next(L, -2); lua_pop(L, 1)) {
    size_t column = bind_check_size(L, -2, 1, x->columns, "a column of a sparse row");
    if (lua_type(L, -1) != LUA_TNUMBER || end == capacity)
      bind_error(L, "row %zu, column %zu must hold a number", i + 1, column);
    x->column[end] = (uint32_t)(column - 1);
    x->values[end] = lua_tonumber(L, -1);
    end += x->values[end] != 0;
  }
  size_t repeated = 0; /* never, among a table's keys */
  pc_sort_row(x->column + start, x->values + start, end - start, &repeated);
  x->row_start[i + 1] = end;
  lua_pop(L, 1);
}

static int sparse(lua_State *L) {
  if (!lua_istable(L, 1) || count_keys(L, 1) != lua_rawlen(L, 1))
    bind_error(L, "matrix.sparse takes a list of rows, each { [column] = value }");
  size_t rows = lua_rawlen(L, 1), columns = bind_check_size(L, 2, 0, PC_MAX_SIDE, "the number of columns");
  size_t capacity = 0;
  for (size_t i = 0; i < rows; i++, lua_pop(L, 1)) {
    push_table_row(L, 1, i, "a sparse matrix");
    capacity += count_keys(L, -1);
  }
  pc_matrix *x = bind_new_sparse(L, rows, columns, capacity);
  for (size_t i = 0; i < rows; i++) {
    push_table_row(L, 1, i, "a sparse matrix");
    read_sparse_row(L, x, i, capacity);
  }
  return 1;
}

static void push_line(lua_State *L, const pc_matrix *x, size_t line, bool is_row) {
  size_t count = is_row ? x->columns : x->rows;
  lua_createtable(L, (int)count, 0);
  for (size_t k = 0; k < count; k++) {
    lua_pushnumber(L, is_row ? pc_get(x, line, k) : pc_get(x, k, line));
    lua_rawseti(L, -2, (lua_Integer)k + 1);
  }
}

static void check_table_memory(lua_State *L, size_t rows, size_t columns) {
  const double cell_bytes = 16, table_bytes = 80;
  bind_check_memory(L, (double)rows * ((double)columns * cell_bytes + table_bytes), "the table");
}

static int row(lua_State *L) {
  const pc_matrix *x = bind_check_matrix(L, 1, "self");
  check_table_memory(L, 1, x->columns);
  push_line(L, x, bind_check_size(L, 2, 1, x->rows, "the row") - 1, true);
  return 1;
}

static int column(lua_State *L) {
  const pc_matrix *x = bind_check_matrix(L, 1, "self");
  push_line(L, x, bind_check_size(L, 2, 1, x->columns, "the column") - 1, false);
  return 1;
}

static int to_table(lua_State *L) {
  const pc_matrix *x = bind_check_matrix(L, 1, "self");
  check_table_memory(L, x->rows, x->columns);
  lua_createtable(L, (int)x->rows, 0);
  for (size_t i = 0; i < x->rows; i++) {
    push_line(L, x, i, true);
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  return 1;
}

static void copy_little_endian(void *to, const void *from, size_t doubles) {
  size_t flip = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? sizeof(double) - 1 : 0;
  if (flip == 0)
    memcpy(to, from, doubles * sizeof(double));
  for (size_t k = 0; flip != 0 && k < doubles * sizeof(double); k++)
    ((char *)to)[k] = ((const char *)from)[k ^ flip];
}

static int pack(lua_State *L) {
  const pc_matrix *x = bind_check_dense(L, 1, "self");
  luaL_Buffer bytes;
  size_t size = pc_stored(x) * sizeof(double);
  copy_little_endian(luaL_buffinitsize(L, &bytes, size), x->values, pc_stored(x));
  luaL_pushresultsize(&bytes, size);
  return 1;
}

static int unpack(lua_State *L) {
  if (lua_type(L, 1) != LUA_TSTRING)
    bind_error(L, "matrix.unpack takes a string of packed doubles, not %s", luaL_typename(L, 1));
  size_t size = 0;
  const char *bytes = lua_tolstring(L, 1, &size);
  size_t rows = bind_check_size(L, 2, 0, PC_MAX_SIDE, "the number of rows");
  size_t columns = bind_check_size(L, 3, 0, PC_MAX_SIDE, "the number of columns");
  if (size % sizeof(double) != 0 || size / sizeof(double) != (uint64_t)rows * columns)
    bind_error(L, "%zu bytes are not a matrix of %zu x %zu doubles", size, rows, columns);
  copy_little_endian(bind_new_dense(L, rows, columns)->values, bytes, rows * columns);
  return 1;
}

enum { SHOWN_ROWS = 10, SHOWN_COLUMNS = 8, SHOWN_DIGITS = 6 };

/* The text at a place of the printed corner. One place past the corner, in either direction, is "...". */
static size_t cell_text(const pc_matrix *x, size_t i, size_t j, char text[PC_NUMBER_TEXT_SIZE]) {
  if (i == SHOWN_ROWS || j == SHOWN_COLUMNS)
    memcpy(text, "...", sizeof "...");
  else if (pc_is_missing(pc_get(x, i, j)))
    memcpy(text, "?", sizeof "?");
  else
    pc_format_number(pc_get(x, i, j), 'g', SHOWN_DIGITS, text);
  return strlen(text);
}

static int to_text(lua_State *L) {
  const pc_matrix *x = bind_check_matrix(L, 1, "self");
  size_t rows = pc_min_size(x->rows, SHOWN_ROWS + 1), columns = pc_min_size(x->columns, SHOWN_COLUMNS + 1);
  size_t width[SHOWN_COLUMNS + 1] = {0};
  char cell[PC_NUMBER_TEXT_SIZE];
  for (size_t k = 0; k < rows * columns; k++) {
    size_t length = cell_text(x, k / columns, k % columns, cell);
    width[k % columns] = length > width[k % columns] ? length : width[k % columns];
  }
  luaL_Buffer text;
  luaL_buffinit(L, &text);
  lua_pushfstring(L, "%smatrix %I x %I", pc_is_sparse(x) ? "sparse " : "", (lua_Integer)x->rows,
                  (lua_Integer)x->columns);
  luaL_addvalue(&text);
  for (size_t k = 0; k < rows * columns; k++) {
    if (k % columns == 0)
      luaL_addstring(&text, "\n");
    for (size_t used = cell_text(x, k / columns, k % columns, cell); used < width[k % columns] + 2; used++)
      luaL_addstring(&text, " ");
    luaL_addstring(&text, cell);
  }
  luaL_pushresult(&text);
  return 1;
}

void bind_add_matrix_conversions(lua_State *L) {
  static const luaL_Reg methods[] = {{"copy", copy}, {"to_dense", to_dense},  {"to_sparse", to_sparse},
                                     {"row", row},   {"column", column},      {"to_table", to_table},
                                     {"pack", pack}, {"__tostring", to_text}, {NULL, NULL}};
  static const luaL_Reg functions[] = {{"new", copy},      {"from", from},     {"column", from_column},
                                       {"sparse", sparse}, {"unpack", unpack}, {NULL, NULL}};
  bind_register_type(L, BIND_MATRIX, methods);
  luaL_setfuncs(L, functions, 0);
}
