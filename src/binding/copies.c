/* Sketches of rows, as the rows of a matrix, and an index that finds copies among them. */
#include "core/copies.h"

#include <math.h>
#include <string.h>

#include "binding/parts.h"

static const char INDEX[] = "pacile.sketch_index";

/* Sketches within this are equal but for rounding, so one band finds them. */
static const double ROUNDING = 1e-6;

enum { ROWS_PER_POLL = 512 };

static const pc_matrix *check_sketches(lua_State *L, int index) {
  const pc_matrix *sketches = bind_check_dense(L, index, "the sketches");
  size_t width = sketches->columns == PC_PROJECTED ? PC_PROJECTED : PC_PROJECTED + PC_SIGNATURE;
  bind_check_shape(L, sketches, sketches->rows, width, "the sketches");
  return sketches;
}

/* project(x, scaling, shuffled): the scaling has a row of scales, and a row with each column's feature. */
static int project(lua_State *L) {
  const pc_matrix *x = bind_check_matrix(L, 1, "x"), *scaling = bind_check_dense(L, 2, "the scaling");
  bind_check_shape(L, scaling, 2, scaling->columns, "the scaling");
  bool shuffled = lua_toboolean(L, 3);
  pc_project_rows(x, (pc_scaling){scaling->values, scaling->values + scaling->columns, scaling->columns},
                  shuffled, bind_new_zeros(L, x->rows, PC_PROJECTED));
  return 1;
}

/* sign(texts) */
static int sign(lua_State *L) {
  luaL_checktype(L, 1, LUA_TTABLE);
  pc_matrix *out = bind_new_dense(L, (size_t)lua_rawlen(L, 1), PC_SIGNATURE);
  for (size_t i = 0; i < out->rows; i++, lua_pop(L, 1)) {
    if (i % ROWS_PER_POLL == ROWS_PER_POLL - 1)
      bind_poll(L);
    if (lua_rawgeti(L, 1, (lua_Integer)i + 1) != LUA_TSTRING)
      bind_error(L, "row %zu has no text", i + 1);
    size_t length = 0;
    const unsigned char *text = (const unsigned char *)lua_tolstring(L, -1, &length);
    pc_sign_text(text, length, out->values + i * PC_SIGNATURE);
  }
  return 1;
}

/* neighbours(sketches, rows, radius): for each of those, the fields of a pc_neighbours, with plain distances.
 */
static int neighbours(lua_State *L) {
  const pc_matrix *sketches = check_sketches(L, 1);
  double radius = bind_check_finite(L, 3, "the radius");
  size_t count = 0, *rows = bind_check_indices(L, 2, sketches->rows, &count, "a row");
  pc_neighbours *found = bind_scratch(L, count, sizeof *found);
  double *out = bind_new_dense(L, count, 4)->values;
  pc_find_neighbours(sketches, rows, count, radius, found);
  for (size_t k = 0; k < count; k++) {
    double fields[] = {(double)found[k].nearest + 1, sqrt(found[k].beyond), sqrt(found[k].within),
                       (double)found[k].inside};
    memcpy(out + 4 * k, fields, sizeof fields);
  }
  return 1;
}

/* in_line(sketches, first, second, on, near) */
static int in_line(lua_State *L) {
  const pc_matrix *sketches = check_sketches(L, 1);
  size_t first = bind_check_size(L, 2, 1, sketches->rows, "the first row") - 1;
  size_t second = bind_check_size(L, 3, 1, sketches->rows, "the second row") - 1;
  size_t counts[2];
  pc_count_in_line(sketches, first, second, luaL_checknumber(L, 4), luaL_checknumber(L, 5), counts);
  lua_pushinteger(L, (lua_Integer)counts[0]);
  lua_pushinteger(L, (lua_Integer)counts[1]);
  return 2;
}

/* index(sketches, radius) */
static int new_index(lua_State *L) {
  pc_sketch_index made = {.sketches = *check_sketches(L, 1), .radius = bind_check_finite(L, 2, "the radius")};
  if (made.radius <= 0)
    bind_error(L, "the radius must be above 0");
  made.bands = made.radius > ROUNDING ? PC_BANDS : 1;
  made.slots = 2 * made.sketches.rows + 1;
  made.heads = bind_scratch(L, made.slots + made.sketches.rows, made.bands * sizeof *made.heads);
  made.next = made.heads + made.bands * made.slots;
  pc_index_sketches(&made);
  pc_sketch_index *self = bind_new_object(L, sizeof *self, 2, INDEX);
  lua_insert(L, -2);
  lua_setiuservalue(L, -2, 1);
  lua_pushvalue(L, 1);
  lua_setiuservalue(L, -2, 2);
  *self = made;
  return 1;
}

/* The sketches to look for are the second argument. */
static const pc_sketch_index *check_search(lua_State *L, const pc_matrix **sketches) {
  const pc_sketch_index *self = luaL_checkudata(L, 1, INDEX);
  *sketches = check_sketches(L, 2);
  bind_check_shape(L, *sketches, (*sketches)->rows, self->sketches.columns, "the sketches");
  return self;
}

/* index:first_within(sketches, most_tried): a list. */
static int first_within(lua_State *L) {
  const pc_matrix *sketches = NULL;
  const pc_sketch_index *self = check_search(L, &sketches);
  size_t most_tried = lua_isnoneornil(L, 3) ? SIZE_MAX : bind_check_size(L, 3, 1, PC_MAX_SIDE, "the tries");
  lua_createtable(L, (int)sketches->rows, 0);
  for (size_t i = 0; i < sketches->rows; i++) {
    if (i % ROWS_PER_POLL == ROWS_PER_POLL - 1)
      bind_poll(L);
    lua_pushinteger(L, (lua_Integer)pc_first_within(self, pc_row_at(sketches, i).values, most_tried));
    lua_rawseti(L, -2, (lua_Integer)i + 1);
  }
  return 1;
}

/* index:pairs_within(sketches): a list of those, a list of the indexed ones, and the number of tries. */
static int pairs_within(lua_State *L) {
  const pc_matrix *sketches = NULL;
  const pc_sketch_index *self = check_search(L, &sketches);
  size_t found[PC_MOST_FOUND], tried = 0;
  lua_Integer pairs = 0;
  lua_newtable(L);
  lua_newtable(L);
  for (size_t i = 0; i < sketches->rows; i++) {
    if (i % ROWS_PER_POLL == ROWS_PER_POLL - 1)
      bind_poll(L);
    for (size_t left = pc_all_within(self, pc_row_at(sketches, i).values, found, &tried); left > 0; left--) {
      lua_pushinteger(L, (lua_Integer)i + 1);
      lua_rawseti(L, -3, ++pairs);
      lua_pushinteger(L, (lua_Integer)found[left - 1]);
      lua_rawseti(L, -2, pairs);
    }
  }
  lua_pushinteger(L, (lua_Integer)tried);
  return 3;
}

void bind_open_copies(lua_State *L) {
  static const luaL_Reg methods[] = {
      {"first_within", first_within}, {"pairs_within", pairs_within}, {NULL, NULL}};
  static const luaL_Reg functions[] = {{"project", project}, {"sign", sign},       {"neighbours", neighbours},
                                       {"in_line", in_line}, {"index", new_index}, {NULL, NULL}};
  bind_register_type(L, INDEX, methods);
  luaL_newlib(L, functions);
}
