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

/* Without input, it writes a letter that was held back in case an accent followed. Returns errno, or 0. */
static int convert(lua_State *L, const decoder *self, char **input, size_t *left, luaL_Buffer *text) {
  enum { BLOCK = 4096 };
  char block[BLOCK], *out = block;
  size_t room = BLOCK;
  /* A finalizer can close it at any allocation. */
  if (!self->open)
    bind_error(L, "the decoder is closed");
  int failure = iconv(self->state, input, left, &out, &room) == (size_t)-1 ? errno : 0;
  luaL_addlstring(text, block, BLOCK - room);
  return failure;
}

/* decode(bytes, position, is_last): UTF-8, where it stopped, and whether that was at an invalid byte. */
static int decoder_decode(lua_State *L) {
  const decoder *self = luaL_checkudata(L, 1, DECODER);
  size_t length;
  const char *bytes = luaL_checklstring(L, 2, &length);
  size_t left = length + 1 - bind_check_size(L, 3, 1, length + 1, "the position");
  bool is_last = lua_toboolean(L, 4);
  char *input = (char *)bytes + length - left;
  luaL_Buffer text;
  luaL_buffinit(L, &text);
  int failure = E2BIG;
  while (failure == E2BIG)
    failure = convert(L, self, &input, &left, &text);
  if (is_last && !failure)
    convert(L, self, NULL, NULL, &text);
  luaL_pushresult(&text);
  lua_pushinteger(L, input - bytes + 1);
  lua_pushboolean(L, failure && (is_last || failure != EINVAL));
  return 3;
}

void bind_add_text_decoder(lua_State *L) {
  static const luaL_Reg METHODS[] = {
      {"decode", decoder_decode}, {"close", decoder_close}, {"__gc", decoder_close}, {NULL, NULL}};
  bind_register_type(L, DECODER, METHODS);
  lua_pushcfunction(L, decoder_new);
  lua_setfield(L, -2, "decoder");
}
