#include "binding/loss/batch.h"
#include "binding/parts.h"
#include "core/loss/absolute.h"

typedef struct {
  pc_loss loss;
  double table[];
} stored_loss;

/* functions(kind, size [, table]): a table of closures over one loss, which has its own copy of the table. */
static int functions(lua_State *L) {
  const pc_loss_kind *kind = pc_loss_find(luaL_checkstring(L, 1));
  if (!kind)
    bind_error(L, "there is no such kind of loss");
  size_t size = bind_check_size(L, 2, 1, PC_MAX_SIDE, "the size of a loss");
  const pc_matrix *given = lua_isnoneornil(L, 3) ? NULL : bind_check_dense(L, 3, "the table of a loss");
  size_t rows = given ? given->rows : 0, columns = given ? given->columns : 0;
  lua_newtable(L);
  stored_loss *stored = lua_newuserdatauv(L, sizeof *stored + rows * columns * sizeof(double), 0);
  stored->loss = (pc_loss){.kind = kind, .size = size, .table = pc_dense(rows, columns, stored->table)};
  if (given)
    pc_copy(given, &stored->loss.table);
  if (!kind->plan(&stored->loss) || stored->loss.dimension > PC_MAX_SIDE)
    bind_error(L, "the size or the table does not suit a loss of the kind %s", kind->name);
  luaL_setfuncs(L, bind_loss_functions, 1);
  return 1;
}

static const double *check_row(lua_State *L, size_t *columns) {
  const pc_matrix *x = bind_check_matrix(L, 1, "the outputs");
  *columns = x->columns;
  size_t i = bind_check_size(L, 2, 1, x->rows, "the row") - 1;
  return pc_dense_row(x, i, pc_is_sparse(x) ? bind_scratch(L, x->columns, sizeof(double)) : NULL);
}

void bind_push_plain(lua_State *L, double value) {
  lua_Integer whole = 0;
  if (lua_numbertointeger(value, &whole) && (double)whole == value)
    lua_pushinteger(L, whole);
  else
    lua_pushnumber(L, value);
}

/* row(x, i): a list in which whole numbers are integers. */
static int row(lua_State *L) {
  size_t columns = 0;
  const double *values = check_row(L, &columns);
  lua_createtable(L, (int)columns, 0);
  for (size_t j = 0; j < columns; j++) {
    bind_push_plain(L, values[j]);
    lua_rawseti(L, -2, (lua_Integer)j + 1);
  }
  return 1;
}

/* cell(x, i): the same for a matrix of one column, without the list. */
static int cell(lua_State *L) {
  size_t columns = 0;
  const double *values = check_row(L, &columns);
  if (columns != 1)
    bind_error(L, "the outputs must have one column, not %zu", columns);
  bind_push_plain(L, *values);
  return 1;
}

/* is_decoder(value): whether it is the `decode` of one of these losses. */
static int is_decoder(lua_State *L) {
  lua_pushboolean(L, bind_test_decoder(L, 1) != NULL);
  return 1;
}

/* capped_median(values, weights, cap), each of one column. */
static int capped_median(lua_State *L) {
  const pc_matrix *y = bind_check_dense(L, 1, "y"), *weights = bind_check_dense(L, 2, "the weights");
  double cap = bind_check_finite(L, 3, "the cap");
  bind_check_shape(L, y, y->rows, 1, "y");
  bind_check_shape(L, weights, y->rows, 1, "the weights");
  uint32_t *order = bind_scratch(L, y->rows, sizeof *order);
  lua_pushnumber(L, y->rows ? pc_capped_median(y->values, weights->values, y->rows, cap, order) : 0);
  return 1;
}

void bind_open_loss(lua_State *L) {
  static const luaL_Reg part[] = {
      {"functions", functions},         {"row", row}, {"cell", cell}, {"is_decoder", is_decoder},
      {"capped_median", capped_median}, {NULL, NULL}};
  luaL_newlib(L, part);
}
