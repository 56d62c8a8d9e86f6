/* Unpacks gzip, through zlib. */
#include <zlib.h>

#include "binding/read/read.h"

static const char INFLATER[] = "pacile.inflater";

/* zlib takes its 32 kB of history and about 7 kB of state from the userdata, so there is nothing to free. */
typedef struct {
  z_stream stream;
  bool in_member;
  size_t used;
  void *arena[(64 << 10) / sizeof(void *)];
} inflater;

static void *allocate(void *owner, unsigned items, unsigned size) {
  inflater *self = owner;
  size_t slots = ((size_t)items * size + sizeof(void *) - 1) / sizeof(void *);
  if (slots > sizeof self->arena / sizeof(void *) - self->used)
    return NULL;
  self->used += slots;
  return self->arena + self->used - slots;
}

static void release(void *owner, void *block) {
  (void)owner;
  (void)block;
}

static int inflater_new(lua_State *L) {
  enum { GZIP_WRAPPER = 16 };
  inflater *self = bind_new_object(L, sizeof *self, 0, INFLATER);
  self->stream = (z_stream){.zalloc = allocate, .zfree = release, .opaque = self};
  int status = inflateInit2(&self->stream, MAX_WBITS + GZIP_WRAPPER);
  if (status != Z_OK)
    bind_error(L, "zlib can't start: %s", zError(status));
  return 1;
}

/* Returns what is wrong with the input, or NULL. */
static const char *inflate_members(inflater *self) {
  z_stream *stream = &self->stream;
  for (;;) {
    /* Tapes and some archivers pad a file with zeros. */
    for (; !self->in_member && stream->avail_in > 0 && *stream->next_in == 0; stream->avail_in--)
      stream->next_in++;
    self->in_member = self->in_member || stream->avail_in > 0;
    int status = inflate(stream, Z_NO_FLUSH);
    if (status == Z_OK || status == Z_BUF_ERROR)
      return NULL;
    if (status != Z_STREAM_END)
      return stream->msg ? stream->msg : zError(status);
    self->in_member = false;
    inflateReset(stream);
  }
}

/* convert(input, output, most, is_last): unpacks from one window to the other. Returns the damage, if any. */
static int inflater_convert(lua_State *L) {
  inflater *self = luaL_checkudata(L, 1, INFLATER);
  bool is_last = lua_toboolean(L, 5);
  bind_transfer move = bind_begin_transfer(L, 2, 0);
  z_stream *stream = &self->stream;
  uInt offered = (uInt)pc_min_size(move.unread, UINT_MAX);
  stream->next_in = (Bytef *)move.from;
  stream->avail_in = offered;
  stream->next_out = (Bytef *)move.to;
  stream->avail_out = (uInt)move.space;
  const char *damage = inflate_members(self);
  move.unread -= offered - stream->avail_in;
  move.to = (char *)stream->next_out;
  bind_end_transfer(&move);
  bool is_cut = is_last && self->in_member && stream->avail_out > 0;
  lua_pushstring(L, damage ? damage : is_cut ? "it ends too early" : NULL);
  return 1;
}

void bind_add_inflater(lua_State *L) {
  static const luaL_Reg METHODS[] = {{"convert", inflater_convert}, {NULL, NULL}};
  bind_register_type(L, INFLATER, METHODS);
  lua_pushcfunction(L, inflater_new);
  lua_setfield(L, -2, "inflater");
}
