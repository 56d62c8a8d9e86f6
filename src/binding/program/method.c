/* A model's method for one row, in one call: it reads the row, runs the program and decodes the scores. */
#include <math.h>

#include "binding/loss/batch.h"
#include "binding/program/program.h"
#include "core/columns.h"
#include "core/vector.h"

/* The method's upvalues, and its stack. */
enum { METHOD = 1, MODEL, GENERAL, FINISH, WORDS, NAMES, KEPT };
enum { SELF = 1, ROW, RESULT };

typedef struct {
  const bind_program *program;
  bind_row_reader reader;
  const pc_loss *loss; /* NULL to leave the scores to `finish` */
  pc_loss_work work;
  double *output;
  bool rounds, is_list, has_words, has_finish;
} method;

/* False for a row that is left to Lua, which says what is wrong with it, if anything. */
static bool score(lua_State *L, const method *self, pc_matrix *scores) {
  if (!lua_rawequal(L, SELF, lua_upvalueindex(MODEL)) ||
      !bind_read_row(L, ROW, lua_upvalueindex(NAMES), &self->reader, self->program->registers))
    return false;
  *scores = *pc_program_run(&self->program->code, 1, self->program->registers);
  if (!isfinite(pc_vector()->dot(scores->values, scores->values, scores->columns)))
    return false;
  if (self->rounds)
    pc_round_rows(scores);
  return true;
}

/* A table that grows runs no finalizer. */
static void write_list(lua_State *L, const method *self) {
  for (size_t j = 0, count = 0; j < self->loss->width; j++) {
    if (!self->has_words)
      bind_push_plain(L, self->output[j]);
    else if (self->output[j] != 0)
      lua_rawgeti(L, lua_upvalueindex(WORDS), (lua_Integer)j + 1);
    else
      continue;
    lua_rawseti(L, RESULT, (lua_Integer)++count);
  }
}

static void decode(lua_State *L, const method *self, const double *scores) {
  self->loss->kind->decode(self->loss, scores, self->output, self->work);
  if (self->is_list) {
    write_list(L, self);
    return;
  }
  bind_push_plain(L, *self->output);
  if (self->has_words)
    lua_rawget(L, lua_upvalueindex(WORDS));
}

static int all_results(lua_State *L, int status, lua_KContext context) {
  (void)status;
  (void)context;
  return lua_gettop(L);
}

/* Calls an upvalue with the whole stack. A user's own loss may yield. */
static int hand_over(lua_State *L, int upvalue) {
  lua_pushvalue(L, lua_upvalueindex(upvalue));
  lua_insert(L, 1);
  lua_callk(L, lua_gettop(L) - 1, LUA_MULTRET, 0, all_results);
  return lua_gettop(L);
}

static int call(lua_State *L) {
  const method *self = lua_touserdata(L, lua_upvalueindex(METHOD));
  const pc_program *code = &self->program->code;
  lua_settop(L, ROW);
  /* The result is made first, as that may run a finalizer. */
  pc_matrix *copy = self->loss ? NULL : bind_new_dense(L, 1, code->operations[code->count - 1].width), scores;
  if (self->loss && self->is_list)
    lua_createtable(L, self->has_words ? 0 : (int)self->loss->width, 0);
  int top = lua_gettop(L);
  if (!score(L, self, &scores)) {
    lua_settop(L, ROW);
    return hand_over(L, GENERAL);
  }
  lua_settop(L, top);
  if (self->loss)
    decode(L, self, scores.values);
  else
    pc_copy(&scores, copy);
  if (!self->has_finish)
    return 1;
  lua_replace(L, SELF);
  lua_settop(L, SELF);
  return hand_over(L, FINISH);
}

static void *new_buffer(lua_State *L, size_t count, size_t item_size, int kept) {
  void *buffer = bind_scratch(L, count, item_size);
  bind_keep_top(L, kept);
  return buffer;
}

static bool flag(lua_State *L, int settings, const char *name) {
  bind_push_field(L, settings, name);
  bool value = lua_toboolean(L, -1);
  lua_pop(L, 1);
  return value;
}

static void read_decoder(lua_State *L, method *self, int settings, int kept) {
  const pc_program *code = &self->program->code;
  if (bind_push_field(L, settings, "decode") == LUA_TNIL) {
    lua_pop(L, 1);
    return;
  }
  const pc_loss *loss = self->loss = bind_test_decoder(L, -1);
  bind_keep_top(L, kept);
  self->is_list = flag(L, settings, "is_list");
  if (!loss || loss->dimension != code->operations[code->count - 1].width ||
      (!self->is_list && loss->width != 1))
    bind_error(L, "the decoder does not fit the program");
  self->work.reals = new_buffer(L, loss->reals, sizeof(double), kept);
  self->work.indices = new_buffer(L, loss->indices, sizeof(uint32_t), kept);
  self->output = new_buffer(L, loss->width, sizeof(double), kept);
}

int bind_new_method(lua_State *L) {
  enum { PROGRAM = 1, SETTINGS, KEPT_AT = SETTINGS + KEPT };
  const bind_program *program = bind_check_program(L, PROGRAM);
  for (size_t at = 0; at < program->code.count; at++)
    if ((program->code.operations[at].kind <= PC_OP_FEATURES) != (at == 0))
      bind_error(L, "the program of a method must have one input");
  lua_settop(L, SETTINGS);
  method *self = lua_newuserdatauv(L, sizeof *self, 0);
  *self = (method){.program = program, .rounds = flag(L, SETTINGS, "rounds")};
  bind_push_field(L, SETTINGS, "model");
  bind_push_field(L, SETTINGS, "general");
  self->has_finish = bind_push_field(L, SETTINGS, "finish") != LUA_TNIL;
  self->has_words = bind_push_field(L, SETTINGS, "words") == LUA_TTABLE;
  bind_push_field(L, SETTINGS, "names");
  luaL_checktype(L, -1, LUA_TTABLE);
  lua_newtable(L);
  lua_pushvalue(L, PROGRAM);
  bind_keep_top(L, KEPT_AT);
  read_decoder(L, self, SETTINGS, KEPT_AT);
  lua_pushvalue(L, SETTINGS);
  self->reader = bind_check_row_reader(L, program->code.operations, SETTINGS + NAMES, KEPT_AT);
  lua_settop(L, KEPT_AT);
  lua_pushcclosure(L, call, KEPT);
  return 1;
}
