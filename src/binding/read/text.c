/* Single numbers and single records, for the Lua that reads headers. */
#include <string.h>

#include "binding/read/read.h"
#include "core/read/date.h"
#include "core/read/number.h"

const char *bind_check_lines(lua_State *L, int index, const char **end) {
  size_t length;
  const char *text = luaL_checklstring(L, index, &length);
  const char *start = text + bind_check_size(L, index + 1, 1, length + 1, "the position") - 1;
  *end = pc_whole_lines_end(start, text + length);
  return start;
}

pc_dialect bind_check_dialect(lua_State *L, int index) {
  static const char *const FORMATS[] = {"csv", "arff", "braced", "tokens", "unquoted", "libsvm", NULL};
  enum { ARFF = 1, BRACED, TOKENS, UNQUOTED };
  size_t length;
  const char *separator = luaL_checklstring(L, index, &length);
  luaL_argcheck(L, length == 1 && *separator != '\n', index, "one byte expected");
  int format = luaL_checkoption(L, index + 1, NULL, FORMATS);
  return (pc_dialect){.separator = *separator,
                      .arff = format >= ARFF && format <= TOKENS,
                      .braced = format == BRACED || format == TOKENS,
                      .tokens = format == TOKENS,
                      .unquoted = format == UNQUOTED};
}

/* Replaces the scratch on top of the stack with the text in it. */
static void replace_room(lua_State *L, const char *buffer, size_t length) {
  lua_pushlstring(L, buffer, length);
  lua_remove(L, -2);
}

void bind_push_cell(lua_State *L, pc_dialect dialect, const pc_cell *cell) {
  if (cell->escaped) {
    char *buffer = bind_scratch(L, cell->length, 1);
    replace_room(L, buffer, pc_unescape(dialect, cell, buffer));
  } else {
    lua_pushlstring(L, cell->text, cell->length);
  }
}

/* date(text): its stamp, then its parts. Nothing if it is no date. */
static int date(lua_State *L) {
  size_t length;
  const char *text = luaL_checklstring(L, 1, &length);
  double stamp, parts[PC_DATE_PARTS];
  if (!pc_parse_date(text, text + length, &stamp) || !pc_date_parts(stamp, parts))
    return 0;
  lua_pushnumber(L, stamp);
  for (int k = 0; k < PC_DATE_PARTS; k++)
    lua_pushnumber(L, parts[k]);
  return 1 + PC_DATE_PARTS;
}

static int number(lua_State *L) {
  size_t length;
  const char *text = luaL_checklstring(L, 1, &length), *mark = luaL_checkstring(L, 2);
  luaL_argcheck(L, *mark == '.' || *mark == ',', 2, "a point or a comma expected");
  double value;
  if (pc_scan_number(text, text + length, *mark, &value) == text + length)
    lua_pushnumber(L, value);
  else
    lua_pushnil(L);
  return 1;
}

static int count_lines(lua_State *L) {
  size_t length;
  const char *text = luaL_checklstring(L, 1, &length);
  lua_pushinteger(L, (lua_Integer)pc_count_byte(text, text + length, '\n'));
  return 1;
}

/* record(text, position, separator, format, most): the first `most` cells, where they stop, and two counts.
 */
static int record(lua_State *L) {
  const char *end, *p = bind_check_lines(L, 1, &end);
  pc_dialect dialect = bind_check_dialect(L, 3);
  size_t most = bind_check_size(L, 5, 0, PC_MAX_SIDE, "the count of cells"), count = 0, filled = 0;
  lua_newtable(L);
  for (pc_cell cell = {.more = true}; cell.more; p = cell.next) {
    if (p == end || pc_read_cell(dialect, p, end, &cell) != PC_CELL_OK)
      return 0;
    filled += cell.length > 0;
    if (++count <= most) {
      bind_push_cell(L, dialect, &cell);
      lua_rawseti(L, -2, (lua_Integer)count);
    }
  }
  lua_pushinteger(L, p - lua_tostring(L, 1) + 1);
  lua_pushinteger(L, (lua_Integer)count);
  lua_pushinteger(L, (lua_Integer)filled);
  return 4;
}

/* word(line, position): one ARFF word, perhaps quoted, and the position of what follows. */
static int word(lua_State *L) {
  const pc_dialect dialect = {.separator = ' ', .arff = true};
  const char *end, *p = bind_check_lines(L, 1, &end);
  pc_cell cell;
  if (p == end || pc_read_cell(dialect, p, end, &cell) != PC_CELL_OK)
    return 0;
  bind_push_cell(L, dialect, &cell);
  lua_pushinteger(L, cell.next - lua_tostring(L, 1) + 1);
  return 2;
}

void bind_add_text_functions(lua_State *L) {
  static const luaL_Reg FUNCTIONS[] = {{"date", date},     {"number", number}, {"count_lines", count_lines},
                                       {"record", record}, {"word", word},     {NULL, NULL}};
  luaL_setfuncs(L, FUNCTIONS, 0);
}
