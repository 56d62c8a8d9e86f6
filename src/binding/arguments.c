/* Checks of plain arguments. */
#include <math.h>

#include "binding/binding.h"

static const char *describe(lua_State *L, int index) {
  return lua_type(L, index) == LUA_TNUMBER ? bind_number_text(L, lua_tonumber(L, index))
                                           : luaL_typename(L, index);
}

double bind_check_finite(lua_State *L, int index, const char *what) {
  if (lua_type(L, index) != LUA_TNUMBER || !isfinite(lua_tonumber(L, index)))
    bind_error(L, "%s must be a finite number, not %s", what, describe(L, index));
  return lua_tonumber(L, index);
}

lua_Integer bind_check_integer(lua_State *L, int index, const char *what) {
  int whole = 0;
  lua_Integer value = lua_type(L, index) == LUA_TNUMBER ? lua_tointegerx(L, index, &whole) : 0;
  if (!whole)
    bind_error(L, "%s must be a whole number, not %s", what, describe(L, index));
  return value;
}

size_t bind_check_size(lua_State *L, int index, size_t low, size_t high, const char *what) {
  int whole = 0;
  lua_Integer value = lua_type(L, index) == LUA_TNUMBER ? lua_tointegerx(L, index, &whole) : 0;
  if (!whole || value < 0 || (lua_Unsigned)value < low || (lua_Unsigned)value > high)
    bind_error(L, "%s must be a whole number from %zu to %zu, not %s", what, low, high, describe(L, index));
  return (size_t)value;
}

size_t *bind_check_indices(lua_State *L, int index, size_t limit, size_t *count, const char *what) {
  index = lua_absindex(L, index);
  if (!lua_istable(L, index))
    bind_error(L, "expected a list, each item %s, not %s", what, describe(L, index));
  *count = lua_rawlen(L, index);
  size_t *indices = bind_scratch(L, *count, sizeof *indices);
  for (size_t k = 0; k < *count; k++) {
    lua_rawgeti(L, index, (lua_Integer)k + 1);
    indices[k] = bind_check_size(L, -1, 1, limit, what) - 1;
    lua_pop(L, 1);
  }
  return indices;
}
