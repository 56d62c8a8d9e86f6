/* What the files of pacile.core.program share. */
#ifndef PACILE_BINDING_PROGRAM_PROGRAM_H
#define PACILE_BINDING_PROGRAM_PROGRAM_H

#include "binding/binding.h"
#include "binding/text/vocabulary.h"
#include "core/program/program.h"

/*
 * A program, with registers for one row. Nothing is allocated between writing a row to them and reading its
 * scores, so no finalizer meets them in use.
 */
typedef struct {
  pc_program code;
  pc_register *registers;
} bind_program;

const bind_program *bind_check_program(lua_State *L, int index);

/* The table at `kept` keeps the value on top of the stack alive. It is popped. */
void bind_keep_top(lua_State *L, int kept);
/* Pushes a field of the table at index, read raw, and returns its type. */
int bind_push_field(lua_State *L, int index, const char *name);

/* Reads the table on top of the stack as operation `at`, and raises unless it fits those before it. */
void bind_read_operation(lua_State *L, pc_operation *operations, size_t at, int kept);

/* A column of the user's table: a number, or a category with an indicator for each of its values. */
typedef struct {
  size_t values; /* 0 for a number */
  bool marks_missing;
} bind_source;

/* A name or a category's value, by its address. A host's equal string is usually the same object. */
typedef struct {
  const void *string;
  uint32_t source, place; /* from 1; a name's place is 0 */
} bind_known_string;

typedef struct {
  size_t count;
  bind_known_string *known; /* a cache of the names, which answers in a third of their time */
  bind_source *sources;
  double *cells; /* each source's number, or the place of its value; NaN if it is missing */
  bool reads_decimals;
  bind_vocabulary *vocabulary; /* if the row is a text, whose terms are the program's input */
} bind_row_reader;

/* Reads what named_rows.for_core returns, from the table on top of the stack, for this input. */
bind_row_reader bind_check_row_reader(lua_State *L, const pc_operation *input, int names, int kept);
/*
 * Writes a list of all the cells, a table by name, a matrix of one row or a text. `names` is the index of the
 * reader's names. False for any other row, which is left to Lua. It allocates nothing, and may leave values
 * on the stack.
 */
bool bind_read_row(lua_State *L, int row, int names, const bind_row_reader *reader, pc_register *out);

/* program:method(settings) */
int bind_new_method(lua_State *L);

#endif
