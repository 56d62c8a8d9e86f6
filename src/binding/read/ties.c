/* What a sample of a file's rows shows of its columns. */
#include "core/read/ties.h"

#include "binding/matrix.h"
#include "binding/read/read.h"

/* ties(x, columns [, answers]): for each of those, the fields of a pc_ties. */
static int ties(lua_State *L) {
  static const char *const FIELDS[] = {"filled",   "distinct",     "once",    "twice",
                                       "adjacent", "disagreement", "squares", "fractions"};
  lua_settop(L, 3);
  const pc_matrix *x = bind_check_dense(L, 1, "x");
  const double *answers = bind_optional_cells(L, 3, x->rows, 1, "the answers");
  size_t count, *columns = bind_check_indices(L, 2, x->columns, &count, "the columns");
  pc_tie_slot *slots = bind_scratch(L, x->rows, 2 * sizeof *slots);
  lua_newtable(L);
  for (size_t k = 0; k < count; k++) {
    pc_ties found;
    pc_count_ties(x, columns[k], answers, slots, &found);
    const double values[] = {(double)found.filled, (double)found.distinct, (double)found.once,
                             (double)found.twice,  (double)found.adjacent, found.disagreement,
                             found.squares,        (double)found.fractions};
    lua_newtable(L);
    for (size_t field = 0; field < sizeof values / sizeof *values; field++) {
      lua_pushnumber(L, values[field]);
      lua_setfield(L, -2, FIELDS[field]);
    }
    lua_rawseti(L, -2, (lua_Integer)columns[k] + 1);
  }
  return 1;
}

/* nearest(x, row, values) */
static int nearest(lua_State *L) {
  const pc_matrix *x = bind_check_dense(L, 1, "x"), *values = bind_check_dense(L, 3, "the values");
  bind_check_shape(L, values, x->rows, 1, "the values");
  size_t row = bind_check_size(L, 2, 1, x->rows, "the row") - 1;
  lua_pushinteger(L, (lua_Integer)pc_nearest_other(x, row, values->values) + 1);
  return 1;
}

void bind_add_ties(lua_State *L) {
  static const luaL_Reg FUNCTIONS[] = {{"ties", ties}, {"nearest", nearest}, {NULL, NULL}};
  luaL_setfuncs(L, FUNCTIONS, 0);
}
