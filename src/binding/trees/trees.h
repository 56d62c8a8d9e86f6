/* What the files of pacile.core.trees share. */
#ifndef PACILE_BINDING_TREES_TREES_H
#define PACILE_BINDING_TREES_TREES_H

#include "binding/binding.h"
#include "core/trees/ensemble.h"

/* Every object here keeps its arrays in its first user value, and what they were made from in the others. */
enum { BIND_ARRAYS = 1, BIND_SOURCE };

/* Makes a zeroed buffer for what the arena has measured, kept by the object on top of the stack. */
pc_arena bind_open_arena(lua_State *L, pc_arena measured, const char *what);
/* The object on top of the stack keeps the value at index alive. */
void bind_keep(lua_State *L, int index, int user_value);
void *bind_check_object(lua_State *L, int index, const char *type);
pc_bytes bind_check_bytes(lua_State *L, int index);

const pc_binning *bind_check_binning(lua_State *L, int index);
const pc_block *bind_check_block(lua_State *L, int index);
const pc_ensemble *bind_check_ensemble(lua_State *L, int index);

/* Each registers its types, and adds its functions to the table on top of the stack. */
void bind_add_binning(lua_State *L);
void bind_add_ensemble(lua_State *L);
void bind_add_forest(lua_State *L);
void bind_add_grower(lua_State *L);
void bind_add_tree_parts(lua_State *L);

#endif
