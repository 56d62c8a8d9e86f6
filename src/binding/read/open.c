#include "binding/parts.h"
#include "binding/read/read.h"

void bind_open_read(lua_State *L) {
  lua_newtable(L);
  bind_add_text_functions(L);
  bind_add_text_decoder(L);
  bind_add_inflater(L);
  bind_add_window(L);
  bind_register_row_block(L);
  bind_add_scanner(L);
  bind_add_assemble(L);
  bind_add_ties(L);
  bind_add_json_objects(L);
}
