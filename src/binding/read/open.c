#include "binding/parts.h"

void bind_open_read(lua_State *L) {
  lua_newtable(L);
}
