/* The part of a file that is being read. Its buffer is used again, where strings would leave the whole file
 * behind as garbage. */
#include <string.h>

#include "binding/read/read.h"
#include "core/text/unicode.h"

static const char WINDOW[] = "pacile.window";
enum { MOST_BYTES = 1 << 30 };

bind_window *bind_check_window(lua_State *L, int index) {
  bind_window *window = luaL_checkudata(L, index, WINDOW);
  luaL_argcheck(L, !window->in_use, index, "the window is in use");
  return window;
}

static void set_length(bind_window *window, size_t length) {
  window->length = length;
  window->text[length] = '\0';
}

/* Makes room for `count` further bytes in the window at index. The unread rest varies, so some is spare. */
static void reserve(lua_State *L, int index, bind_window *window, size_t count) {
  if (window->length + count < window->capacity)
    return;
  size_t capacity = window->length + count + 1 + (window->length > 0 ? count / 8 : 0);
  bind_check_memory(L, (double)capacity, "the text");
  window->in_use = true;
  char *text = lua_newuserdatauv(L, capacity, 0);
  window->in_use = false;
  if (window->length > 0)
    memcpy(text, window->text, window->length);
  lua_setiuservalue(L, index, 1);
  window->text = text;
  window->capacity = capacity;
  set_length(window, window->length);
}

bind_transfer bind_begin_transfer(lua_State *L, int index, size_t spare) {
  bind_window *output = bind_check_window(L, index + 1);
  size_t space = bind_check_size(L, index + 2, 1, MOST_BYTES, "the number of bytes") + spare;
  reserve(L, index + 1, output, space);
  bind_window *input = bind_check_window(L, index);
  luaL_argcheck(L, input != output, index, "two windows expected");
  return (bind_transfer){input, output, input->text, output->text + output->length, input->length, space};
}

void bind_end_transfer(const bind_transfer *move) {
  memmove(move->input->text, move->input->text + move->input->length - move->unread, move->unread);
  set_length(move->input, move->unread);
  set_length(move->output, (size_t)(move->to - move->output->text));
}

static int window_new(lua_State *L) {
  lua_settop(L, 0);
  bind_window *window = bind_new_object(L, sizeof *window, 1, WINDOW);
  reserve(L, 1, window, 0);
  return 1;
}

static int window_length(lua_State *L) {
  lua_pushinteger(L, (lua_Integer)bind_check_window(L, 1)->length);
  return 1;
}

/* The offset of the position in argument 2, which may follow the last byte. */
static size_t check_offset(lua_State *L, const bind_window *window) {
  return bind_check_size(L, 2, 1, window->length + 1, "the position") - 1;
}

static int window_from(lua_State *L) {
  const bind_window *window = bind_check_window(L, 1);
  size_t offset = check_offset(L, window);
  size_t most =
      lua_isnoneornil(L, 3) ? SIZE_MAX : bind_check_size(L, 3, 0, MOST_BYTES, "the number of bytes");
  lua_pushlstring(L, window->text + offset, pc_min_size(most, window->length - offset));
  return 1;
}

static int window_keep(lua_State *L) {
  bind_window *window = bind_check_window(L, 1);
  size_t offset = check_offset(L, window);
  size_t length = bind_check_size(L, 3, offset, window->length, "the last position") - offset;
  memmove(window->text, window->text + offset, length);
  set_length(window, length);
  return 0;
}

static int window_append(lua_State *L) {
  size_t count;
  const char *text = luaL_checklstring(L, 2, &count);
  bind_window *window = bind_check_window(L, 1);
  reserve(L, 1, window, count);
  memcpy(window->text + window->length, text, count);
  set_length(window, window->length + count);
  return 0;
}

static int window_read(lua_State *L) {
  bind_window *window = bind_check_window(L, 1);
  size_t most = bind_check_size(L, 3, 1, MOST_BYTES, "the number of bytes");
  reserve(L, 1, window, most);
  FILE *file = bind_check_open_file(L, 2);
  clearerr(file);
  size_t count = fread(window->text + window->length, 1, most, file);
  set_length(window, window->length + count);
  if (ferror(file))
    return luaL_fileresult(L, false, NULL);
  lua_pushinteger(L, (lua_Integer)count);
  return 1;
}

static int window_unify_line_ends(lua_State *L) {
  bind_window *window = bind_check_window(L, 1);
  char *start = window->text + check_offset(L, window), *end = window->text + window->length;
  bool after_return = lua_toboolean(L, 3);
  const char *first = start + (after_return && *start == '\n');
  bool changes = first > start || memchr(start, '\r', (size_t)(end - start));
  lua_pushboolean(L, start < end ? end[-1] == '\r' : after_return);
  if (changes)
    set_length(window,
               (size_t)(start - window->text) + pc_unify_line_ends(first, (size_t)(end - first), start));
  return 1;
}

static int window_find_fault(lua_State *L) {
  const bind_window *window = bind_check_window(L, 1);
  size_t fault = pc_find_fault(window->text, check_offset(L, window), window->length);
  if (fault == window->length)
    return 0;
  lua_pushinteger(L, (lua_Integer)fault + 1);
  return 1;
}

void bind_add_window(lua_State *L) {
  static const luaL_Reg METHODS[] = {
      {"length", window_length},         {"from", window_from}, {"keep", window_keep},
      {"append", window_append},         {"read", window_read}, {"unify_line_ends", window_unify_line_ends},
      {"find_fault", window_find_fault}, {NULL, NULL}};
  bind_register_type(L, WINDOW, METHODS);
  lua_pushcfunction(L, window_new);
  lua_setfield(L, -2, "window");
}
