#include "binding/parts.h"

void bind_open_loss(lua_State *L) {
  lua_newtable(L);
}
