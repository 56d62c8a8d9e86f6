/*
 * assemble(parts, moves, columns, sparse [, last_use]): the rows of all the parts, with their columns moved
 * and decoded. At their last use, the result may take over the capacity of the first part.
 */
#include "core/read/assemble.h"

#include <string.h>

#include "binding/matrix.h"
#include "binding/read/read.h"
#include "core/read/date.h"

enum { PARTS = 1, MOVES, COLUMNS, SPARSE, LAST_USE, KEPT, ROWS_PER_POLL = 4096 };

/* Moves the value on top of the stack to where it outlives the call's other work. */
static void keep(lua_State *L) {
  lua_rawseti(L, KEPT, (lua_Integer)lua_rawlen(L, KEPT) + 1);
}

static void *kept_scratch(lua_State *L, size_t count, size_t item_size) {
  void *buffer = bind_scratch(L, count, item_size);
  keep(L);
  return buffer;
}

static int push_field(lua_State *L, int table, const char *name) {
  lua_pushstring(L, name);
  return lua_rawget(L, table);
}

static size_t pop_size(lua_State *L, size_t low, size_t high, const char *what) {
  size_t size = bind_check_size(L, lua_gettop(L), low, high, what);
  lua_pop(L, 1);
  return size;
}

static size_t size_field(lua_State *L, int table, const char *name, size_t low, size_t high) {
  push_field(L, table, name);
  return pop_size(L, low, high, name);
}

/* A code is one cell, or a list of them. */
static size_t count_cells(lua_State *L, int list, size_t codes) {
  size_t cells = 0;
  for (size_t code = 0; code < codes; code++) {
    cells += lua_rawgeti(L, list, (lua_Integer)code + 1) == LUA_TTABLE ? lua_rawlen(L, -1) : 1;
    lua_pop(L, 1);
  }
  return cells;
}

/* Pops a code's entry, a column or 0 or a list of columns, into `column`. Returns how many it wrote. */
static size_t pop_columns(lua_State *L, size_t columns, uint32_t *column, size_t capacity) {
  bool is_list = lua_istable(L, -1);
  size_t count = is_list ? lua_rawlen(L, -1) : 1, written = 0;
  for (size_t k = 0; k < pc_min_size(count, capacity); k++) {
    if (is_list)
      lua_rawgeti(L, -1, (lua_Integer)k + 1);
    else
      lua_pushvalue(L, -1);
    size_t place = pop_size(L, 0, columns, "a code's column");
    if (place > 0)
      column[written++] = (uint32_t)(place - 1);
  }
  lua_pop(L, 1);
  return written;
}

/* The list on top of the stack gives each code the columns where it is 1, or else its value in column `to`.
 */
static void read_codes(lua_State *L, pc_move *move, size_t columns, bool are_values) {
  int list = lua_gettop(L);
  move->codes = lua_rawlen(L, list);
  luaL_argcheck(L, move->codes > 0 && (!are_values || move->to < columns), MOVES, "bad codes");
  /* First, since it refuses a length that would take for ever to walk. */
  size_t *start = kept_scratch(L, move->codes + 1, sizeof *start);
  size_t cells = count_cells(L, list, move->codes), next = 0;
  uint32_t *column = kept_scratch(L, cells, sizeof *column);
  double *value = kept_scratch(L, cells, sizeof *value);
  for (size_t k = 0; k < cells; k++)
    value[k] = 1;
  for (size_t code = 0; code < move->codes; code++) {
    start[code] = next;
    lua_rawgeti(L, list, (lua_Integer)code + 1);
    if (!are_values) {
      next += pop_columns(L, columns, column + next, cells - next);
      continue;
    }
    if (next < cells && lua_tonumber(L, -1) != 0) {
      column[next] = (uint32_t)move->to;
      value[next++] = lua_tonumber(L, -1);
    }
    lua_pop(L, 1);
  }
  start[move->codes] = next;
  move->code_start = start;
  move->column = column;
  move->value = value;
}

/* Reads the move on top of the stack. *reach is the first source column that no move has used. */
static pc_move pop_move(lua_State *L, size_t columns, size_t *reach) {
  int table = lua_gettop(L);
  luaL_argcheck(L, lua_istable(L, table), MOVES, "a list of tables expected");
  pc_move move = {.from = size_field(L, table, "from", *reach + 1, PC_MAX_SIDE) - 1,
                  .to = size_field(L, table, "to", 1, columns + 1) - 1};
  move.count = size_field(L, table, "count", 0, columns - move.to);
  move.dates = push_field(L, table, "dates") != LUA_TNIL;
  if (move.dates) {
    move.codes = 1;
    move.first_part = pop_size(L, 1, PC_DATE_PARTS, "dates") - 1;
  } else if (push_field(L, table, "codes") == LUA_TTABLE) {
    read_codes(L, &move, columns, false);
  } else if (push_field(L, table, "values") == LUA_TTABLE) {
    read_codes(L, &move, columns, true);
  }
  *reach = move.from + (move.codes ? 1 : move.count);
  lua_settop(L, table - 1);
  return move;
}

static pc_assembly read_assembly(lua_State *L, size_t columns, size_t *reach) {
  size_t count = lua_rawlen(L, MOVES), implied_count = 0;
  pc_move *moves = kept_scratch(L, count, sizeof *moves);
  size_t *implied = kept_scratch(L, count, sizeof *implied);
  for (size_t k = 0; k < count; k++) {
    lua_rawgeti(L, MOVES, (lua_Integer)k + 1);
    moves[k] = pop_move(L, columns, reach);
    if (moves[k].dates || (moves[k].codes && moves[k].code_start[1] > 0))
      implied[implied_count++] = k;
  }
  return (pc_assembly){moves, count, implied, implied_count};
}

