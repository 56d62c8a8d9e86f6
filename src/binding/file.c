/* What saving and the command need beyond Lua's io. Each takes an open file, so a sandbox without io gains
 * nothing.
 */
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "binding/parts.h"

static FILE *check_open_file(lua_State *L, int index) {
  luaL_Stream *stream = luaL_checkudata(L, index, LUA_FILEHANDLE);
  if (!stream->closef)
    bind_error(L, "the file is closed");
  return stream->f;
}

static int sync_file(lua_State *L) {
  FILE *file = check_open_file(L, 1);
  /* Pipes and some file systems have nothing to sync. */
  bool synced = fflush(file) == 0 && (fsync(fileno(file)) == 0 || errno == EINVAL || errno == ENOTSUP);
  return luaL_fileresult(L, synced, NULL);
}

static int copy_permissions(lua_State *L) {
  FILE *from = check_open_file(L, 1), *to = check_open_file(L, 2);
  struct stat status;
  if (fstat(fileno(from), &status) == 0)
    (void)fchmod(fileno(to), status.st_mode & (S_IRWXU | S_IRWXG | S_IRWXO));
  return 0;
}

static int regular_target(lua_State *L) {
  const char *path = luaL_checkstring(L, 2);
  struct stat status;
  char resolved[PATH_MAX];
  if (fstat(fileno(check_open_file(L, 1)), &status) != 0 || !S_ISREG(status.st_mode))
    return 0;
  lua_pushstring(L, realpath(path, resolved) ? resolved : path);
  return 1;
}

static int is_terminal(lua_State *L) {
  lua_pushboolean(L, isatty(fileno(check_open_file(L, 1))));
  return 1;
}

/* Differs between processes, between states of one process, and between calls. */
static int unique_suffix(lua_State *L) {
  struct timespec now = {0};
  (void)clock_gettime(CLOCK_REALTIME, &now);
  lua_pushfstring(L, "%d-%p-%d", (int)getpid(), (void *)L, (int)now.tv_nsec);
  return 1;
}

void bind_open_file(lua_State *L) {
  static const luaL_Reg functions[] = {{"sync", sync_file},
                                       {"copy_permissions", copy_permissions},
                                       {"regular_target", regular_target},
                                       {"is_terminal", is_terminal},
                                       {"unique_suffix", unique_suffix},
                                       {NULL, NULL}};
  luaL_newlib(L, functions);
}
