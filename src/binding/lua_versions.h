/* Lua's API as 5.4 has it, on 5.3 and 5.5 too. Every difference in C is here. */
#ifndef PACILE_BINDING_LUA_VERSIONS_H
#define PACILE_BINDING_LUA_VERSIONS_H

#include <lauxlib.h>
#include <lua.h>

#if LUA_VERSION_NUM < 503 || LUA_VERSION_NUM > 505
#error "pacile needs Lua 5.3, 5.4 or 5.5"
#endif

#if LUA_VERSION_NUM == 503
/* A userdata has one user value, so that is a list of them. Its slots exist from the start, so that setting
 * one allocates nothing. */
static inline void *lua_newuserdatauv(lua_State *L, size_t size, int user_values) {
  luaL_checkstack(L, 2, NULL);
  void *block = lua_newuserdata(L, size);
  if (user_values > 0) {
    lua_createtable(L, user_values, 0);
    lua_setuservalue(L, -2);
  }
  return block;
}

static inline int lua_getiuservalue(lua_State *L, int index, int slot) {
  luaL_checkstack(L, 2, NULL);
  if (lua_getuservalue(L, index) != LUA_TTABLE)
    return LUA_TNONE;
  int type = lua_rawgeti(L, -1, slot);
  lua_remove(L, -2);
  return type;
}

static inline int lua_setiuservalue(lua_State *L, int index, int slot) {
  luaL_checkstack(L, 1, NULL);
  int has_slots = lua_getuservalue(L, index) == LUA_TTABLE;
  lua_insert(L, -2);
  if (has_slots)
    lua_rawseti(L, -2, slot);
  lua_pop(L, has_slots ? 1 : 2);
  return has_slots;
}
#endif

/* 5.5 keeps this macro to itself. */
#ifndef lua_numbertointeger
static inline int lua_numbertointeger(lua_Number number, lua_Integer *integer) {
  if (!(number >= (lua_Number)LUA_MININTEGER && number < -(lua_Number)LUA_MININTEGER))
    return 0;
  *integer = (lua_Integer)number;
  return 1;
}
#endif

#endif
