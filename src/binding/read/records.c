/* Records that a format has split into Lua tables, and the objects of a JSON file. */
#include <math.h>
#include <string.h>

#include "binding/read/read.h"
#include "core/number_format.h"
#include "core/read/json.h"

enum { DEEPEST = 100 };

/* Pushes a number or a boolean as a file would spell it. */
static void push_spelling(lua_State *L, int index) {
  char text[PC_NUMBER_TEXT_SIZE];
  double number = lua_tonumber(L, index);
  if (lua_type(L, index) != LUA_TNUMBER) {
    lua_pushstring(L, lua_toboolean(L, index) ? "true" : "false");
  } else if (fabs(number) < 1e15 && number == floor(number)) {
    lua_pushfstring(L, "%I", (LUAI_UACINT)number);
  } else if (isinf(number)) {
    lua_pushliteral(L, "inf");
  } else {
    pc_format_exact(number, text);
    lua_pushstring(L, text);
  }
}

/* Pops a cell, and gives its value. Nil, null and NaN are an empty cell. */
static double pop_cell(bind_scan *scan, size_t column) {
  lua_State *L = scan->L;
  int top = lua_gettop(L), type = lua_type(L, top);
  double value = type == LUA_TNUMBER ? lua_tonumber(L, top) : 0;
  char mode = (char)(scan->scanner->modes[column] & ~PC_REQUIRED);
  if (mode == PC_MODE_SKIP) {
    value = 0;
  } else if (type != LUA_TNUMBER || !isfinite(value) || mode != PC_MODE_NUMBER) {
    pc_cell cell = {.text = ""};
    if (type == LUA_TBOOLEAN || (type == LUA_TNUMBER && !isnan(value)))
      push_spelling(L, top);
    if (lua_type(L, -1) == LUA_TSTRING)
      cell.text = lua_tolstring(L, -1, &cell.length);
    value = bind_cell_value(scan, column, &cell);
  }
  lua_settop(L, top - 1);
  return value;
}

/* Replaces a short list of plain strings by its JSON, and an empty one by no text. It leaves any other table.
 */
static void spell_list(lua_State *L, int index) {
  char text[256];
  size_t used = 0, count = lua_rawlen(L, index);
  if (count == 0 && (lua_pushnil(L), lua_next(L, index))) {
    lua_pop(L, 2); /* It is an object. */
    return;
  }
  for (size_t k = 1; k <= count; k++) {
    size_t length = 0;
    bool is_string = lua_rawgeti(L, index, (lua_Integer)k) == LUA_TSTRING;
    const char *item = is_string ? lua_tolstring(L, -1, &length) : NULL;
    lua_pop(L, 1);
    if (!item || used + length + 4 > sizeof text)
      return;
    text[used++] = k == 1 ? '[' : ',';
    text[used++] = '"';
    for (size_t at = 0; at < length; at++)
      if ((text[used++] = item[at]) == '"' || item[at] == '\\' || (unsigned char)item[at] < ' ')
        return;
    text[used++] = '"';
  }
  text[used] = ']';
  lua_pushlstring(L, text, count > 0 ? used + 1 : 0);
  lua_replace(L, index);
}

/* Reads the fields of the table at `record` by the tree on top of the stack, which it pops. A leaf is a
 * column, negated if it takes lists of tags. */
