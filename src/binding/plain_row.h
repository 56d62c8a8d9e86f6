/* One row of plain Lua values, read with no allocation, for hosts that predict each request. */
#ifndef PACILE_BINDING_PLAIN_ROW_H
#define PACILE_BINDING_PLAIN_ROW_H

#include "binding/binding.h"

/*
 * Reads the value at `row`: a full list of numbers, numbers and categories by name, or a dense matrix of one
 * row. `names` is the index of what named_rows.for_core returns. False for any other row, which is left to
 * Lua. It may leave values on the stack.
 */
bool bind_read_plain_row(lua_State *L, int row, int names, double *cells, size_t width);

#endif
