/* The pieces of a saved file: base64, the checksum, and the layout of a sparse matrix. */
#include <inttypes.h>

#include "binding/parts.h"
#include "core/codec.h"

static int to_base64(lua_State *L) {
  size_t count = 0;
  const unsigned char *bytes = (const unsigned char *)luaL_checklstring(L, 1, &count);
  luaL_Buffer text;
  luaL_pushresultsize(&text,
                      pc_base64_encode(bytes, count, luaL_buffinitsize(L, &text, (count / 3 + 1) * 4)));
  return 1;
}

static int from_base64(lua_State *L) {
  size_t length = 0, count = 0;
  const char *text = luaL_checklstring(L, 1, &length);
  luaL_Buffer bytes;
  if (!pc_base64_decode(text, length, (unsigned char *)luaL_buffinitsize(L, &bytes, length / 4 * 3), &count))
    bind_error(L, "the text is not base64");
  luaL_pushresultsize(&bytes, count);
  return 1;
}

static int checksum(lua_State *L) {
  size_t count = 0;
  const unsigned char *bytes = (const unsigned char *)luaL_checklstring(L, 1, &count);
  char text[sizeof "0123456789abcdef"];
  (void)snprintf(text, sizeof text, "%016" PRIx64, pc_checksum(bytes, count));
  lua_pushstring(L, text);
  return 1;
}

static int split_sparse(lua_State *L) {
  const pc_matrix *x = bind_check_matrix(L, 1, "the matrix");
  double *counts = bind_new_dense(L, x->rows, 1)->values, *cell = bind_new_dense(L, pc_stored(x), 2)->values;
  for (size_t i = 0; i < x->rows; i++) {
    pc_row row = pc_row_at(x, i);
    counts[i] = (double)row.count;
    for (size_t k = 0; k < row.count; k++) {
      *cell++ = (double)pc_column_of(row, k) + 1;
      *cell++ = row.values[k];
    }
  }
  return 2;
}

static size_t check_whole(lua_State *L, double value, size_t low, size_t high) {
  if (!(value >= (double)low && value <= (double)high) || value != (double)(size_t)value)
    bind_error(L, "the cells of a sparse matrix are out of order or out of range");
  return (size_t)value;
}

static int join_sparse(lua_State *L) {
  const pc_matrix *counts = bind_check_dense(L, 1, "the counts"),
                  *cells = bind_check_dense(L, 2, "the cells");
  bind_check_shape(L, counts, counts->rows, 1, "the counts");
  bind_check_shape(L, cells, cells->rows, 2, "the cells");
  pc_matrix *x =
      bind_new_sparse(L, counts->rows, bind_check_size(L, 3, 0, PC_MAX_SIDE, "the columns"), cells->rows);
  for (size_t i = 0, k = 0; i < x->rows; i++) {
    size_t end = k + check_whole(L, counts->values[i], 0, cells->rows - k);
    for (size_t column = 0; k < end; k++) {
      column = check_whole(L, cells->values[2 * k], column + 1, x->columns);
      x->column[k] = (uint32_t)(column - 1);
      x->values[k] = cells->values[2 * k + 1];
    }
    x->row_start[i + 1] = end;
  }
  return 1;
}

void bind_open_codec(lua_State *L) {
  static const luaL_Reg functions[] = {{"to_base64", to_base64},     {"from_base64", from_base64},
                                       {"checksum", checksum},       {"split_sparse", split_sparse},
                                       {"join_sparse", join_sparse}, {NULL, NULL}};
  luaL_newlib(L, functions);
  bind_add_deflate(L);
}
