#include "binding/parts.h"

void bind_open_objective(lua_State *L) {
  lua_newtable(L);
}
