/* Runs a Lua script with a global `host`, which does what only a host can. */
#include <lua.h>
#include <lualib.h>
#include <pacile.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "budget.h"

enum { MEMORY_CAP = 96 << 20, MOST_THREADS = 16 };

typedef struct {
  budget memory;
  lua_State *eager; /* the state, while it is to collect after each allocation */
  lua_Integer steps_left;
} controls;

static controls *controls_of(lua_State *L) {
  void *context = NULL;
  lua_getallocf(L, &context);
  return context;
}

static void *allocate(void *context, void *block, size_t old_size, size_t size) {
  controls *host = context;
  /* A restart only clears the collector's credit, so the allocation under way sets off a step. */
  if (host->eager && !block)
    lua_gc(host->eager, LUA_GCRESTART);
  return allocate_within(&host->memory, block, old_size, size);
}

static int collect_eagerly(lua_State *L) {
  controls_of(L)->eager = lua_toboolean(L, 1) ? L : NULL;
  return 0;
}

/* Calls argument 2 with the rest, and leaves what pcall would return. */
static void call_protected(lua_State *L) {
  lua_pushboolean(L, lua_pcall(L, lua_gettop(L) - 2, 1, 0) == LUA_OK);
  lua_insert(L, -2);
}

/* call_refusing(n, f, ...): what pcall returns when the nth allocation fails, and the number of requests. */
static int call_refusing(lua_State *L) {
  budget *memory = &controls_of(L)->memory;
  memory->requests = 0;
  memory->refused = (size_t)luaL_checkinteger(L, 1);
  call_protected(L);
  memory->refused = 0;
  lua_pushinteger(L, (lua_Integer)memory->requests);
  return 3;
}

static void count_step(lua_State *L, lua_Debug *frame) {
  (void)frame;
  if (controls_of(L)->steps_left-- <= 0)
    luaL_error(L, "interrupted!");
}

/* call_within(steps, f, ...): pcall, interrupted after so many calls or hundreds of instructions. */
static int call_within(lua_State *L) {
  controls_of(L)->steps_left = luaL_checkinteger(L, 1);
  lua_sethook(L, count_step, LUA_MASKCALL | LUA_MASKCOUNT, 100);
  call_protected(L);
  lua_sethook(L, NULL, 0, 0);
  return 2;
}

int open_header_calls(lua_State *L);
static int run_in_threads(lua_State *L);

typedef struct {
  const char *code;
  char *result;
  bool failed;
} job;

static int add_traceback(lua_State *L) {
  luaL_traceback(L, L, luaL_tolstring(L, 1, NULL), 1);
  return 1;
}

/* Opens a state, runs the code, and closes the state. */
static void *run_job(void *argument) {
  static const luaL_Reg functions[] = {{"call_refusing", call_refusing},
                                       {"call_within", call_within},
                                       {"collect_eagerly", collect_eagerly},
                                       {"run_in_threads", run_in_threads},
                                       {NULL, NULL}};
  job *work = argument;
  controls host = {.memory.cap = MEMORY_CAP};
  lua_State *L = lua_newstate(allocate, &host);
  luaL_openlibs(L);
  luaL_newlib(L, functions);
  open_header_calls(L);
  lua_setfield(L, -2, "header");
  lua_setglobal(L, "host");
  lua_pushcfunction(L, add_traceback);
  work->failed = luaL_loadstring(L, work->code) != LUA_OK || lua_pcall(L, 0, 1, 1) != LUA_OK;
  work->result = strdup(luaL_tolstring(L, -1, NULL));
  lua_close(L);
  if (host.memory.used != 0)
    abort();
  return NULL;
}

/* run_in_threads(count, code): the text that the code returns in each of so many new states, all at once. */
static int run_in_threads(lua_State *L) {
  lua_Integer count = luaL_checkinteger(L, 1);
  luaL_argcheck(L, count <= MOST_THREADS, 1, "too many threads");
  job jobs[MOST_THREADS];
  pthread_t threads[MOST_THREADS];
  for (int k = 0; k < count; k++) {
    jobs[k] = (job){.code = luaL_checkstring(L, 2)};
    if (pthread_create(threads + k, NULL, run_job, jobs + k) != 0)
      abort();
  }
  int failed = 0;
  for (int k = 0; k < count; k++) {
    pthread_join(threads[k], NULL);
    lua_pushstring(L, jobs[k].result);
    free(jobs[k].result);
    failed = jobs[k].failed ? lua_gettop(L) : failed;
  }
  return failed ? luaL_error(L, "%s", lua_tostring(L, failed)) : (int)count;
}

/* The script's result goes to stderr, so that anything on stdout is BLAS's or the library's. */
int main(int count, char **arguments) {
  char code[256];
  (void)snprintf(code, sizeof code, "return dofile '%s'", count > 1 ? arguments[1] : "");
  job work = {.code = code};
  run_job(&work);
  (void)fprintf(stderr, "%s\n", work.result);
  free(work.result);
  return work.failed;
}
