#include "binding/plain_row.h"

#include <math.h>
#include <string.h>

/* Values are pushed in runs, as a pop for each would cost more than the prediction. */
enum { RUN = 128 };
/* The whole-numbered keys of the names, and of a category's table. */
enum { BLANK_ROW = 1 };
enum { FIRST_COLUMN = 1, LAST_COLUMN };

static bool read_list(lua_State *L, int row, double *cells, size_t width) {
  int top = lua_gettop(L);
  for (size_t first = 0; first < width; first += RUN) {
    int count = (int)pc_min_size(RUN, width - first);
    lua_settop(L, top);
    for (int k = 1; k <= count; k++) {
      if (lua_rawgeti(L, row, (lua_Integer)first + k) != LUA_TNUMBER)
        return false;
      *cells++ = lua_tonumber(L, top + k);
    }
  }
  return true;
}

/* Counted from 0. Anything but a column's number gives a place past the end. */
static size_t column_at(lua_State *L, int index) {
  return (size_t)lua_tointeger(L, index) - 1;
}

static bool read_category(lua_State *L, int text, int category, double *cells, size_t width) {
  lua_pushvalue(L, text);
  lua_rawget(L, category);
  size_t column = column_at(L, category + 1);
  if (column >= width)
    return false;
  if (isnan(cells[column])) {
    lua_rawgeti(L, category, FIRST_COLUMN);
    lua_rawgeti(L, category, LAST_COLUMN);
    for (size_t j = column_at(L, -2), last = column_at(L, -1); j <= last && j < width; j++)
      cells[j] = 0;
  }
  cells[column] = 1;
  return true;
}

/* Any other key may be a column's name in another spelling. */
static bool is_plain_key(lua_State *L, int index) {
  size_t length = 0;
  const char *key = lua_type(L, index) == LUA_TSTRING ? lua_tolstring(L, index, &length) : NULL;
  while (length > 0 && key[length - 1] > ' ' && key[length - 1] <= '~')
    length--;
  return key && length == 0;
}

static bool read_by_name(lua_State *L, int row, int names, double *cells, size_t width) {
  size_t size;
  if (!lua_istable(L, names) || lua_rawgeti(L, names, BLANK_ROW) != LUA_TSTRING)
    return false;
  const char *blank = lua_tolstring(L, -1, &size);
  if (size != width * sizeof *cells)
    return false;
  memcpy(cells, blank, size);
  lua_pushnil(L);
  const int name = lua_gettop(L), value = name + 1, feature = name + 2;
  bool has_column = false;
  for (; lua_next(L, row); lua_settop(L, name)) {
    lua_pushvalue(L, name);
    int kind = lua_rawget(L, names), type = lua_type(L, value);
    if (kind == LUA_TNUMBER && type == LUA_TNUMBER) {
      size_t column = column_at(L, feature);
      if (column >= width)
        return false;
      cells[column] = lua_tonumber(L, value);
    } else if (kind == LUA_TTABLE && type == LUA_TSTRING) {
      if (!read_category(L, value, feature, cells, width))
        return false;
    } else if (type != LUA_TTABLE && (kind == LUA_TBOOLEAN || (kind == LUA_TNIL && is_plain_key(L, name)))) {
      continue;
    } else {
      return false;
    }
    has_column = true;
  }
  return has_column;
}

static bool read_matrix(const pc_matrix *x, double *cells, size_t width) {
  if (!x || pc_is_sparse(x) || x->rows != 1 || x->columns != width)
    return false;
  memcpy(cells, x->values, width * sizeof *cells);
  return true;
}

bool bind_read_plain_row(lua_State *L, int row, int names, double *cells, size_t width) {
  if (!lua_istable(L, row))
    return read_matrix(bind_test_matrix(L, row), cells, width);
  if (!lua_checkstack(L, RUN))
    return false;
  return lua_rawlen(L, row) == width ? read_list(L, row, cells, width)
                                     : read_by_name(L, row, names, cells, width);
}
