/*
 * For hosts: matrices in and out of pacile without Lua tables. Cells are doubles, row after row.
 *
 * Nothing here needs a link against the module: the functions reach it through the state, once
 * `require "pacile"` has run there. Like those of lauxlib.h they raise Lua errors, so call them in protected
 * mode.
 */
#ifndef PACILE_H
#define PACILE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#include <lauxlib.h>
#include <lua.h>

/* Private. A change to this table gets a new key, and the module goes on serving the old one. */
#define PACILE_INTERFACE_KEY "pacile.interface.1"
typedef struct {
  double *(*new_matrix)(lua_State *, size_t, size_t);
  void (*push_sparse)(lua_State *, size_t, size_t, const size_t *, const uint32_t *, const double *);
  int (*is_matrix)(lua_State *, int);
  const double *(*read_matrix)(lua_State *, int, size_t *, size_t *);
  double *(*edit_matrix)(lua_State *, int, size_t *, size_t *);
  double (*missing)(void);
} pacile_interface;

static inline const pacile_interface *pacile_interface_of(lua_State *L) {
  luaL_checkstack(L, LUA_MINSTACK, NULL);
  if (lua_getfield(L, LUA_REGISTRYINDEX, PACILE_INTERFACE_KEY) != LUA_TLIGHTUSERDATA)
    luaL_error(L, "pacile is not loaded in this state: require it first");
  const pacile_interface *functions = (const pacile_interface *)lua_touserdata(L, -1);
  lua_pop(L, 1);
  return functions;
}

/* Pushes a dense matrix of zeros and returns its cells. Fill them before Lua code sees the matrix. */
static inline double *pacile_new_matrix(lua_State *L, size_t rows, size_t columns) {
  return pacile_interface_of(L)->new_matrix(L, rows, columns);
}

/* Pushes a sparse matrix, copied from compressed rows. Row i has the cells from row_start[i] to just before
 * row_start[i + 1]. Columns count from 0 and rise within a row. */
static inline void pacile_push_sparse(lua_State *L, size_t rows, size_t columns, const size_t *row_start,
                                      const uint32_t *column, const double *values) {
  pacile_interface_of(L)->push_sparse(L, rows, columns, row_start, column, values);
}

/* Whether the value at index is a matrix, dense or sparse. */
static inline int pacile_is_matrix(lua_State *L, int index) {
  return pacile_interface_of(L)->is_matrix(L, index);
}

/* The cells of the matrix at index, valid while it stays there. A sparse matrix or a table of rows is first
 * replaced on the stack by a dense copy. rows and columns may be NULL. */
static inline const double *pacile_read_matrix(lua_State *L, int index, size_t *rows, size_t *columns) {
  return pacile_interface_of(L)->read_matrix(L, index, rows, columns);
}

/* The same for writing, to use one dense matrix again and again. Raises if it is sparse or read-only. Ask
 * anew after any Lua code has run: pacile remembers that it has checked a matrix until this is called. */
static inline double *pacile_edit_matrix(lua_State *L, int index, size_t *rows, size_t *columns) {
  return pacile_interface_of(L)->edit_matrix(L, index, rows, columns);
}

/* The value of a missing cell, pacile.data.missing. Any other NaN is refused. */
static inline double pacile_missing(lua_State *L) {
  return pacile_interface_of(L)->missing();
}

/* Only in libpacile.a: puts the C module and the Lua sources into package.preload. It is a lua_CFunction. */
int pacile_preload(lua_State *L);

#ifdef __cplusplus
}
#endif

#endif
