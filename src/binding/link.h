#ifndef PACILE_BINDING_LINK_H
#define PACILE_BINDING_LINK_H

#include "binding/binding.h"
#include "core/link.h"

pc_link bind_check_link(lua_State *L, int index);

#endif
