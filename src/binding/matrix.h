/* What the files of the matrix type share. */
#ifndef PACILE_BINDING_MATRIX_H
#define PACILE_BINDING_MATRIX_H

#include "binding/binding.h"

#define BIND_MATRIX "pacile.matrix"

/* Pushes a copy of x, dense or sparse. */
pc_matrix *bind_push_copy(lua_State *L, const pc_matrix *x, bool sparse);
pc_matrix *bind_push_transpose(lua_State *L, const pc_matrix *x);
/* Pushes a matrix whose cells lie in the scratch at index `owner`, and belong to no other matrix. */
void bind_push_view(lua_State *L, int owner, pc_matrix view);
/* Pushes the matrix for a table of rows. */
pc_matrix *bind_push_from_table(lua_State *L, int index, const char *what);

bool bind_indices_rise(const size_t *indices, size_t count);
/* Pushes these columns of a sparse x, which must rise. Its time does not grow with the width of x. */
void bind_push_rising_columns(lua_State *L, const pc_matrix *x, const size_t *columns, size_t count);

/* Each registers its methods, and adds its functions to the table on top of the stack. */
void bind_add_matrix_arithmetic(lua_State *L);
void bind_add_matrix_columns(lua_State *L);
void bind_add_matrix_conversions(lua_State *L);
void bind_add_matrix_keys(lua_State *L);
void bind_add_matrix_reductions(lua_State *L);
void bind_add_matrix_selection(lua_State *L);

#endif
