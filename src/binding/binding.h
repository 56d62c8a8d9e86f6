/*
 * What every binding file shares: errors, memory and argument checks.
 *
 * All memory is userdata, so a raised error leaks nothing. Tables are read raw, so no script runs in the
 * middle of a call, except a finalizer at an allocation or a hook in bind_poll. Those can change the cells
 * of a matrix but never its shape or its sparse pattern: an index made from a cell is checked where it is
 * used.
 */
#ifndef PACILE_BINDING_BINDING_H
#define PACILE_BINDING_BINDING_H

#include "binding/lua_versions.h"
#include "core/matrix.h"
#include "core/rng.h"
#include "core/status.h"

/* Errors (errors.c) */

/* Raises at the nearest line outside the library. The format is printf's; pass numbers by bind_number_text.
 */
_Noreturn void bind_error(lua_State *L, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Pushes a number as text that is the same in every locale. */
const char *bind_number_text(lua_State *L, double value);
/* Raises unless status is PC_OK. `what` names the computation. */
void bind_check_status(lua_State *L, pc_status status, const char *what);
/* Raises unless the value is a table whose keys are all among the NULL-ended names; suggests the nearest. */
void bind_check_keys(lua_State *L, int index, const char *what, const char *const *names);
/* Lets Ctrl-C and hooks in. Call it between the blocks of a long loop. */
void bind_poll(lua_State *L);

/* Memory (memory.c) */

/* Raises, stating the size, if `what` would take more bytes than this machine can hold. */
void bind_check_memory(lua_State *L, double bytes, const char *what);
/* For Lua: whether it has raised since the last call of this. */
int bind_was_out_of_memory(lua_State *L);

/* Unlike luaL_checkstack, it names the likely cause if the stack can't grow. */
void bind_check_stack(lua_State *L, int slots);
/* Pushes a userdata, and returns uninitialised room in it for count items, aligned for vector code. */
void *bind_scratch(lua_State *L, size_t count, size_t item_size);
/* The same after a header, which is the userdata's address. The caller has checked the size. */
void *bind_new_block(lua_State *L, size_t header_size, size_t bytes);
/* Pushes a zeroed userdata of a registered type. Its user values keep its buffers and matrices alive. */
void *bind_new_object(lua_State *L, size_t size, int user_values, const char *type);
/* Registers a type. Names that start with "__" are metamethods. The rest are methods, which an "__index"
 * function finds in its first upvalue. */
void bind_register_type(lua_State *L, const char *type, const luaL_Reg *functions);

/* Arguments (arguments.c). `what` names the argument in errors. */

/* A number, not a string that looks like one, and finite. */
double bind_check_finite(lua_State *L, int index, const char *what);
lua_Integer bind_check_integer(lua_State *L, int index, const char *what);
/* A whole number from low to high. */
size_t bind_check_size(lua_State *L, int index, size_t low, size_t high, const char *what);
/* Reads a list of whole numbers from 1 to limit, and pushes it as scratch, counted from 0. */
size_t *bind_check_indices(lua_State *L, int index, size_t limit, size_t *count, const char *what);

/* Matrices (matrix.c) */

/* Pushes a dense matrix, uninitialised or of zeros. */
pc_matrix *bind_new_dense(lua_State *L, size_t rows, size_t columns);
pc_matrix *bind_new_zeros(lua_State *L, size_t rows, size_t columns);
/* Pushes a sparse matrix with room for `stored` cells and every row empty. */
pc_matrix *bind_new_sparse(lua_State *L, size_t rows, size_t columns, size_t stored);
/* The matrix at index, or NULL. */
const pc_matrix *bind_test_matrix(lua_State *L, int index);
/* A dense or sparse matrix. A nested table is converted, and the matrix takes its place on the stack. */
const pc_matrix *bind_check_matrix(lua_State *L, int index, const char *what);
/* The same, but a sparse matrix is converted too. */
const pc_matrix *bind_check_dense(lua_State *L, int index, const char *what);
/* A dense matrix that may be changed in place. */
pc_matrix *bind_check_writable(lua_State *L, int index, const char *what);
void bind_check_shape(lua_State *L, const pc_matrix *x, size_t rows, size_t columns, const char *what);
/* The cells of a matrix of that shape, or NULL for nil. */
const double *bind_optional_cells(lua_State *L, int index, size_t rows, size_t columns, const char *what);
/* Raises at the first cell of the matrix at index that is not finite, naming its row and column. */
void bind_check_cells(lua_State *L, int index, const char *what);
/* Pushes the matrix at index if it is read-only, or else a read-only copy. */
const pc_matrix *bind_push_frozen(lua_State *L, int index);
/* Makes the matrix at index itself read-only. */
void bind_freeze(lua_State *L, int index);

/* Files (file.c) */

/* A finalizer can close it at the next allocation. */
FILE *bind_check_open_file(lua_State *L, int index);

/* Generators (rng.c) */

pc_rng *bind_check_rng(lua_State *L, int index);

#endif
