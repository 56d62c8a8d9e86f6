/* A binning, and the blocks of rows that it makes. */
#include <string.h>

#include "binding/trees/trees.h"

static const char BINNING[] = "pacile.binning", BLOCK[] = "pacile.block";

typedef struct {
  pc_block block;
  size_t filled_rows;
  char *arrays;
  size_t size;
} block_box;

const pc_binning *bind_check_binning(lua_State *L, int index) {
  return bind_check_object(L, index, BINNING);
}

static block_box *check_full_box(lua_State *L, int index) {
  block_box *box = bind_check_object(L, index, BLOCK);
  if (box->filled_rows < box->block.rows)
    bind_error(L, "the block has only %zu of its %zu rows", box->filled_rows, box->block.rows);
  return box;
}

const pc_block *bind_check_block(lua_State *L, int index) {
  return &check_full_box(L, index)->block;
}

static int new_binning(lua_State *L) {
  pc_bytes bytes = bind_check_bytes(L, 1);
  size_t width = bind_check_size(L, 2, 0, PC_MAX_SIDE, "the number of columns");
  pc_binning *binning = bind_new_object(L, sizeof *binning, BIND_ARRAYS, BINNING);
  binning->width = width;
  if (!pc_binning_read(binning, bytes))
    bind_error(L, "the trees' bins are cut short, out of order or out of range");
  pc_arena arena = {0};
  pc_binning_lay_out(binning, &arena);
  arena = bind_open_arena(L, arena, "the trees' bins");
  pc_binning_lay_out(binning, &arena);
  pc_binning_read(binning, bytes);
  return 1;
}

/* The binning is the first argument. */
static block_box *push_block(lua_State *L, pc_block block) {
  block_box *box = bind_new_object(L, sizeof *box, BIND_SOURCE, BLOCK);
  bind_keep(L, 1, BIND_SOURCE);
  pc_arena arena = {0};
  pc_block_lay_out(&block, &arena);
  arena = bind_open_arena(L, arena, "the binned rows");
  pc_block_lay_out(&block, &arena);
  *box = (block_box){block, 0, arena.block, (size_t)arena.used};
  return box;
}

static int new_block(lua_State *L) {
  const pc_binning *binning = bind_check_binning(L, 1);
  const pc_matrix *x = bind_check_matrix(L, 2, "x");
  push_block(L,
             (pc_block){.binning = binning, .rows = x->rows, .slot_capacity = pc_slots_needed(binning, x)});
  return 1;
}

static int fill_block(lua_State *L) {
  enum { CELLS_IN_A_TURN = 1 << 22 };
  block_box *box = bind_check_object(L, 1, BLOCK);
  pc_block *block = &box->block;
  const pc_matrix *x = bind_check_matrix(L, 2, "x");
  bind_check_shape(L, x, block->rows, block->binning->width, "x");
  uint8_t *work = bind_scratch(L, block->binning->feature_count, 1);
  size_t row_cells = pc_stored(x) / (x->rows + 1) + block->binning->feature_count + 1;
  size_t count = pc_min_size(CELLS_IN_A_TURN / row_cells + 1, x->rows - box->filled_rows);
  pc_matrix rows = pc_row_range(x, box->filled_rows, count);
  if (!pc_block_fill(block, box->filled_rows, &rows, work))
    bind_error(L, "x changed while it was being binned");
  box->filled_rows += count;
  lua_pushinteger(L, (lua_Integer)box->filled_rows);
  return 1;
}

/* The bytes are this machine's own, for a temporary file: the two counts, and then the arrays. */
static int pack_block(lua_State *L) {
  const block_box *box = check_full_box(L, 1);
  size_t counts[] = {box->block.rows, box->block.slot_capacity};
  luaL_Buffer buffer;
  char *out = luaL_buffinitsize(L, &buffer, sizeof counts + box->size);
  memcpy(out, counts, sizeof counts);
  memcpy(out + sizeof counts, box->arrays, box->size);
  luaL_pushresultsize(&buffer, sizeof counts + box->size);
  return 1;
}

static int unpack_block(lua_State *L) {
  const pc_binning *binning = bind_check_binning(L, 1);
  size_t length = 0, counts[2] = {0};
  const char *bytes = luaL_checklstring(L, 2, &length);
  memcpy(counts, bytes, pc_min_size(length, sizeof counts));
  pc_block block = {.binning = binning, .rows = counts[0], .slot_capacity = counts[1]};
  pc_arena arena = {0};
  pc_block_lay_out(&block, &arena);
  if (block.rows <= PC_MAX_SIDE && arena.used + sizeof counts == (double)length) {
    block_box *box = push_block(L, block);
    memcpy(box->arrays, bytes + sizeof counts, box->size);
    box->filled_rows = block.rows;
    if (pc_block_is_sound(&box->block))
      return 1;
  }
  bind_error(L, "the binned rows are damaged");
}

/* join(binning, block, ...) */
static int join_blocks(lua_State *L) {
  pc_block whole = {.binning = bind_check_binning(L, 1)};
  int last = lua_gettop(L);
  for (int k = 2; k <= last; k++) {
    const pc_block *part = bind_check_block(L, k);
    if (part->binning != whole.binning || part->rows > PC_MAX_SIDE - whole.rows)
      bind_error(L, "a block has other bins, or there are too many rows");
    whole.rows += part->rows;
    whole.slot_capacity += part->slot_capacity;
  }
  block_box *box = push_block(L, whole);
  for (int k = 2; k <= last; k++) {
    const pc_block *part = bind_check_block(L, k);
    pc_block_append(&box->block, box->filled_rows, part);
    box->filled_rows += part->rows;
  }
  return 1;
}

void bind_add_binning(lua_State *L) {
  static const luaL_Reg binning_methods[] = {{"block", new_block},
                                             {"unpack", unpack_block},
                                             {"join", join_blocks},
                                             {NULL, NULL}},
                        block_methods[] = {{"fill", fill_block}, {"pack", pack_block}, {NULL, NULL}},
                        functions[] = {{"binning", new_binning}, {NULL, NULL}};
  bind_register_type(L, BINNING, binning_methods);
  bind_register_type(L, BLOCK, block_methods);
  luaL_setfuncs(L, functions, 0);
}
