/* Digests of rows, as a matrix of one column, and the filter that a model keeps of them. */
#include <string.h>

#include "binding/parts.h"
#include "core/digest.h"

enum { MOST_FILTER_BYTES = 1 << 20, MOST_THINNING = 32, MOST_HASHES = 16 };

static const pc_matrix *check_digests(lua_State *L) {
  const pc_matrix *digests = bind_check_dense(L, 1, "the digests");
  bind_check_shape(L, digests, digests->rows, 1, "the digests");
  return digests;
}

/* of_rows(x, digests) */
static int of_rows(lua_State *L) {
  const pc_matrix *x = bind_check_matrix(L, 1, "x");
  const double *earlier = bind_optional_cells(L, 2, x->rows, 1, "the digests");
  uint64_t *keys = bind_scratch(L, pc_is_sparse(x) ? 1 : x->columns, sizeof *keys);
  pc_digest_rows(x, earlier, bind_new_dense(L, x->rows, 1)->values, keys);
  return 1;
}

/* of_texts(texts, digests) */
static int of_texts(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  size_t rows = lua_rawlen(L, 1);
  const double *earlier = bind_optional_cells(L, 2, rows, 1, "the digests");
  double *digests = bind_new_dense(L, rows, 1)->values;
  for (size_t i = 0; i < rows; i++, lua_pop(L, 1)) {
    if (lua_rawgeti(L, 1, (lua_Integer)i + 1) != LUA_TSTRING)
      bind_error(L, "row %zu has no text", i + 1);
    size_t count = 0;
    const unsigned char *bytes = (const unsigned char *)lua_tolstring(L, -1, &count);
    digests[i] = pc_digest_text(earlier ? earlier[i] : 0, bytes, count);
  }
  return 1;
}

static int draws(lua_State *L) {
  const pc_matrix *keys = check_digests(L);
  double salt = luaL_checknumber(L, 2);
  pc_digest_draws(keys->values, keys->rows, salt, bind_new_dense(L, keys->rows, 1)->values);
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
  double *first = bind_new_dense(L, digests->rows, 1)->values;
  lua_pushinteger(L, (lua_Integer)pc_first_copies(digests->values, digests->rows, first, slots));
  return 2;
}

/* The arguments after the digests: the filter's bytes, its thinning and its hashes. */
static pc_filter check_filter(lua_State *L, const unsigned char **marks) {
  size_t bytes = 0;
  *marks = (const unsigned char *)luaL_checklstring(L, 2, &bytes);
  if (bytes == 0 || bytes > MOST_FILTER_BYTES)
    bind_error(L, "a filter must have from 1 to %d bytes", MOST_FILTER_BYTES);
  return (pc_filter){8 * bytes, (unsigned)bind_check_size(L, 3, 0, MOST_THINNING, "the thinning"),
                     (unsigned)bind_check_size(L, 4, 1, MOST_HASHES, "the number of hashes")};
}

/* mark(digests, bytes, thinning, hashes): the filter's bytes with these rows added. */
static int mark(lua_State *L) {
  const pc_matrix *digests = check_digests(L);
  const unsigned char *before = NULL;
  pc_filter filter = check_filter(L, &before);
  unsigned char *marks = memcpy(bind_scratch(L, filter.bits / 8, 1), before, filter.bits / 8);
  for (size_t i = 0; i < digests->rows; i++) {
    double digest = digests->values[i];
    for (unsigned left = pc_filter_takes(filter, digest) ? filter.hashes : 0; left > 0; left--) {
      size_t bit = pc_filter_bit(filter, digest, left - 1);
      marks[bit / 8] |= (unsigned char)(1U << bit % 8);
    }
  }
  lua_pushlstring(L, (const char *)marks, filter.bits / 8);
  return 1;
}

/* probe(digests, bytes, thinning, hashes): 1 for a row that the filter has, 0 for one that it lacks and −1
 * for one that it does not take; and the share of its bits that are set. */
static int probe(lua_State *L) {
  const pc_matrix *digests = check_digests(L);
  const unsigned char *marks = NULL;
  pc_filter filter = check_filter(L, &marks);
  double *found = bind_new_dense(L, digests->rows, 1)->values;
  for (size_t i = 0; i < digests->rows; i++) {
    found[i] = pc_filter_takes(filter, digests->values[i]) ? 1 : -1;
    for (unsigned hash = 0; hash < filter.hashes && found[i] > 0; hash++) {
      size_t bit = pc_filter_bit(filter, digests->values[i], hash);
      found[i] = marks[bit / 8] >> bit % 8 & 1;
    }
  }
  size_t set = 0;
  for (size_t bit = 0; bit < filter.bits; bit++)
    set += (marks[bit / 8] >> bit % 8 & 1) != 0;
  lua_pushnumber(L, (double)set / (double)filter.bits);
  return 2;
}

void bind_open_digest(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"of_rows", of_rows},           {"of_texts", of_texts}, {"draws", draws}, {"total", total},
      {"first_copies", first_copies}, {"mark", mark},         {"probe", probe}, {NULL, NULL}};
  luaL_newlib(L, functions);
}
