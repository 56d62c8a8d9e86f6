/* The generator userdata. */
#include "binding/parts.h"

static const char RNG[] = "pacile.rng";

pc_rng *bind_check_rng(lua_State *L, int index) {
  pc_rng *rng = luaL_testudata(L, index, RNG);
  if (!rng)
    bind_error(L, "expected a generator from pacile.rng, not %s", luaL_typename(L, index));
  return rng;
}

static int new_rng(lua_State *L) {
  lua_Integer seed = lua_isnoneornil(L, 1) ? 1 : bind_check_integer(L, 1, "the seed");
  pc_rng_seed(bind_new_object(L, sizeof(pc_rng), 0, RNG), (uint64_t)seed);
  return 1;
}

static int is_rng(lua_State *L) {
  lua_pushboolean(L, luaL_testudata(L, 1, RNG) != NULL);
  return 1;
}

static int push_draws(lua_State *L, void (*draw)(pc_rng *, double *, size_t)) {
  pc_rng *rng = bind_check_rng(L, 1);
  if (lua_gettop(L) == 1) {
    double value = 0;
    draw(rng, &value, 1);
    lua_pushnumber(L, value);
    return 1;
  }
  size_t rows = bind_check_size(L, 2, 0, PC_MAX_SIDE, "the number of rows");
  pc_matrix *out = bind_new_dense(L, rows, bind_check_size(L, 3, 0, PC_MAX_SIDE, "the number of columns"));
  draw(rng, out->values, pc_stored(out));
  return 1;
}

static void draw_uniforms(pc_rng *rng, double *out, size_t count) {
  for (size_t k = 0; k < count; k++)
    out[k] = pc_rng_uniform(rng);
}

static int uniform(lua_State *L) {
  return push_draws(L, draw_uniforms);
}

static int normal(lua_State *L) {
  return push_draws(L, pc_rng_normals);
}

static int integer(lua_State *L) {
  pc_rng *rng = bind_check_rng(L, 1);
  lua_Integer low = bind_check_integer(L, 2, "low"), high = bind_check_integer(L, 3, "high");
  uint64_t count = (uint64_t)high - (uint64_t)low + 1;
  if (low > high || count == 0)
    bind_error(L, "low must be at most high, and the two must not span every integer");
  uint64_t drawn = (uint64_t)low + pc_rng_below(rng, count);
  lua_pushinteger(L, (lua_Integer)drawn);
  return 1;
}

/* Fisher and Yates's shuffle, growing the list as it goes. */
static int permutation(lua_State *L) {
  const double entry_bytes = 16;
  pc_rng *rng = bind_check_rng(L, 1);
  size_t count = bind_check_size(L, 2, 0, PC_MAX_SIDE, "the count");
  bind_check_memory(L, (double)count * entry_bytes, "the permutation");
  lua_createtable(L, (int)count, 0);
  for (lua_Integer next = 1; next <= (lua_Integer)count; next++) {
    lua_Integer place = (lua_Integer)pc_rng_below(rng, (uint64_t)next) + 1;
    lua_rawgeti(L, -1, place);
    lua_rawseti(L, -2, next);
    lua_pushinteger(L, next);
    lua_rawseti(L, -2, place);
  }
  return 1;
}

void bind_open_rng(lua_State *L) {
  static const luaL_Reg methods[] = {{"uniform", uniform},
                                     {"normal", normal},
                                     {"integer", integer},
                                     {"permutation", permutation},
                                     {NULL, NULL}};
  static const luaL_Reg functions[] = {{"new", new_rng}, {"is_rng", is_rng}, {NULL, NULL}};
  bind_register_type(L, RNG, methods);
  luaL_newlib(L, functions);
}
