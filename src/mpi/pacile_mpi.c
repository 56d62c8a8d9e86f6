/*
 * pacile_mpi: the two collective operations that lua/pacile/support/reduce.lua needs, on strings.
 *
 * Each starts with a roll call, once its memory is in hand. A rank that has failed, or is exiting, answers
 * the roll call too and says so. The others then skip the operation, so nobody waits for ever.
 */
#include <lauxlib.h>
#include <limits.h>
#include <lua.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

typedef enum { PRESENT, ASTRAY, FAILED, LEFT } rank_state;

/* MPI itself is one for the process. A communicator of our own keeps us apart from a host's messages. */
static MPI_Comm ranks;
static int rank_count;
static bool is_started, is_deserted;

typedef struct {
  rank_state worst;
  bool is_unanimous;
} roll;

/* `operation` tells apart calls that must not meet. */
static roll call_roll(rank_state own, int operation) {
  int answers[] = {(int)own, -(int)own, operation, -operation};
  MPI_Allreduce(MPI_IN_PLACE, answers, 4, MPI_INT, MPI_MAX, ranks);
  rank_state worst = answers[0] == PRESENT && answers[2] != -answers[3] ? ASTRAY : (rank_state)answers[0];
  is_deserted = worst == LEFT;
  return (roll){worst, answers[0] == -answers[1]};
}

/* Otherwise it pushes nil and the trouble. */
static bool are_all_present(lua_State *L, int operation) {
  static const char *const troubles[] = {[ASTRAY] = "astray", [FAILED] = "failed", [LEFT] = "left"};
  rank_state worst = is_deserted ? LEFT : call_roll(PRESENT, operation).worst;
  if (worst != PRESENT) {
    lua_pushnil(L);
    lua_pushstring(L, troubles[worst]);
  }
  return worst == PRESENT;
}

static void leave(void) {
  int is_finalized = 0;
  MPI_Finalized(&is_finalized);
  if (is_finalized)
    return;
  while (!call_roll(LEFT, 0).is_unanimous) {
  }
  MPI_Finalize();
}

/* A host that has started MPI itself also ends it. */
static int start(lua_State *L) {
  int is_initialized = 0, is_finalized = 0, provided = 0, rank = 0;
  MPI_Initialized(&is_initialized);
  MPI_Finalized(&is_finalized);
  if (is_finalized)
    return luaL_error(L, "MPI has been shut down");
  if (!is_initialized &&
      (MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided) != MPI_SUCCESS || atexit(leave) != 0))
    return luaL_error(L, "MPI could not start");
  if (!is_started) {
    MPI_Comm_dup(MPI_COMM_WORLD, &ranks);
    MPI_Comm_size(ranks, &rank_count);
    is_started = true;
  }
  MPI_Comm_rank(ranks, &rank);
  lua_pushinteger(L, rank);
  lua_pushinteger(L, rank_count);
  return 2;
}

static void check_started(lua_State *L) {
  if (!is_started)
    luaL_error(L, "MPI has not been started");
}

/* sum(bytes): adds up the ranks' doubles. */
static int sum(lua_State *L) {
  size_t size = 0;
  const char *own = luaL_checklstring(L, 1, &size);
  luaL_argcheck(L, size % sizeof(double) == 0 && size / sizeof(double) <= INT_MAX, 1,
                "not a list of doubles");
  check_started(L);
  int count = (int)(size / sizeof(double));
  void *total = memcpy(lua_newuserdata(L, size), own, size);
  if (!are_all_present(L, count))
    return 2;
  MPI_Allreduce(MPI_IN_PLACE, total, count, MPI_DOUBLE, MPI_SUM, ranks);
  lua_pushlstring(L, total, size);
  return 1;
}

typedef struct {
  int *offsets, *counts;
  size_t end;
} spans;

static int span_field(lua_State *L, int field) {
  lua_rawgeti(L, -1, field);
  lua_Integer value = lua_isinteger(L, -1) ? lua_tointeger(L, -1) : -1;
  if (value < 0 || value > INT_MAX)
    luaL_error(L, "a message between ranks must be under 2 GB; lower the setting memory");
  lua_pop(L, 1);
  return (int)value;
}

/* Reads { offset, count } for each rank. */
static spans check_spans(lua_State *L, int index) {
  luaL_checktype(L, index, LUA_TTABLE);
  int *numbers = lua_newuserdata(L, 2 * (size_t)rank_count * sizeof *numbers);
  spans list = {numbers, numbers + rank_count, 0};
  for (int k = 0; k < rank_count; k++, lua_pop(L, 1)) {
    luaL_argcheck(L, lua_rawgeti(L, index, k + 1) == LUA_TTABLE, index, "a rank has no span");
    list.offsets[k] = span_field(L, 1);
    list.counts[k] = span_field(L, 2);
    size_t end = (size_t)list.offsets[k] + (size_t)list.counts[k];
    list.end = end > list.end ? end : list.end;
  }
  return list;
}

/* exchange(bytes, the spans of them to send, the spans of the result to receive) */
static int exchange(lua_State *L) {
  size_t size = 0;
  const char *own = luaL_checklstring(L, 1, &size);
  check_started(L);
  lua_settop(L, 3);
  spans sent = check_spans(L, 2), expected = check_spans(L, 3);
  luaL_argcheck(L, sent.end <= size, 2, "a span is beyond the bytes");
  void *received = memset(lua_newuserdata(L, expected.end), 0, expected.end);
  if (!are_all_present(L, -1))
    return 2;
  MPI_Alltoallv(own, sent.counts, sent.offsets, MPI_BYTE, received, expected.counts, expected.offsets,
                MPI_BYTE, ranks);
  lua_pushlstring(L, received, expected.end);
  return 1;
}

/* Tells the others that this rank has failed. Returns whether they are all still there. */
static int fail(lua_State *L) {
  check_started(L);
  lua_pushboolean(L, !is_deserted && call_roll(FAILED, 0).worst != LEFT);
  return 1;
}

__attribute__((visibility("default"))) int luaopen_pacile_mpi(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"start", start}, {"sum", sum}, {"exchange", exchange}, {"fail", fail}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
