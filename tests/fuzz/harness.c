/*
 * One libFuzzer harness for every target. PACILE_FUZZ_TARGET names a Lua module with:
 *   run(input)            raises on a finding
 *   prepare(input)        optional: what run is given instead
 *   mutate(input, seed)   optional: a changed input, or nil to leave it to libFuzzer
 */
#include <lauxlib.h>
#include <lualib.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include "../embedding/budget.h"

int luaopen_pacile_core(lua_State *L);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t capacity);

enum { TRACEBACK = 1, TARGET, COUNTERS = 1 << 15, MEMORY_CAP = 48 << 20 };

static lua_State *state;
static budget memory = {.cap = MEMORY_CAP};
static uint32_t previous_line;
__attribute__((used, section("__libfuzzer_extra_counters"))) static uint8_t counters[COUNTERS];

/* Much of each parser is Lua, so each step from one of its lines to another counts as an edge. */
static void count_line(lua_State *L, lua_Debug *frame) {
  lua_getinfo(L, "S", frame);
  uint32_t line = (uint32_t)frame->currentline;
  line =
      (line * 7919U + (uint32_t)frame->linedefined * 104729U + (uint32_t)frame->srclen) * 2654435761U >> 16;
  counters[(line ^ previous_line) % COUNTERS]++;
  previous_line = line >> 1;
}

static int add_traceback(lua_State *L) {
  luaL_traceback(L, L, luaL_tolstring(L, 1, NULL), 1);
  return 1;
}

/* Leaves one result, which is nil if memory ran out. Any other error is a finding. */
static void call(int arguments) {
  if (lua_pcall(state, arguments, 1, TRACEBACK) == LUA_OK)
    return;
  const char *message = lua_tostring(state, -1);
  if (!strstr(message, "not enough memory") && !strstr(message, "GB of memory")) {
    (void)fprintf(stderr, "%s\n", message);
    abort();
  }
  lua_pushnil(state);
}

/* Pushes a function of the target and the input, or returns 0 if it has none. */
static int push_call(const char *name, const void *data, size_t size) {
  if (lua_getfield(state, TARGET, name) == LUA_TNIL)
    return 0;
  lua_pushlstring(state, data, size);
  return 1;
}

int LLVMFuzzerInitialize(int *count, char ***arguments) {
  (void)count;
  (void)arguments;
  state = lua_newstate(allocate_within, &memory);
  luaL_openlibs(state);
  luaL_requiref(state, "pacile.core", luaopen_pacile_core, 0);
  lua_settop(state, 0);
  lua_pushcfunction(state, add_traceback);
  lua_getglobal(state, "require");
  lua_pushstring(state, getenv("PACILE_FUZZ_TARGET"));
  call(1);
  /* No input may name a file. */
  (void)luaL_dostring(state, "io, os = nil, nil");
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const char *input = (const char *)data;
  lua_settop(state, TARGET);
  if (push_call("prepare", input, size)) {
    call(1);
    input = lua_tolstring(state, -1, &size);
  }
  if (input && push_call("run", input, size)) {
    previous_line = 0;
    lua_sethook(state, count_line, LUA_MASKLINE, 0);
    call(1);
    lua_sethook(state, NULL, 0, 0);
  }
  return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
  lua_settop(state, TARGET);
  if (push_call("mutate", data, size)) {
    lua_pushinteger(state, seed);
    call(2);
    size_t length = 0;
    const char *changed = lua_tolstring(state, -1, &length);
    if (changed && length <= capacity) {
      memcpy(data, changed, length);
      return length;
    }
  }
  return LLVMFuzzerMutate(data, size, capacity);
}
