/* Text in other encodings, through the C library's iconv. */
#include <errno.h>
#include <iconv.h>

#include "binding/read/read.h"

static const char DECODER[] = "pacile.decoder";

typedef struct {
  iconv_t state;
  bool open;
} decoder;

/* decoder(encoding): nothing if the C library does not know the name. */
static int decoder_new(lua_State *L) {
  const char *encoding = luaL_checkstring(L, 1);
  decoder *self = bind_new_object(L, sizeof *self, 0, DECODER);
  self->state = iconv_open("UTF-8", encoding);
  self->open = (intptr_t)self->state != -1;
  return self->open;
}

static int decoder_close(lua_State *L) {
  decoder *self = luaL_checkudata(L, 1, DECODER);
  if (self->open)
    iconv_close(self->state);
  self->open = false;
  return 0;
}

/* convert(input, output, most, is_last): moves text from one window to the other. True at invalid bytes. */
static int decoder_convert(lua_State *L) {
  enum { LONGEST_CHARACTER = 16 };
  const decoder *self = luaL_checkudata(L, 1, DECODER);
  bool is_last = lua_toboolean(L, 5);
  bind_transfer move = bind_begin_transfer(L, 2, LONGEST_CHARACTER);
  /* A finalizer can close it at any allocation. */
  if (!self->open)
    bind_error(L, "the decoder is closed");
  /* Without input, iconv writes a letter that it held back in case an accent followed. */
  char **input = is_last && move.unread == 0 ? NULL : &move.from;
  int failure = iconv(self->state, input, &move.unread, &move.to, &move.space) == (size_t)-1 ? errno : 0;
  bind_end_transfer(&move);
  lua_pushboolean(L, failure == EILSEQ || (failure == EINVAL && is_last));
  return 1;
}

void bind_add_text_decoder(lua_State *L) {
  static const luaL_Reg METHODS[] = {
      {"convert", decoder_convert}, {"close", decoder_close}, {"__gc", decoder_close}, {NULL, NULL}};
  bind_register_type(L, DECODER, METHODS);
  lua_pushcfunction(L, decoder_new);
  lua_setfield(L, -2, "decoder");
}
