/* Errors that point at the user's line, and suggestions for misspelt names. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "binding/parts.h"
#include "core/number_format.h"

static const char LIBRARY_FOLDER[] = "pacile.library_folder";

static void push_user_position(lua_State *L) {
  size_t length = 0;
  lua_getfield(L, LUA_REGISTRYINDEX, LIBRARY_FOLDER);
  const char *folder = lua_tolstring(L, -1, &length);
  lua_Debug frame;
  int level = 1;
  while (lua_getstack(L, level, &frame) && lua_getinfo(L, "Sl", &frame) &&
         (frame.currentline <= 0 || (length > 0 && strncmp(frame.source, folder, length) == 0)))
    level++;
  lua_pop(L, 1);
  luaL_where(L, level);
}

_Noreturn static void raise_top(lua_State *L) {
  push_user_position(L);
  lua_insert(L, -2);
  lua_concat(L, 2);
  lua_error(L);
  abort(); /* lua_error does not return */
}

void bind_error(lua_State *L, const char *format, ...) {
  char message[1024];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  luaL_checkstack(L, 4, NULL);
  lua_pushstring(L, message);
  raise_top(L);
}

const char *bind_number_text(lua_State *L, double value) {
  char text[PC_NUMBER_TEXT_SIZE];
  pc_format_exact(value, text);
  return lua_pushstring(L, text);
}

void bind_check_status(lua_State *L, pc_status status, const char *what) {
  if (status == PC_NOT_FINITE)
    bind_error(
        L, "%s met a number that is not finite: an input is NaN or infinite, or so large that it overflows",
        what);
  if (status == PC_SINGULAR)
    bind_error(L, "%s met a system that is singular to working precision", what);
}

enum { LONGEST_NAME = 64 };

/* Counts insertions, deletions, changes and swaps of neighbours. */
static size_t edit_distance(const char *a, const char *b) {
  size_t a_length = strnlen(a, LONGEST_NAME), b_length = strnlen(b, LONGEST_NAME);
  size_t rows[3][LONGEST_NAME + 1] = {{0}};
  for (size_t i = 0; i <= a_length; i++) {
    size_t *row = rows[i % 3], *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
    for (size_t j = 0; j <= b_length; j++) {
      row[j] = i == 0 || j == 0 ? i + j
                                : pc_min_size(pc_min_size(above[j], row[j - 1]) + 1,
                                              above[j - 1] + (a[i - 1] != b[j - 1]));
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        row[j] = pc_min_size(row[j], two_above[j - 2] + 1);
    }
  }
  return rows[a_length % 3][b_length];
}

static const char *push_suggestion(lua_State *L, const char *name, const char *const *known) {
  enum { MOST_LISTED = 20 };
  const char *nearest = NULL;
  size_t least = strnlen(name, LONGEST_NAME) / 3 + 2, count = 0;
  for (; known[count]; count++) {
    size_t distance = edit_distance(name, known[count]);
    if (distance < least) {
      least = distance;
      nearest = known[count];
    }
  }
  if (nearest)
    return lua_pushfstring(L, "; did you mean \"%s\"?", nearest);
  luaL_Buffer text;
  luaL_buffinit(L, &text);
  for (size_t k = 0; k < count && k <= MOST_LISTED; k++) {
    luaL_addstring(&text, k == 0 ? "; the choices are " : ", ");
    luaL_addstring(&text, k < MOST_LISTED ? known[k] : "...");
  }
  luaL_pushresult(&text);
  return lua_tostring(L, -1);
}

void bind_check_keys(lua_State *L, int index, const char *what, const char *const *names) {
  index = lua_absindex(L, index);
  if (!lua_istable(L, index))
    bind_error(L, "%s takes a table of settings, not %s", what, luaL_typename(L, index));
  for (lua_pushnil(L); lua_next(L, index); lua_pop(L, 1)) {
    if (lua_type(L, -2) != LUA_TSTRING)
      bind_error(L, "%s takes named settings, but a key is a %s", what, luaL_typename(L, -2));
    const char *key = lua_tostring(L, -2), *const *name = names;
    while (*name && (strcmp(*name, key) != 0 || strlen(key) != lua_rawlen(L, -2)))
      name++;
    if (!*name)
      bind_error(L, "%s has no setting \"%.64s\"%s", what, key, push_suggestion(L, key, names));
  }
}

static int do_nothing(lua_State *L) {
  (void)L;
  return 0;
}

/* The interpreter answers Ctrl-C with a hook, and hooks run at calls. */
void bind_poll(lua_State *L) {
  luaL_checkstack(L, 1, NULL);
  lua_pushcfunction(L, do_nothing);
  lua_call(L, 0, 0);
}

/* The caller is a module one folder below the library's. */
static int mark_library(lua_State *L) {
  lua_Debug frame;
  if (lua_getstack(L, 1, &frame) && lua_getinfo(L, "S", &frame)) {
    size_t length = strlen(frame.source);
    for (int slashes = 0; length > 0; length--)
      if (frame.source[length - 1] == '/' && ++slashes == 2)
        break;
    lua_pushlstring(L, frame.source, length);
    lua_setfield(L, LUA_REGISTRYINDEX, LIBRARY_FOLDER);
  }
  return 0;
}

static int raise_message(lua_State *L) {
  luaL_checkstring(L, 1);
  lua_settop(L, 1);
  raise_top(L);
}

static int suggest(lua_State *L) {
  const char *name = luaL_checkstring(L, 1);
  luaL_checktype(L, 2, LUA_TTABLE);
  size_t count = lua_rawlen(L, 2);
  const char **known = bind_scratch(L, count + 1, sizeof *known);
  /* A private list keeps the names alive, whatever a finalizer does to the caller's. */
  lua_newtable(L);
  for (size_t k = 0; k < count; k++) {
    if (lua_rawgeti(L, 2, (lua_Integer)k + 1) != LUA_TSTRING)
      bind_error(L, "names must be strings");
    known[k] = lua_tostring(L, -1);
    lua_rawseti(L, -2, (lua_Integer)k + 1);
  }
  known[count] = NULL;
  push_suggestion(L, name, known);
  return 1;
}

void bind_add_error_functions(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"mark_library", mark_library}, {"raise", raise_message}, {"suggest", suggest}, {NULL, NULL}};
  luaL_setfuncs(L, functions, 0);
}