/* NOLINTNEXTLINE(misc-no-recursion): DEEPEST bounds it. */
static void read_fields(bind_scan *scan, int record, double *row, bool *seen, int depth) {
  lua_State *L = scan->L;
  int tree = lua_gettop(L), key = tree + 1, value = tree + 2;
  if (depth > DEEPEST)
    bind_error(L, "a record is nested too deeply");
  bind_check_stack(L, LUA_MINSTACK);
  for (lua_pushnil(L); lua_next(L, record); lua_settop(L, key)) {
    lua_pushvalue(L, key);
    int node = lua_rawget(L, tree);
    if (node == LUA_TBOOLEAN || lua_islightuserdata(L, value))
      continue;
    if (node == LUA_TNUMBER && lua_tonumber(L, -1) < 0) {
      lua_arith(L, LUA_OPUNM);
      if (lua_istable(L, value))
        spell_list(L, value);
    }
    if (node == LUA_TNIL || (node == LUA_TTABLE) != lua_istable(L, value)) {
      lua_pushvalue(L, BIND_PLACE_FIELD);
      for (int argument = tree; argument <= value; argument++)
        lua_pushvalue(L, argument);
      lua_pushinteger(L, scan->line);
      lua_call(L, 4, 2);
      lua_replace(L, value);
    }
    if (lua_istable(L, -1) && lua_istable(L, value)) {
      read_fields(scan, value, row, seen, depth + 1);
    } else if (lua_type(L, -1) == LUA_TNUMBER) {
      size_t column = bind_check_size(L, lua_gettop(L), 1, scan->scanner->width, "a field's column") - 1;
      lua_settop(L, value);
      row[column] = pop_cell(scan, column);
      seen[column] = true;
    }
  }
  lua_pop(L, 1);
}

void bind_read_record(bind_scan *scan, double *row, bool *seen) {
  lua_State *L = scan->L;
  int record = lua_gettop(L);
  bool has_fields = lua_istable(L, BIND_FIELDS);
  memset(seen, 0, scan->scanner->width * sizeof *seen);
  if (has_fields) {
    lua_pushvalue(L, BIND_FIELDS);
    read_fields(scan, record, row, seen, 1);
  }
  for (size_t column = 0; column < scan->scanner->width; column++) {
    if (seen[column])
      continue;
    if (has_fields)
      lua_pushnil(L);
    else
      lua_rawgeti(L, record, (lua_Integer)column + 1);
    row[column] = pop_cell(scan, column);
  }
  lua_pop(L, 1);
}

static void push_object(lua_State *L, const char *text, const char *end, pc_json_object object) {
  size_t length = (size_t)(object.stop - text) + 2 * object.long_numbers;
  if (object.long_numbers == 0) {
    lua_pushlstring(L, text, length);
    return;
  }
  char *copy = bind_scratch(L, length, 1);
  pc_find_json_object(text, end, copy);
  lua_pushlstring(L, copy, length);
  lua_remove(L, -2);
}

/*
 * json_objects(text, position, line, most): the texts of the whole objects, their lines, the next position,
 * its line, and the last byte passed that is no blank. Brackets and commas between objects
 * are passed over.
 */
static int json_objects(lua_State *L) {
  size_t length;
  const char *text = luaL_checklstring(L, 1, &length), *end = text + length;
  const char *p = text + bind_check_size(L, 2, 1, length + 1, "the position") - 1;
  size_t line = bind_check_size(L, 3, 1, SIZE_MAX >> 2, "the line");
  lua_Integer count = 0, most = (lua_Integer)bind_check_size(L, 4, 1, PC_MAX_SIDE, "the count of objects");
  char last = 0;
  lua_newtable(L);
  lua_newtable(L);
  while (p < end && count < most) {
    if (*p && strchr(" \t\n\x1E[],", *p)) {
      line += *p == '\n';
      last = (char)(*p > ' ' ? *p : last);
      p++;
      continue;
    }
    pc_json_object object = *p == '{' ? pc_find_json_object(p, end, NULL) : (pc_json_object){0};
    if (!object.stop)
      break;
    push_object(L, p, end, object);
    lua_rawseti(L, -3, ++count);
    lua_pushinteger(L, (lua_Integer)line);
    lua_rawseti(L, -2, count);
    line += object.lines;
    p = object.stop;
    last = '}';
  }
  lua_pushinteger(L, p - text + 1);
  lua_pushinteger(L, (lua_Integer)line);
  lua_pushlstring(L, &last, last != 0);
  return 5;
}

void bind_add_json_objects(lua_State *L) {
  lua_pushcfunction(L, json_objects);
  lua_setfield(L, -2, "json_objects");
}
