/* A loss's work on whole matrices. Each function is a closure whose one upvalue is a userdata: a pc_loss. */
#ifndef PACILE_BINDING_LOSS_BATCH_H
#define PACILE_BINDING_LOSS_BATCH_H

#include "binding/binding.h"
#include "core/loss/loss.h"

extern const luaL_Reg bind_loss_functions[];

/* The loss whose `decode` is at index, or NULL. */
const pc_loss *bind_test_decoder(lua_State *L, int index);
/* Pushes a cell of an output: as an integer, if it is whole. */
void bind_push_plain(lua_State *L, double value);

#endif
