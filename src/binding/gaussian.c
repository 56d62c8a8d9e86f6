#include "binding/parts.h"

void bind_open_gaussian(lua_State *L) {
  lua_newtable(L);
}