typedef struct {
  pc_assembly assembly;
  pc_matrix *parts;
  size_t part_count, rows;
  double *spare_row; /* when the result overwrites the first part */
} job;

static void read_parts(lua_State *L, job *work, size_t reach) {
  work->part_count = lua_rawlen(L, PARTS);
  work->parts = kept_scratch(L, work->part_count, sizeof *work->parts);
  for (size_t k = 0; k < work->part_count; k++) {
    lua_rawgeti(L, PARTS, (lua_Integer)k + 1);
    const bind_row_block *block = bind_test_row_block(L, lua_gettop(L));
    const pc_matrix *part = block ? &block->filled : bind_test_matrix(L, lua_gettop(L));
    if (!part || part->columns < reach || part->rows > PC_MAX_SIDE - work->rows)
      bind_error(L, "assemble takes matrices with every column that the moves name");
    work->parts[k] = *part;
    work->rows += part->rows;
    keep(L);
  }
}

static bool write_row(const job *work, pc_row row, pc_matrix *out, size_t i, pc_sink *sink) {
  if (!out)
    return pc_assemble_row(&work->assembly, row, sink);
  if (!pc_is_sparse(out)) {
    sink->values = memset(out->values + i * out->columns, 0, out->columns * sizeof(double));
    return pc_assemble_row(&work->assembly, row, sink);
  }
  size_t first = sink->count, repeated;
  bool fits = pc_assemble_row(&work->assembly, row, sink) &&
              pc_sort_row(out->column + first, out->values + first, sink->count - first, &repeated);
  out->row_start[i + 1] = sink->count;
  return fits;
}

/* Without `out`, it only counts the cells that are not zero. */
static size_t write_rows(lua_State *L, const job *work, pc_matrix *out, size_t capacity) {
  pc_sink sink = {out ? out->values : NULL, out ? out->column : NULL, 0, capacity};
  for (size_t k = 0, written = 0; k < work->part_count; k++) {
    for (size_t i = 0; i < work->parts[k].rows; i++) {
      pc_row row = pc_row_at(work->parts + k, i);
      if (k == 0 && work->spare_row)
        row.values = memcpy(work->spare_row, row.values, row.count * sizeof(double));
      if (!write_row(work, row, out, written++, &sink))
        bind_error(L, "row %zu does not fit the moves", written);
      if (written % ROWS_PER_POLL == 0)
        bind_poll(L);
    }
  }
  return sink.count;
}

/*
 * Rows that get no wider never overwrite a row that is still to be read. The result keeps all of the block
 * alive, so it must fill most of it.
 */
static bool assemble_in_place(lua_State *L, job *work, size_t columns) {
  lua_rawgeti(L, PARTS, 1);
  int index = lua_gettop(L);
  bind_row_block *block = bind_test_row_block(L, index);
  if (!block || work->part_count == 0 || block->filled.values != work->parts[0].values)
    return false;
  size_t width = block->filled.columns, cells = work->rows * columns, capacity = block->capacity * width;
  if (columns > width || cells > capacity || capacity - cells > cells / 4)
    return false;
  block->in_use = true; /* for good */
  work->spare_row = kept_scratch(L, width, sizeof(double));
  pc_matrix out = pc_dense(work->rows, columns, block->filled.values);
  write_rows(L, work, &out, 0);
  bind_push_view(L, index, out);
  return true;
}

/* Room for the result's cells. They are counted, unless it is plain that there are no more than were scanned.
 */
static size_t sparse_capacity(lua_State *L, const job *work) {
  size_t most = 0, scanned = 0;
  for (const pc_move *move = work->assembly.moves; move < work->assembly.moves + work->assembly.count;
       move++) {
    size_t own = move->count;
    for (size_t code = 0; !move->dates && code < move->codes; code++)
      if (move->code_start[code + 1] - move->code_start[code] > own)
        own = move->code_start[code + 1] - move->code_start[code];
    most += own;
  }
  for (size_t k = 0; k < work->part_count; k++)
    scanned += pc_stored(work->parts + k);
  return (double)most * (double)work->rows <= (double)scanned ? most * work->rows
                                                              : write_rows(L, work, NULL, 0);
}

static int assemble(lua_State *L) {
  luaL_checktype(L, PARTS, LUA_TTABLE);
  luaL_checktype(L, MOVES, LUA_TTABLE);
  size_t columns = bind_check_size(L, COLUMNS, 0, PC_MAX_SIDE, "the count of columns"), reach = 0;
  lua_settop(L, LAST_USE);
  lua_newtable(L);
  job work = {.assembly = read_assembly(L, columns, &reach)};
  read_parts(L, &work, reach);
  if (lua_toboolean(L, SPARSE)) {
    size_t stored = sparse_capacity(L, &work);
    write_rows(L, &work, bind_new_sparse(L, work.rows, columns, stored), stored);
  } else if (!lua_toboolean(L, LAST_USE) || !assemble_in_place(L, &work, columns)) {
    write_rows(L, &work, bind_new_dense(L, work.rows, columns), 0);
  }
  return 1;
}

void bind_add_assemble(lua_State *L) {
  static const luaL_Reg FUNCTIONS[] = {{"assemble", assemble}, {NULL, NULL}};
  luaL_setfuncs(L, FUNCTIONS, 0);
}
