/* A loss's work on whole matrices. Each function is a closure whose one upvalue is a userdata: a pc_loss. */
#ifndef PACILE_BINDING_LOSS_BATCH_H
#define PACILE_BINDING_LOSS_BATCH_H

#include "binding/binding.h"
#include "core/loss/loss.h"

extern const luaL_Reg bind_loss_functions[];

#endif
