/* Memory and types. Everything is userdata, from the state's allocator and visible to its collector. */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "binding/binding.h"
#include "core/number_format.h"

/* Sanitized builds lower it to that of a double: padding would hide small overruns. */
#ifndef BIND_ALIGNMENT
#define BIND_ALIGNMENT 64
#endif

enum { PADDING = BIND_ALIGNMENT - _Alignof(double), HUGE_PAGE = 2 << 20 };

static const char OUT_OF_MEMORY[] = "pacile.out_of_memory";

/* The kernel grants more than it has and kills the host later, so hopeless requests stop here. */
void bind_check_memory(lua_State *L, double bytes, const char *what) {
  const double always_tried = 1 << 26, usable_share = 0.75, gigabyte = 1e9;
  if (bytes <= always_tried)
    return;
  double installed = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
  if (bytes < (double)PTRDIFF_MAX && (installed <= 0 || bytes <= usable_share * installed))
    return;
  char wanted[PC_NUMBER_TEXT_SIZE], present[PC_NUMBER_TEXT_SIZE];
  pc_format_number(bytes / gigabyte, 'g', 4, wanted);
  pc_format_number(installed / gigabyte, 'g', 3, present);
  lua_pushboolean(L, true);
  lua_setfield(L, LUA_REGISTRYINDEX, OUT_OF_MEMORY);
  bind_error(L, "%s would take %s GB of memory, and this machine has %s GB", what, wanted, present);
}

int bind_was_out_of_memory(lua_State *L) {
  lua_pushboolean(L, lua_getfield(L, LUA_REGISTRYINDEX, OUT_OF_MEMORY) != LUA_TNIL);
  lua_pushnil(L);
  lua_setfield(L, LUA_REGISTRYINDEX, OUT_OF_MEMORY);
  return 1;
}

void bind_check_stack(lua_State *L, int slots) {
  if (!lua_checkstack(L, slots))
    bind_error(L, "not enough memory");
}

static char *round_up(char *address, size_t multiple) {
  return address + (multiple - (uintptr_t)address % multiple) % multiple;
}

/* Faulting a large block in small pages can take longer than the arithmetic on it. */
static void prefer_huge_pages(char *block, size_t bytes) {
#ifdef MADV_HUGEPAGE
  if (bytes >= (size_t)2 * HUGE_PAGE) {
    char *start = round_up(block, HUGE_PAGE);
    (void)madvise(start, (bytes - (size_t)(start - block)) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
  }
#else
  (void)block;
  (void)bytes;
#endif
}

void *bind_new_block(lua_State *L, size_t header_size, size_t bytes) {
  bind_check_stack(L, LUA_MINSTACK / 2);
  char *block = lua_newuserdatauv(L, header_size + PADDING + bytes, 0);
  prefer_huge_pages(block, bytes);
  return round_up(block + header_size, BIND_ALIGNMENT);
}

void *bind_scratch(lua_State *L, size_t count, size_t item_size) {
  bind_check_memory(L, (double)count * (double)item_size, "the working space");
  return bind_new_block(L, 0, count * item_size);
}

void *bind_new_object(lua_State *L, size_t size, int user_values, const char *type) {
  void *object = lua_newuserdatauv(L, size, user_values);
  memset(object, 0, size);
  luaL_setmetatable(L, type);
  return object;
}

/* Scripts get a copy of the metatable. In the real one they could put a __gc, which would hand them the
 * half-built objects that an error leaves behind. */
static void hide_metatable(lua_State *L) {
  lua_newtable(L);
  for (lua_pushnil(L); lua_next(L, -3);) {
    lua_pushvalue(L, -2);
    lua_insert(L, -2);
    lua_rawset(L, -4);
  }
  lua_pushnil(L);
  lua_setfield(L, -2, "__metatable");
  lua_setfield(L, -2, "__metatable");
}

void bind_register_type(lua_State *L, const char *type, const luaL_Reg *functions) {
  luaL_newmetatable(L, type);
  lua_pushliteral(L, "__index");
  if (lua_rawget(L, -2) != LUA_TTABLE) {
    lua_pop(L, 1);
    lua_newtable(L);
    lua_pushvalue(L, -1);
    lua_setfield(L, -3, "__index");
  }
  for (; functions->name; functions++) {
    /* An __index function finds the methods in its upvalue. */
    bool is_index = strcmp(functions->name, "__index") == 0;
    if (is_index)
      lua_pushvalue(L, -1);
    lua_pushcclosure(L, functions->func, is_index);
    lua_setfield(L, strncmp(functions->name, "__", 2) == 0 ? -3 : -2, functions->name);
  }
  lua_pop(L, 1);
  hide_metatable(L);
  lua_pop(L, 1);
}
