/* Comparing cells, and using a column as keys. */
#include <math.h>
#include <string.h>

#include "binding/matrix.h"

static const pc_matrix *check_column(lua_State *L, int index, const char *what) {
  const pc_matrix *x = bind_check_dense(L, index, what);
  bind_check_shape(L, x, x->rows, 1, what);
  return x;
}

/* The key itself if it is a whole number from 1 to count, and otherwise 0. */
static size_t place_of_key(double key, size_t count) {
  /* It has no branch on which key it is, as keys often come in no order. */
  int64_t place = fabs(key) <= PC_MAX_SIDE ? (int64_t)key : 0;
  return (size_t)place * (((double)place == key) & ((uint64_t)place <= count));
}

static int range(lua_State *L) {
  double first = bind_check_finite(L, 1, "the first number");
  pc_matrix *out = bind_new_dense(L, bind_check_size(L, 2, 0, PC_MAX_SIDE, "the count"), 1);
  for (size_t i = 0; i < out->rows; i++)
    out->values[i] = first + (double)(int64_t)i;
  return 1;
}

static int between(lua_State *L) {
  const pc_matrix *x = check_column(L, 1, "the column");
  double low = luaL_checknumber(L, 2), high = luaL_checknumber(L, 3);
  lua_Integer count = 0;
  lua_newtable(L);
  for (size_t i = 0; i < x->rows; i++) {
    if (x->values[i] >= low && x->values[i] < high) {
      lua_pushinteger(L, (lua_Integer)i + 1);
      lua_rawseti(L, -2, ++count);
    }
  }
  return 1;
}

static int at_least(lua_State *L) {
  const pc_matrix *x = bind_check_dense(L, 1, "the matrix");
  const pc_matrix *limits = lua_type(L, 2) == LUA_TNUMBER ? NULL : bind_check_dense(L, 2, "the limits");
  double only = lua_tonumber(L, 2);
  if (limits)
    bind_check_shape(L, limits, x->rows, 1, "the limits");
  pc_matrix *out = bind_new_dense(L, x->rows, x->columns);
  for (size_t k = 0, cells = pc_stored(x); k < cells; k++)
    out->values[k] = x->values[k] >= (limits ? limits->values[k / x->columns] : only);
  return 1;
}

static int look_up(lua_State *L) {
  const pc_matrix *keys = check_column(L, 1, "the keys"), *values = check_column(L, 2, "the values");
  double other = luaL_checknumber(L, 3), *table = bind_scratch(L, values->rows + 1, sizeof *table);
  double *out = bind_new_dense(L, keys->rows, 1)->values;
  table[0] = other;
  memcpy(table + 1, values->values, values->rows * sizeof *table);
  for (size_t i = 0; i < keys->rows; i++)
    out[i] = table[place_of_key(keys->values[i], values->rows)];
  return 1;
}

static int partition(lua_State *L) {
  const pc_matrix *x = bind_check_dense(L, 1, "the matrix"), *keys = bind_check_dense(L, 2, "the keys");
  bind_check_shape(L, keys, x->rows, 1, "the keys");
  size_t count = bind_check_size(L, 3, 0, PC_MAX_SIDE, "the number of parts");
  size_t *places = bind_scratch(L, x->rows, sizeof *places);
  size_t *sizes = memset(bind_scratch(L, count + 1, sizeof *sizes), 0, (count + 1) * sizeof *sizes);
  double **ends = (double **)bind_scratch(L, count + 1, sizeof *ends);
  for (size_t i = 0; i < x->rows; i++)
    sizes[places[i] = place_of_key(keys->values[i], count)]++;
  lua_newtable(L);
  for (size_t place = 1; place <= count; place++) {
    ends[place] = bind_new_dense(L, sizes[place], x->columns)->values;
    lua_rawseti(L, -2, (lua_Integer)place);
  }
  for (size_t i = 0; i < x->rows; i++)
    for (size_t j = 0; places[i] > 0 && j < x->columns; j++)
      *ends[places[i]]++ = x->values[i * x->columns + j];
  return 1;
}

void bind_add_matrix_keys(lua_State *L) {
  static const luaL_Reg functions[] = {{"range", range},     {"between", between},     {"at_least", at_least},
                                       {"look_up", look_up}, {"partition", partition}, {NULL, NULL}};
  luaL_setfuncs(L, functions, 0);
}
