/* What the files of pacile.core.solvers share. */
#ifndef PACILE_BINDING_SOLVERS_SOLVERS_H
#define PACILE_BINDING_SOLVERS_SOLVERS_H

#include "binding/binding.h"

/* Each adds its functions to the table on top of the stack. */
void bind_add_packed_weights(lua_State *L);
void bind_add_paired_weights(lua_State *L);

#endif
