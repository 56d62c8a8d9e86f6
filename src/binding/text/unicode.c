/* Composed and folded strings, and what exported models need to know of characters. */
#include "core/text/unicode.h"

#include <utf8proc.h>

#include "binding/text/text.h"
#include "core/chain/words.h"

/* Replaces the string on top of the stack with its NFC. False if it plainly is that already. */
static bool compose_top(lua_State *L) {
  size_t length;
  const char *text = lua_tolstring(L, -1, &length);
  if (!pc_may_compose(text, length))
    return false;
  int32_t *work = bind_scratch(L, length + 1, PC_COMPOSE_WORK * sizeof *work + PC_COMPOSE_GROWTH);
  char *out = (char *)(work + PC_COMPOSE_WORK * (length + 1));
  lua_pushlstring(L, out, pc_compose(text, length, work, out));
  lua_replace(L, -3);
  lua_pop(L, 1);
  return true;
}

static int compose(lua_State *L) {
  luaL_checkstring(L, 1);
  lua_settop(L, 1);
  compose_top(L);
  return 1;
}

/* compose_all(list): the list itself if its strings are composed, and otherwise a new one. */
static int compose_all(lua_State *L) {
  enum { LIST = 1, COPY, POLL_ITEMS = 1 << 10 };
  luaL_checktype(L, LIST, LUA_TTABLE);
  lua_settop(L, LIST);
  lua_Integer count = (lua_Integer)lua_rawlen(L, LIST);
  bool changes = false;
  for (lua_Integer k = 1; k <= count && !changes; k++, lua_pop(L, 1)) {
    size_t length = 0;
    const char *text = lua_rawgeti(L, LIST, k) == LUA_TSTRING ? lua_tolstring(L, -1, &length) : "";
    changes = pc_may_compose(text, length);
    if (k % POLL_ITEMS == 0)
      bind_poll(L);
  }
  if (!changes)
    return 1;
  lua_newtable(L);
  for (lua_Integer k = 1; k <= count; k++) {
    if (lua_rawgeti(L, LIST, k) == LUA_TSTRING)
      compose_top(L);
    lua_rawseti(L, COPY, k);
    bind_poll(L);
  }
  return 1;
}

static int fold(lua_State *L) {
  size_t length;
  const char *text = luaL_checklstring(L, 1, &length);
  luaL_Buffer folded;
  luaL_buffinit(L, &folded);
  for (size_t at = 0; at < length;) {
    pc_character next = pc_read_character(text + at, length - at);
    char bytes[PC_LONGEST_CHARACTER];
    luaL_addlstring(&folded, bytes, pc_write_character(next.code, bytes));
    at += next.bytes;
  }
  luaL_pushresult(&folded);
  return 1;
}

static int32_t check_code(lua_State *L) {
  return (int32_t)bind_check_size(L, 1, 0, PC_CODE_POINTS - 1, "the code point");
}

/* character(code): its general category, its combining class, its folding, and a chain's small letter. */
static int character(lua_State *L) {
  int32_t code = check_code(L);
  lua_pushstring(L, utf8proc_category_string(code));
  lua_pushinteger(L, utf8proc_get_property(code)->combining_class);
  lua_pushinteger(L, pc_fold((uint32_t)code));
  lua_pushinteger(L, pc_small_letter((uint32_t)code));
  return 4;
}

static int decompose(lua_State *L) {
  int32_t parts[PC_MOST_PARTS];
  size_t count = pc_decompose(check_code(L), parts);
  for (size_t k = 0; k < count; k++)
    lua_pushinteger(L, parts[k]);
  return (int)count;
}

void bind_add_unicode(lua_State *L) {
  static const luaL_Reg functions[] = {{"compose", compose},     {"compose_all", compose_all}, {"fold", fold},
                                       {"character", character}, {"decompose", decompose},     {NULL, NULL}};
  luaL_setfuncs(L, functions, 0);
}
