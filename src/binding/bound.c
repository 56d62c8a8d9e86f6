#include "binding/parts.h"

void bind_open_bound(lua_State *L) {
  lua_newtable(L);
}
