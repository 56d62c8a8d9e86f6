/*
 * pacile_mpi: the two collective operations that lua/pacile/support/communicator.lua needs, on strings.
 *
 * Each starts with a handshake, once its memory is allocated. A rank that has failed, or is exiting, joins
 * the handshake too and says so. The others then skip the operation, so nobody waits for ever.
 */
#include <lauxlib.h>
#include <limits.h>
#include <lua.h>
#include <mpi.h>
#include <sched.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef enum { READY, MISMATCHED, FAILED, EXITED } rank_status;

/* MPI itself is one for the process. A communicator of our own keeps us apart from a host's messages. */
static MPI_Comm ranks;
static int own_rank, rank_count, cores_per_rank;
static bool is_started, has_peer_exited;

/* After a call has failed, the other ranks may still be inside it, so no further collective is safe. */
static bool is_broken;

/* The communicator inherits the host's error handler, which may return errors where MPI's own would abort. */
static void check_call(lua_State *L, const char *name, int code) {
  if (code == MPI_SUCCESS)
    return;
  char text[MPI_MAX_ERROR_STRING];
  int length = 0;
  is_broken = true;
  luaL_error(L, "%s failed: %s", name,
             MPI_Error_string(code, text, &length) == MPI_SUCCESS ? text : "unknown");
}

#define CALL(L, function, ...) check_call(L, #function, function(__VA_ARGS__))

typedef struct {
  int code; /* MPI's */
  rank_status worst;
  bool is_unanimous;
} agreement;

/* `operation` tells apart calls that must not meet. */
static agreement handshake(rank_status own, int operation) {
  int answers[] = {(int)own, -(int)own, operation, -operation};
  int code = MPI_Allreduce(MPI_IN_PLACE, answers, 4, MPI_INT, MPI_MAX, ranks);
  rank_status worst = answers[0] == READY && answers[2] != -answers[3] ? MISMATCHED : (rank_status)answers[0];
  has_peer_exited = worst == EXITED;
  return (agreement){code, worst, answers[0] == -answers[1]};
}

static rank_status worst_status(lua_State *L, rank_status own, int operation) {
  if (has_peer_exited)
    return EXITED;
  agreement found = handshake(own, operation);
  check_call(L, "MPI_Allreduce", found.code);
  return found.worst;
}

/* Otherwise it pushes nil and the reason. */
static bool are_all_ready(lua_State *L, int operation) {
  static const char *const reasons[] = {
      [MISMATCHED] = "mismatched", [FAILED] = "failed", [EXITED] = "exited"};
  rank_status worst = worst_status(L, READY, operation);
  if (worst != READY) {
    lua_pushnil(L);
    lua_pushstring(L, reasons[worst]);
  }
  return worst == READY;
}

/* Waits until every rank is exiting. Where that can't be known, only an abort frees the others. */
static void finalize(void) {
  int is_finalized = 0;
  if (MPI_Finalized(&is_finalized) != MPI_SUCCESS || is_finalized)
    return;
  for (bool is_last = false; !is_last && !is_broken;) {
    agreement found = handshake(EXITED, 0);
    is_broken = found.code != MPI_SUCCESS;
    is_last = found.is_unanimous;
  }
  if (is_broken || MPI_Finalize() != MPI_SUCCESS)
    (void)MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

/* The cores that any of the machine's ranks may run on. A scheduler may have granted only some. */
static int count_cores(lua_State *L, MPI_Comm machine) {
#ifdef __linux__
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) != 0) /* the machine has more than a set holds */
    memset(&cores, 0xff, sizeof cores);
  CALL(L, MPI_Allreduce, MPI_IN_PLACE, &cores, sizeof cores, MPI_BYTE, MPI_BOR, machine);
  return CPU_COUNT(&cores);
#else
  (void)L, (void)machine;
  return (int)sysconf(_SC_NPROCESSORS_ONLN);
#endif
}

static void join(lua_State *L) {
  MPI_Comm machine;
  int local_ranks = 1;
  CALL(L, MPI_Comm_dup, MPI_COMM_WORLD, &ranks);
  CALL(L, MPI_Comm_rank, ranks, &own_rank);
  CALL(L, MPI_Comm_size, ranks, &rank_count);
  CALL(L, MPI_Comm_split_type, ranks, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  CALL(L, MPI_Comm_size, machine, &local_ranks);
  int cores = count_cores(L, machine);
  CALL(L, MPI_Comm_free, &machine);
  cores_per_rank = cores > local_ranks ? cores / local_ranks : 1;
  is_started = true;
}

static void check_unbroken(lua_State *L) {
  if (is_broken)
    luaL_error(L, "MPI can't be used again after one of its calls has failed");
}

/*
 * Returns this rank, the number of ranks, and an even share of this machine's cores.
 * A host that has started MPI itself also ends it.
 */
static int start(lua_State *L) {
  int is_initialized = 0, is_finalized = 0, provided = 0;
  check_unbroken(L);
  CALL(L, MPI_Initialized, &is_initialized);
  CALL(L, MPI_Finalized, &is_finalized);
  if (is_finalized)
    return luaL_error(L, "MPI has been shut down");
  if (!is_initialized &&
      (MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided) != MPI_SUCCESS || atexit(finalize) != 0))
    return luaL_error(L, "MPI could not start");
  if (!is_started)
    join(L);
  lua_pushinteger(L, own_rank);
  lua_pushinteger(L, rank_count);
  lua_pushinteger(L, cores_per_rank);
  return 3;
}

static void check_started(lua_State *L) {
  if (!is_started)
    luaL_error(L, "MPI has not been started");
  check_unbroken(L);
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
  if (!are_all_ready(L, count))
    return 2;
  CALL(L, MPI_Allreduce, MPI_IN_PLACE, total, count, MPI_DOUBLE, MPI_SUM, ranks);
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
  if (!are_all_ready(L, -1))
    return 2;
  CALL(L, MPI_Alltoallv, own, sent.counts, sent.offsets, MPI_BYTE, received, expected.counts,
       expected.offsets, MPI_BYTE, ranks);
  lua_pushlstring(L, received, expected.end);
  return 1;
}

/* Tells the others that this rank has failed. Returns whether they are all still there. */
static int fail(lua_State *L) {
  lua_pushboolean(L, is_started && !is_broken && worst_status(L, FAILED, 0) != EXITED);
  return 1;
}

__attribute__((visibility("default"))) int luaopen_pacile_mpi(lua_State *L) {
  static const luaL_Reg functions[] = {
      {"start", start}, {"sum", sum}, {"exchange", exchange}, {"fail", fail}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
