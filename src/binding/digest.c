/* Digests of rows, as a matrix of one column, and the filter that a model keeps of them. */
#include <string.h>

#include "binding/parts.h"
#include "core/digest.h"

enum { MOST_FILTER_BYTES = 1 << 20, MOST_THINNING = 32 };

static const pc_matrix *one_column(lua_State *L, const pc_matrix *digests) {
  bind_check_shape(L, digests, digests->rows, 1, "the digests");
  return digests;
}

static const pc_matrix *check_digests(lua_State *L) {
  return one_column(L, bind_check_dense(L, 1, "the digests"));
}

/* add_rows(digests, x) */
static int add_rows(lua_State *L) {
  const pc_matrix *digests = bind_check_writable(L, 1, "the digests"), *x = bind_check_matrix(L, 2, "x");
  bind_check_shape(L, digests, x->rows, 1, "the digests");
  pc_digest_rows(x, digests->values, bind_scratch(L, pc_is_sparse(x) ? 1 : x->columns, sizeof(uint64_t)));
  lua_settop(L, 1);
  return 1;
}

/* add_texts(digests, texts) */
static int add_texts(lua_State *L) {
  const pc_matrix *digests = one_column(L, bind_check_writable(L, 1, "the digests"));
  luaL_checktype(L, 2, LUA_TTABLE);
  for (size_t i = 0; i < digests->rows; i++, lua_pop(L, 1)) {
    if (lua_rawgeti(L, 2, (lua_Integer)i + 1) != LUA_TSTRING)
      bind_error(L, "row %zu has no text", i + 1);
    size_t count = 0;
    const unsigned char *bytes = (const unsigned char *)lua_tolstring(L, -1, &count);
    digests->values[i] = pc_digest_text(digests->values[i], bytes, count);
  }
  lua_settop(L, 1);
  return 1;
}

static int total(lua_State *L) {
  const pc_matrix *digests = check_digests(L);
  lua_pushinteger(L, (lua_Integer)pc_digest_total(digests->values, digests->rows));
  return 1;
}

static int first_copies(lua_State *L) {
  const pc_matrix *digests = check_digests(L);
  uint32_t *slots = bind_scratch(L, digests->rows, 2 * sizeof *slots);
  pc_first_copies(digests->values, digests->rows, bind_new_dense(L, digests->rows, 1)->values, slots);
  return 1;
}

static pc_filter check_filter(lua_State *L, size_t bytes) {
  if (bytes == 0 || bytes > MOST_FILTER_BYTES)
    bind_error(L, "a filter must have from 1 to %d bytes", MOST_FILTER_BYTES);
  return (pc_filter){8 * bytes, (unsigned)bind_check_size(L, 3, 0, MOST_THINNING, "the thinning")};
}

/* filter(digests, bytes, thinning) */
static int new_filter(lua_State *L) {
  const pc_matrix *digests = check_digests(L);
  size_t bytes = bind_check_size(L, 2, 0, PC_MAX_SIDE, "the bytes");
  pc_filter filter = check_filter(L, bytes);
  unsigned char *marks = memset(bind_scratch(L, bytes, 1), 0, bytes);
  for (size_t i = 0, bit = 0; i < digests->rows; i++)
    if (pc_filter_bit(filter, digests->values[i], &bit))
      marks[bit / 8] |= (unsigned char)(1U << bit % 8);
  lua_pushlstring(L, (const char *)marks, bytes);
  return 1;
}

/* probe(digests, filter, thinning): the rows that it takes, those that it has, and the share of its bits set.
 */
static int probe(lua_State *L) {
  const pc_matrix *digests = check_digests(L);
  size_t bytes = 0, set = 0;
  const unsigned char *marks = (const unsigned char *)luaL_checklstring(L, 2, &bytes);
  pc_filter filter = check_filter(L, bytes);
  lua_Integer taken = 0, found = 0;
  for (size_t i = 0, bit = 0; i < digests->rows; i++) {
    if (pc_filter_bit(filter, digests->values[i], &bit)) {
      taken++;
      found += marks[bit / 8] >> bit % 8 & 1;
    }
  }
  for (size_t bit = 0; bit < filter.bits; bit++)
    set += (marks[bit / 8] >> bit % 8 & 1) != 0;
  lua_pushinteger(L, taken);
  lua_pushinteger(L, found);
  lua_pushnumber(L, (double)set / (double)filter.bits);
  return 3;
}

void bind_open_digest(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"add_rows", add_rows}, {"add_texts", add_texts}, {"total", total}, {"first_copies", first_copies},
      {"filter", new_filter}, {"probe", probe},         {NULL, NULL}};
  luaL_newlib(L, functions);
}
