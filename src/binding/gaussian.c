/* Gaussians over matrices, as read-only userdata. */
#include "core/gaussian.h"

#include <math.h>
#include <string.h>

#include "binding/parts.h"

static const char TYPE[] = "pacile.gaussian";

/* User values. */
enum { MEAN = 1, COVARIANCE, FACTOR, USER_VALUES = FACTOR };

typedef struct {
  size_t rows, columns;
  pc_gaussian law;
} gaussian;

static const gaussian *check_gaussian(lua_State *L, int index) {
  return luaL_checkudata(L, index, TYPE);
}

static const double *check_point(lua_State *L, const gaussian *self, const char *what) {
  const pc_matrix *v = bind_check_dense(L, 2, what);
  bind_check_shape(L, v, self->rows, self->columns, what);
  bind_check_cells(L, 2, what);
  return v->values;
}

static int push_finite(lua_State *L, double value, const char *what) {
  bind_check_status(L, isfinite(value) ? PC_OK : PC_NOT_FINITE, what);
  lua_pushnumber(L, value);
  return 1;
}

static int return_finite(lua_State *L, const pc_matrix *out, const char *what) {
  bind_check_status(L, pc_all_finite(out->values, pc_stored(out)) ? PC_OK : PC_NOT_FINITE, what);
  return 1;
}

static int gaussian_kl(lua_State *L) {
  const gaussian *self = check_gaussian(L, 1), *other = check_gaussian(L, 2);
  if (self->rows != other->rows || self->columns != other->columns)
    bind_error(L, "gaussian:kl: the means must have one shape, not %zu x %zu and %zu x %zu", self->rows,
               self->columns, other->rows, other->columns);
  double *work = bind_scratch(L, self->law.size, sizeof *work);
  return push_finite(L, pc_gaussian_kl(&self->law, &other->law, work), "gaussian:kl");
}

static int gaussian_log_density(lua_State *L) {
  const gaussian *self = check_gaussian(L, 1);
  const double *v = check_point(L, self, "gaussian:log_density: v");
  double *work = bind_scratch(L, self->law.size, sizeof *work);
  return push_finite(L, pc_gaussian_log_density(&self->law, v, work), "gaussian:log_density");
}

static int gaussian_score(lua_State *L) {
  const gaussian *self = check_gaussian(L, 1);
  const double *v = check_point(L, self, "gaussian:score: v");
  pc_matrix *out = bind_new_dense(L, self->rows, self->columns);
  pc_gaussian_score(&self->law, v, out->values);
  return return_finite(L, out, "gaussian:score");
}

static int gaussian_sample(lua_State *L) {
  const gaussian *self = check_gaussian(L, 1);
  pc_rng *rng = bind_check_rng(L, 2);
  pc_matrix *out = bind_new_dense(L, self->rows, self->columns);
  pc_gaussian_sample(&self->law, rng, out->values);
  return return_finite(L, out, "gaussian:sample");
}

static int gaussian_index(lua_State *L) {
  const gaussian *self = check_gaussian(L, 1);
  const char *key = lua_type(L, 2) == LUA_TSTRING ? lua_tostring(L, 2) : "";
  lua_settop(L, 2);
  lua_pushvalue(L, 2);
  lua_rawget(L, lua_upvalueindex(1));
  if (strcmp(key, "mean") == 0)
    lua_getiuservalue(L, 1, MEAN);
  if (strcmp(key, "covariance") == 0)
    lua_getiuservalue(L, 1, COVARIANCE);
  if (strcmp(key, "std") == 0 && !self->law.factor)
    lua_pushnumber(L, self->law.std);
  return 1;
}

static int gaussian_newindex(lua_State *L) {
  bind_error(L, "a gaussian can't be changed in place; make another with pacile.gaussian");
}

static int gaussian_tostring(lua_State *L) {
  const gaussian *self = check_gaussian(L, 1);
  bool full = self->law.factor != NULL;
  lua_pushfstring(L, "gaussian over %I x %I matrices, %s%s", (lua_Integer)self->rows,
                  (lua_Integer)self->columns, full ? "full covariance" : "std ",
                  full ? "" : bind_number_text(L, self->law.std));
  return 1;
}

/* Keeps a read-only dense copy of the matrix at index as a user value of the object on top. */
static const pc_matrix *keep_matrix(lua_State *L, int index, int user_value, const char *what) {
  bind_check_dense(L, index, what);
  const pc_matrix *kept = bind_push_frozen(L, index);
  bind_check_cells(L, lua_gettop(L), what);
  lua_setiuservalue(L, -2, user_value);
  return kept;
}

static const double *keep_factor(lua_State *L, int index, size_t size) {
  const char *what = "gaussian: covariance";
  const pc_matrix *covariance = keep_matrix(L, index, COVARIANCE, what);
  bind_check_shape(L, covariance, size, size, what);
  double *factor = bind_scratch(L, size * size, sizeof *factor);
  lua_setiuservalue(L, -2, FACTOR);
  if (!pc_is_symmetric(covariance) || pc_gaussian_factor(covariance, factor) != PC_OK)
    bind_error(L, "%s must be symmetric and positive definite", what);
  return factor;
}

static double check_std(lua_State *L, int index) {
  double std = bind_check_finite(L, index, "gaussian: std");
  if (std <= 0)
    bind_error(L, "gaussian: std must be a number above 0, not %s", bind_number_text(L, std));
  return std;
}

static int gaussian_new(lua_State *L) {
  static const char *const SETTINGS[] = {"mean", "std", "covariance", NULL};
  enum { GIVEN_MEAN = 2, GIVEN_STD, GIVEN_COVARIANCE };
  lua_settop(L, 1);
  bind_check_keys(L, 1, "gaussian", SETTINGS);
  for (const char *const *name = SETTINGS; *name; name++) {
    lua_pushstring(L, *name);
    lua_rawget(L, 1);
  }
  if (lua_isnil(L, GIVEN_STD) == lua_isnil(L, GIVEN_COVARIANCE))
    bind_error(L, "gaussian needs either std or covariance");
  gaussian *self = bind_new_object(L, sizeof *self, USER_VALUES, TYPE);
  const pc_matrix *mean = keep_matrix(L, GIVEN_MEAN, MEAN, "gaussian: mean");
  pc_gaussian law = {.size = pc_stored(mean), .mean = mean->values};
  if (law.size == 0)
    bind_error(L, "gaussian: mean is empty");
  if (lua_isnil(L, GIVEN_STD))
    law.factor = keep_factor(L, GIVEN_COVARIANCE, law.size);
  else
    law.std = check_std(L, GIVEN_STD);
  *self = (gaussian){mean->rows, mean->columns, law};
  return 1;
}

static const luaL_Reg FUNCTIONS[] = {{"kl", gaussian_kl},
                                     {"log_density", gaussian_log_density},
                                     {"sample", gaussian_sample},
                                     {"score", gaussian_score},
                                     {"__index", gaussian_index},
                                     {"__newindex", gaussian_newindex},
                                     {"__tostring", gaussian_tostring},
                                     {NULL, NULL}};

void bind_open_gaussian(lua_State *L) {
  bind_register_type(L, TYPE, FUNCTIONS);
  lua_newtable(L);
  lua_pushcfunction(L, gaussian_new);
  lua_setfield(L, -2, "new");
}
