/* What saving and the command need beyond Lua's io. Each takes an open file, if only as proof that the caller
 * has io, so a sandbox without it gains nothing. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "binding/parts.h"

#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

FILE *bind_check_open_file(lua_State *L, int index) {
  luaL_Stream *stream = luaL_checkudata(L, index, LUA_FILEHANDLE);
  if (!stream->closef)
    bind_error(L, "the file is closed");
  return stream->f;
}

static int sync_file(lua_State *L) {
  FILE *file = bind_check_open_file(L, 1);
  /* Pipes and some file systems have nothing to sync. */
  bool synced = fflush(file) == 0 && (fsync(fileno(file)) == 0 || errno == EINVAL || errno == ENOTSUP);
  return luaL_fileresult(L, synced, NULL);
}

/* Returns false if the second file can't have the first one's owner and group. */
static int copy_permissions(lua_State *L) {
  int from = fileno(bind_check_open_file(L, 1)), to = fileno(bind_check_open_file(L, 2));
  struct stat wanted, present;
  bool known = fstat(from, &wanted) == 0 && fstat(to, &present) == 0;
  bool owned = known && ((wanted.st_uid == present.st_uid && wanted.st_gid == present.st_gid) ||
                         fchown(to, wanted.st_uid, wanted.st_gid) == 0);
  if (owned)
    (void)fchmod(to, wanted.st_mode & (S_IRWXU | S_IRWXG | S_IRWXO));
  lua_pushboolean(L, owned);
  return 1;
}

/* Of a path, past its links, or else of the open file. Opening a path to find out could block on a FIFO. */
static int status(lua_State *L) {
  const char *path = luaL_optstring(L, 2, NULL);
  int descriptor = fileno(bind_check_open_file(L, 1));
  struct stat found;
  if ((path ? stat(path, &found) : fstat(descriptor, &found)) != 0) {
    bool absent = errno == ENOENT;
    luaL_fileresult(L, false, NULL);
    lua_pop(L, 1);
    lua_pushboolean(L, absent);
    return 3;
  }
  /* The superuser may write anything, but a file without a write bit was meant to stay as it is. */
  bool writable = path && faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) == 0 &&
                  (!S_ISREG(found.st_mode) || (found.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)));
  lua_newtable(L);
  lua_pushstring(L, S_ISREG(found.st_mode) ? "file" : S_ISDIR(found.st_mode) ? "folder" : "stream");
  lua_setfield(L, -2, "kind");
  lua_pushfstring(L, "%I:%I", (lua_Integer)found.st_dev, (lua_Integer)found.st_ino);
  lua_setfield(L, -2, "identity");
  lua_pushboolean(L, writable);
  lua_setfield(L, -2, "writable");
  lua_pushinteger(L, (lua_Integer)found.st_size);
  lua_setfield(L, -2, "size");
  lua_pushfstring(L, "%I:%I", (lua_Integer)found.st_mtim.tv_sec, (lua_Integer)found.st_mtim.tv_nsec);
  lua_setfield(L, -2, "modified");
  return 1;
}

static int read_link(lua_State *L) {
  bind_check_open_file(L, 1);
  char target[PATH_MAX];
  ssize_t length = readlink(luaL_checkstring(L, 2), target, sizeof target);
  if (length < 0)
    return 0;
  lua_pushlstring(L, target, (size_t)length);
  return 1;
}

/* Waits only for the first byte, where fread waits for all. It goes past the FILE's own buffer. */
static int read_some(lua_State *L) {
  enum { MOST_BYTES = 1 << 30 };
  size_t most = bind_check_size(L, 2, 1, MOST_BYTES, "the number of bytes");
  char *bytes = bind_scratch(L, most, 1);
  for (;; bind_poll(L)) {
    struct pollfd input = {.fd = fileno(bind_check_open_file(L, 1)), .events = POLLIN};
    /* Unlike read, poll always returns on a signal, and it waits even on a file that is set not to block. */
    ssize_t count = poll(&input, 1, -1) < 0 ? -1 : read(input.fd, bytes, most);
    if (count > 0)
      lua_pushlstring(L, bytes, (size_t)count);
    if (count >= 0)
      return count > 0;
    if (errno != EINTR && errno != EAGAIN)
      return luaL_fileresult(L, false, NULL);
  }
}

/* These two keep the machine's byte order, as a temporary file never leaves it. */
static int write_cells(lua_State *L) {
  const pc_matrix *x = bind_check_dense(L, 2, "the matrix");
  size_t written = fwrite(x->values, sizeof(double), pc_stored(x), bind_check_open_file(L, 1));
  return luaL_fileresult(L, written == pc_stored(x), NULL);
}

/* Gives nothing if the file ends too soon. */
static int read_cells(lua_State *L) {
  size_t rows = bind_check_size(L, 2, 0, PC_MAX_SIDE, "the number of rows");
  pc_matrix *x = bind_new_dense(L, rows, bind_check_size(L, 3, 0, PC_MAX_SIDE, "the number of columns"));
  FILE *file = bind_check_open_file(L, 1);
  if (fread(x->values, sizeof(double), pc_stored(x), file) == pc_stored(x))
    return 1;
  return ferror(file) ? luaL_fileresult(L, false, NULL) : 0;
}

static int close_stream(lua_State *L) {
  luaL_Stream *stream = luaL_checkudata(L, 1, LUA_FILEHANDLE);
  return luaL_fileresult(L, fclose(stream->f) == 0, NULL);
}

/* Like io.tmpfile, but in a chosen folder. It has no name, so nothing is left however the process ends. */
static int temporary(lua_State *L) {
  bind_check_open_file(L, 1);
  char path[PATH_MAX];
  if (snprintf(path, sizeof path, "%s/.pacile-XXXXXX", luaL_checkstring(L, 2)) >= (int)sizeof path) {
    errno = ENAMETOOLONG;
    return luaL_fileresult(L, false, NULL);
  }
  luaL_Stream *stream = bind_new_object(L, sizeof *stream, 0, LUA_FILEHANDLE);
  int descriptor = mkstemp(path);
  if (descriptor < 0)
    return luaL_fileresult(L, false, NULL);
  (void)unlink(path);
  (void)fcntl(descriptor, F_SETFD, FD_CLOEXEC);
  stream->f = fdopen(descriptor, "w+b");
  if (!stream->f) {
    (void)close(descriptor);
    return luaL_fileresult(L, false, NULL);
  }
  stream->closef = close_stream;
  return 1;
}

static int is_terminal(lua_State *L) {
  lua_pushboolean(L, isatty(fileno(bind_check_open_file(L, 1))));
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
                                       {"status", status},
                                       {"read_link", read_link},
                                       {"read_some", read_some},
                                       {"write_cells", write_cells},
                                       {"read_cells", read_cells},
                                       {"temporary", temporary},
                                       {"is_terminal", is_terminal},
                                       {"unique_suffix", unique_suffix},
                                       {NULL, NULL}};
  luaL_newlib(L, functions);
}
