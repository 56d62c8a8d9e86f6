/* Dense rows with room for more. It is no matrix, since a matrix never changes its shape. */
#include <string.h>

#include "binding/read/read.h"

static const char BLOCK[] = "pacile.row_block";

static bind_row_block *check_block(lua_State *L, int index) {
  bind_row_block *block = luaL_checkudata(L, index, BLOCK);
  luaL_argcheck(L, !block->in_use, index, "the block is in use");
  return block;
}

bind_row_block *bind_test_row_block(lua_State *L, int index) {
  return luaL_testudata(L, index, BLOCK) ? check_block(L, index) : NULL;
}

void bind_push_row_block(lua_State *L, size_t capacity, size_t width) {
  double *values = bind_scratch(L, capacity, width * sizeof *values);
  bind_row_block *block = bind_new_object(L, sizeof *block, 1, BLOCK);
  *block = (bind_row_block){pc_dense(0, width, values), capacity, false};
  lua_insert(L, -2);
  lua_setiuservalue(L, -2, 1);
}

static int block_shape(lua_State *L) {
  const bind_row_block *block = check_block(L, 1);
  lua_pushinteger(L, (lua_Integer)block->filled.rows);
  lua_pushinteger(L, (lua_Integer)block->filled.columns);
  return 2;
}

static int block_append(lua_State *L) {
  const pc_matrix *part = bind_check_dense(L, 2, "the part");
  bind_row_block *block = check_block(L, 1);
  pc_matrix *filled = &block->filled;
  bind_check_shape(L, part, pc_min_size(part->rows, block->capacity - filled->rows), filled->columns,
                   "the part");
  memcpy(filled->values + pc_stored(filled), part->values, pc_stored(part) * sizeof(double));
  filled->rows += part->rows;
  return 0;
}

static int block_select_rows(lua_State *L) {
  pc_matrix filled = check_block(L, 1)->filled;
  size_t count, *rows = bind_check_indices(L, 2, filled.rows, &count, "the rows");
  pc_matrix *chosen = bind_new_dense(L, count, filled.columns);
  for (size_t k = 0; k < count; k++)
    memcpy(chosen->values + k * filled.columns, filled.values + rows[k] * filled.columns,
           filled.columns * sizeof(double));
  return 1;
}

void bind_register_row_block(lua_State *L) {
  static const luaL_Reg METHODS[] = {
      {"shape", block_shape}, {"append", block_append}, {"select_rows", block_select_rows}, {NULL, NULL}};
  bind_register_type(L, BLOCK, METHODS);
}
