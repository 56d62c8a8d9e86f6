#include "binding/chain/chain.h"
#include "binding/parts.h"

void bind_open_chain(lua_State *L) {
  lua_newtable(L);
  bind_add_dictionary(L);
  bind_add_trainer(L);
  bind_add_tagger(L);
  bind_add_decoder(L);
}
