/*
 * Compresses the bytes of a saved file, through zlib. The bytes are items of one size, such as doubles. All
 * their first bytes go first, then all their second, and so on, which puts like bytes together.
 */
#include <zlib.h>

#include "binding/parts.h"

/* zlib needs 256 kB and a little to compress, and can't shrink anything by more than this. */
enum { ARENA_SIZE = 384 << 10, MOST_RATIO = 1032, MEMORY_LEVEL = 8 };

typedef struct {
  char *next, *end;
} arena;

static void *allocate(void *owner, unsigned items, unsigned size) {
  arena *self = owner;
  size_t bytes = ((size_t)items * size + 63) / 64 * 64;
  if (bytes > (size_t)(self->end - self->next))
    return NULL;
  self->next += bytes;
  return self->next - bytes;
}

static void release(void *owner, void *block) {
  (void)owner;
  (void)block;
}

/* Its memory is a userdata, so there is nothing to free. */
static z_stream new_stream(lua_State *L, arena *memory) {
  memory->next = bind_scratch(L, ARENA_SIZE, 1);
  memory->end = memory->next + ARENA_SIZE;
  return (z_stream){.zalloc = allocate, .zfree = release, .opaque = memory};
}

static const Bytef *check_bytes(lua_State *L, uInt *size) {
  size_t length = 0;
  const char *bytes = luaL_checklstring(L, 1, &length);
  if (length > INT_MAX)
    bind_error(L, "a part of a saved file can have at most 2 GB");
  *size = (uInt)length;
  return (const Bytef *)bytes;
}

static size_t check_item_size(lua_State *L, size_t size) {
  size_t item_size = bind_check_size(L, 2, 1, sizeof(double), "the size of an item");
  if (size % item_size != 0)
    bind_error(L, "%zu bytes are no whole number of items", size);
  return item_size;
}

static void transpose(const Bytef *from, size_t rows, size_t columns, Bytef *to) {
  for (size_t i = 0; i < rows; i++)
    for (size_t j = 0; j < columns; j++)
      to[j * rows + i] = from[i * columns + j];
}

/* deflate(bytes, item_size) */
static int deflate_bytes(lua_State *L) {
  uInt size = 0;
  const Bytef *bytes = check_bytes(L, &size);
  size_t item_size = check_item_size(L, size);
  arena memory;
  z_stream stream = new_stream(L, &memory);
  /* Numbers seldom repeat in sequence, so it looks only for runs, which is several times as fast. */
  int status = deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, -MAX_WBITS, MEMORY_LEVEL, Z_RLE);
  stream.avail_in = size;
  stream.avail_out = (uInt)deflateBound(&stream, size);
  Bytef *sorted = stream.next_in = bind_scratch(L, size, 1);
  const Bytef *out = stream.next_out = bind_scratch(L, stream.avail_out, 1);
  transpose(bytes, size / item_size, item_size, sorted);
  if (status != Z_OK || deflate(&stream, Z_FINISH) != Z_STREAM_END)
    bind_error(L, "zlib can't compress the bytes");
  lua_pushlstring(L, (const char *)out, stream.total_out);
  return 1;
}

/* inflate(deflated, item_size, size) */
static int inflate_bytes(lua_State *L) {
  uInt given = 0;
  const Bytef *deflated = check_bytes(L, &given);
  size_t size = bind_check_size(L, 3, 0, pc_min_size(INT_MAX, MOST_RATIO * (size_t)given), "the size");
  size_t item_size = check_item_size(L, size);
  arena memory;
  z_stream stream = new_stream(L, &memory);
  stream.next_in = (Bytef *)deflated;
  stream.avail_in = given;
  const Bytef *sorted = stream.next_out = bind_scratch(L, size + 1, 1);
  stream.avail_out = (uInt)size + 1;
  if (inflateInit2(&stream, -MAX_WBITS) != Z_OK || inflate(&stream, Z_FINISH) != Z_STREAM_END ||
      stream.avail_in > 0 || stream.total_out != size)
    bind_error(L, "some compressed bytes are cut short, or not of their stated size");
  luaL_Buffer bytes;
  transpose(sorted, item_size, size / item_size, (Bytef *)luaL_buffinitsize(L, &bytes, size));
  luaL_pushresultsize(&bytes, size);
  return 1;
}

void bind_add_deflate(lua_State *L) {
  static const luaL_Reg functions[] = {{"deflate", deflate_bytes}, {"inflate", inflate_bytes}, {NULL, NULL}};
  luaL_setfuncs(L, functions, 0);
}
