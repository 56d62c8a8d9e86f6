/* pacile.core.program: a model's operations, checked once and then run on any rows. */
#include "binding/program/program.h"

#include <math.h>

#include "binding/parts.h"

static const char PROGRAM[] = "pacile.program";

/* A sparse row with more cells than this gets registers of its own. */
enum { MOST_ROW_CELLS = 1 << 13 };

const bind_program *bind_check_program(lua_State *L, int index) {
  return luaL_checkudata(L, index, PROGRAM);
}

void bind_keep_top(lua_State *L, int kept) {
  lua_rawseti(L, kept, (lua_Integer)lua_rawlen(L, kept) + 1);
}

int bind_push_field(lua_State *L, int index, const char *name) {
  if (!lua_istable(L, index))
    bind_error(L, "expected a table with the field %s, not %s", name, luaL_typename(L, index));
  lua_pushstring(L, name);
  return lua_rawget(L, index);
}

/* Pushes two buffers. */
static pc_register *new_registers(lua_State *L, const pc_program *code, pc_block_shape shape) {
  pc_register *registers = bind_scratch(L, code->count, sizeof *registers);
  pc_arena arena = {0};
  pc_program_lay_out(code, shape, registers, &arena);
  bind_check_memory(L, arena.used, "the model's working space");
  arena = (pc_arena){bind_new_block(L, 0, (size_t)arena.used), 0};
  pc_program_lay_out(code, shape, registers, &arena);
  return registers;
}

static int new_program(lua_State *L) {
  enum { OPERATIONS = 1, KEPT };
  luaL_checktype(L, OPERATIONS, LUA_TTABLE);
  lua_settop(L, OPERATIONS);
  lua_newtable(L);
  pc_program code = {lua_rawlen(L, OPERATIONS), NULL};
  code.operations = bind_scratch(L, code.count, sizeof *code.operations);
  bind_keep_top(L, KEPT);
  for (size_t at = 0; at < code.count; at++, lua_settop(L, KEPT)) {
    lua_rawgeti(L, OPERATIONS, (lua_Integer)at + 1);
    bind_read_operation(L, code.operations, at, KEPT);
  }
  if (code.count == 0 || code.operations[code.count - 1].is_sparse)
    bind_error(L, "a program must end in dense scores");
  pc_register *registers = new_registers(L, &code, (pc_block_shape){1, MOST_ROW_CELLS, NULL});
  bind_keep_top(L, KEPT);
  bind_keep_top(L, KEPT);
  *(bind_program *)bind_new_object(L, sizeof(bind_program), 1, PROGRAM) = (bind_program){code, registers};
  lua_pushvalue(L, KEPT);
  lua_setiuservalue(L, -2, 1);
  return 1;
}

/* The raw rows and the features, by the kind of operation that reads them. */
typedef const pc_matrix *inputs[PC_OP_FEATURES + 1];

/* About as many rows as keep their registers in the cache, or more if that saves reading large weights again.
 */
static size_t block_size(const pc_program *code, inputs given) {
  enum { MOST_ROWS = 2048, LEAST_CELLS = 1 << 14, TREE_CELLS = 1 << 18, MOST_CELLS = 1 << 20 };
  size_t rows = given[PC_OP_RAW]->rows;
  double stored =
      (double)(pc_stored(given[PC_OP_RAW]) + pc_stored(given[PC_OP_FEATURES])) / (double)(rows + 1);
  double cells = 1, budget = LEAST_CELLS;
  for (const pc_operation *own = code->operations; own < code->operations + code->count; own++) {
    double width = (double)own->width;
    cells += own->is_sparse && stored < width ? stored : width;
    if (own->kind == PC_OP_TREES)
      budget += TREE_CELLS;
    else if (own->kind == PC_OP_PRODUCT || own->kind == PC_OP_KERNEL)
      budget += 2 * width * (double)code->operations[own->input].width;
  }
  return pc_min_size(pc_min_size(rows, MOST_ROWS), 1 + (size_t)(fmin(budget, MOST_CELLS) / cells));
}

/* The most cells that a block of these rows stores. */
static size_t fullest_block(const pc_matrix *x, size_t block) {
  size_t most = 0;
  for (size_t first = 0; first < x->rows; first += block) {
    size_t cells = pc_row_offset(x, pc_min_size(first + block, x->rows)) - pc_row_offset(x, first);
    most = cells > most ? cells : most;
  }
  return most;
}

/* run(raw [, features]): the scores. */
static int run(lua_State *L) {
  const bind_program *self = bind_check_program(L, 1);
  const pc_program *code = &self->code;
  inputs given = {bind_check_matrix(L, 2, "x")};
  given[PC_OP_FEATURES] = lua_isnoneornil(L, 3) ? given[PC_OP_RAW] : bind_check_matrix(L, 3, "the features");
  size_t rows = given[PC_OP_RAW]->rows, block = block_size(code, given), cells = 0;
  for (const pc_operation *own = code->operations; own < code->operations + code->count; own++) {
    if (own->kind <= PC_OP_FEATURES) {
      bind_check_shape(L, given[own->kind], rows, own->width, "x");
      size_t fullest = own->is_sparse ? fullest_block(given[own->kind], block) : 0;
      cells = fullest > cells ? fullest : cells;
    }
  }
  pc_register *registers = block <= 1 && cells <= MOST_ROW_CELLS
                               ? self->registers
                               : new_registers(L, code, (pc_block_shape){block, cells, given});
  pc_matrix *out = bind_new_dense(L, rows, code->operations[code->count - 1].width);
  for (size_t first = 0; first < rows; first += block) {
    if (first > 0)
      bind_poll(L);
    pc_matrix scores = pc_row_range(out, first, pc_min_size(block, rows - first));
    for (size_t at = 0; at < code->count; at++) {
      if (code->operations[at].kind <= PC_OP_FEATURES) {
        pc_matrix part = pc_row_range(given[code->operations[at].kind], first, scores.rows);
        registers[at].matrix.rows = scores.rows;
        if (registers[at].is_borrowed)
          registers[at].matrix = part;
        else
          pc_copy(&part, &registers[at].matrix);
      }
    }
    pc_copy(pc_program_run(code, scores.rows, registers), &scores);
  }
  return 1;
}

void bind_open_program(lua_State *L) {
  static const luaL_Reg methods[] = {{"run", run}, {"method", bind_new_method}, {NULL, NULL}},
                        functions[] = {{"new", new_program}, {NULL, NULL}};
  bind_register_type(L, PROGRAM, methods);
  luaL_newlib(L, functions);
}
