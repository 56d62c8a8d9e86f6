#include "binding/parts.h"

void bind_open_metrics(lua_State *L) {
  lua_newtable(L);
}
