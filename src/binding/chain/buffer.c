/* The memory of the chain's objects. */
#include <string.h>

#include "binding/chain/chain.h"

void *bind_keep_zeros(lua_State *L, int owner, int slot, size_t count, size_t item_size) {
  void *buffer = memset(bind_scratch(L, count, item_size), 0, count * item_size);
  lua_setiuservalue(L, owner, slot);
  return buffer;
}

void bind_keep_weights(lua_State *L, int owner, pc_cell_count cells, pc_weights *weights) {
  size_t count = cells.full + cells.listed;
  if (count > UINT32_MAX)
    bind_error(L, "the chain would have %zu weights, and can hold %zu", count, (size_t)UINT32_MAX);
  weights->rows = bind_keep_zeros(L, owner, 1, weights->features + 1, sizeof *weights->rows);
  weights->cells = bind_keep_zeros(L, owner, 2, count, sizeof *weights->cells);
  weights->cell_tags = bind_keep_zeros(L, owner, 3, count, sizeof *weights->cell_tags);
  weights->number_weights =
      bind_keep_zeros(L, owner, 4, weights->number_count * weights->stride, sizeof(double));
}

void *bind_borrow_buffer(lua_State *L, int owner, int slot, bind_buffer *buffer, double bytes) {
  const double most_kept = 1 << 20;
  if (buffer->start && bytes <= (double)buffer->bytes) {
    lua_getiuservalue(L, owner, slot);
    return buffer->start;
  }
  bind_check_memory(L, bytes, "this sequence");
  void *start = bind_scratch(L, (size_t)bytes, 1);
  if (bytes <= most_kept) {
    lua_pushvalue(L, -1);
    lua_setiuservalue(L, owner, slot);
    *buffer = (bind_buffer){start, (size_t)bytes};
  }
  return start;
}

void bind_push_unpadded(lua_State *L, const double *cells, size_t rows, size_t columns, size_t stride) {
  double *out = bind_new_dense(L, rows, columns)->values;
  for (size_t i = 0; i < rows; i++)
    memcpy(out + i * columns, cells + i * stride, columns * sizeof *out);
}

void bind_copy_padded(const pc_matrix *x, size_t stride, double *out) {
  for (size_t i = 0; i < x->rows; i++)
    memcpy(out + i * stride, x->values + i * x->columns, x->columns * sizeof *out);
}
