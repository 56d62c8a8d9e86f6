/* The objectives of the paper's learners, as userdata. An evaluation into a given matrix allocates nothing.
 */
#include "core/objective/objective.h"

#include <math.h>
#include <string.h>

#include "binding/parts.h"

static const char TYPE[] = "pacile.objective";

static const pc_objective_method *const METHODS[] = {&PC_RELAXED, &PC_EXACT, &PC_SCORE_FUNCTION,
                                                     &PC_CONTROL_VARIATE, NULL};

/* User values. The targets are copied into the buffer. */
enum { KEPT_X = 1, KEPT_RNG, KEPT_BUFFER, USER_VALUES = KEPT_BUFFER };

static pc_objective *check_objective(lua_State *L) {
  return luaL_checkudata(L, 1, TYPE);
}

/* Evaluates at argument 2, and leaves the gradient in the objective. */
static double run(lua_State *L, pc_objective *self) {
  const char *what = "objective: w";
  const pc_matrix *w = bind_check_dense(L, 2, what);
  bind_check_shape(L, w, self->gradient.rows, self->gradient.columns, what);
  bind_check_cells(L, 2, what);
  pc_objective_start(self, w->values);
  for (size_t block = 0; block < pc_design_blocks(&self->design); block++) {
    self->method->add_block(self, block);
    bind_poll(L);
  }
  double value = pc_objective_finish(self);
  bool finite = isfinite(value) && pc_all_finite(self->gradient.values, pc_stored(&self->gradient));
  bind_check_status(L, finite ? PC_OK : PC_NOT_FINITE, "the objective");
  return value;
}

static pc_matrix *check_into(lua_State *L, const pc_objective *self) {
  pc_matrix *into = bind_check_writable(L, 3, "objective: into");
  bind_check_shape(L, into, self->gradient.rows, self->gradient.columns, "objective: into");
  return into;
}

static int objective_evaluate(lua_State *L) {
  pc_objective *self = check_objective(L);
  lua_settop(L, 3);
  if (lua_isnil(L, 3)) {
    bind_new_dense(L, self->gradient.rows, self->gradient.columns);
    lua_replace(L, 3);
  }
  check_into(L, self);
  lua_pushnumber(L, run(L, self));
  /* Checked again because a hook may have run since. */
  pc_copy(&self->gradient, check_into(L, self));
  lua_pushvalue(L, 3);
  return 2;
}

static void check_sampled(lua_State *L, const pc_objective *self, bool sampled, const char *what) {
  if ((self->method->draw != NULL) != sampled)
    bind_error(L, "the %s objective has no %s", self->method->name, what);
}

static int objective_sample_losses(lua_State *L) {
  pc_objective *self = check_objective(L);
  check_sampled(L, self, true, "sample_losses");
  lua_settop(L, 2);
  pc_matrix *out = bind_new_dense(L, self->samples, 2);
  run(L, self);
  for (size_t k = 0; k < self->samples; k++) {
    out->values[2 * k] = self->norm_sums[k] / (double)self->design.x.rows;
    out->values[2 * k + 1] = self->square_sums[k] / (double)self->design.x.rows;
  }
  return 1;
}

static int objective_tostring(lua_State *L) {
  const pc_objective *self = check_objective(L);
  lua_pushfstring(L, "%s objective of %I x %I weights on %I rows", self->method->name,
                  (lua_Integer)self->gradient.rows, (lua_Integer)self->gradient.columns,
                  (lua_Integer)self->design.x.rows);
  return 1;
}

/* The factors on x and the targets that turn ridge into one round of reweighting from the last evaluation. */
static int ridge_scales(lua_State *L) {
  pc_objective *self = check_objective(L);
  check_sampled(L, self, false, "row weights");
  pc_matrix *out = bind_new_dense(L, self->design.x.rows, 1);
  for (size_t i = 0; i < out->rows; i++)
    out->values[i] = sqrt(self->row_weights[i] / 2);
  return 1;
}

/* The arguments of objective_new. pacile.estimator.objectives checks their ranges, with better messages. */
enum { X = 1, TARGETS, STD, LAMBDA, SAMPLES, RNG, BASELINE_SAMPLES, COEFFICIENT };

static pc_objective check_settings(lua_State *L, size_t dimension) {
  pc_objective settings = {.method = METHODS[lua_tointeger(L, lua_upvalueindex(1))]};
  settings.std = bind_check_finite(L, STD, "std");
  settings.lambda = bind_check_finite(L, LAMBDA, "lambda");
  if (!settings.method->draw)
    return settings;
  settings.samples = bind_check_size(L, SAMPLES, 1, PC_MAX_SIDE, "samples");
  settings.rng = bind_check_rng(L, RNG);
  settings.baseline_samples = bind_check_size(L, BASELINE_SAMPLES, 0, PC_MAX_SIDE, "baseline_samples");
  settings.coefficient = bind_check_finite(L, COEFFICIENT, "coefficient");
  if (settings.samples + settings.baseline_samples >= PC_MAX_SIDE / dimension)
    bind_error(L, "too many samples: times the dimension, they must stay below 2^31");
  return settings;
}

/* Pushes the buffer, and points the objective into it. */
static void push_buffer(lua_State *L, pc_objective *objective, const pc_matrix *x, size_t dimension) {
  pc_arena measure = {0};
  pc_objective_lay_out(objective, x, dimension, &measure);
  bind_check_memory(L, measure.used * sizeof(double), "the objective");
  pc_arena arena = {.buffer = bind_scratch(L, (size_t)measure.used, sizeof(double))};
  memset(arena.buffer, 0, (size_t)measure.used * sizeof(double));
  pc_objective_lay_out(objective, x, dimension, &arena);
}

static int objective_new(lua_State *L) {
  lua_settop(L, COEFFICIENT);
  bind_check_matrix(L, X, "x");
  const pc_matrix *x = bind_push_frozen(L, X), *targets = bind_check_dense(L, TARGETS, "targets");
  lua_copy(L, COEFFICIENT + 1, X);
  if (x->rows == 0 || x->columns == 0 || targets->columns == 0)
    bind_error(L, "an objective needs at least one row, one feature and one column of targets");
  bind_check_shape(L, targets, x->rows, targets->columns, "targets");
  bind_check_cells(L, X, "x");
  bind_check_cells(L, TARGETS, "targets");
  pc_objective objective = check_settings(L, targets->columns);
  push_buffer(L, &objective, x, targets->columns);
  int buffer = lua_gettop(L);
  for (size_t block = 0; block < pc_design_blocks(&objective.design); block++) {
    pc_design_fill_block(&objective.design, targets, block);
    bind_poll(L);
  }
  *(pc_objective *)bind_new_object(L, sizeof objective, USER_VALUES, TYPE) = objective;
  const int kept[USER_VALUES] = {[KEPT_X - 1] = X, [KEPT_RNG - 1] = RNG, [KEPT_BUFFER - 1] = buffer};
  for (int k = 0; k < USER_VALUES; k++) {
    lua_pushvalue(L, kept[k]);
    lua_setiuservalue(L, -2, k + 1);
  }
  return 1;
}

static const luaL_Reg FUNCTIONS[] = {{"evaluate", objective_evaluate},
                                     {"sample_losses", objective_sample_losses},
                                     {"__tostring", objective_tostring},
                                     {NULL, NULL}};

void bind_open_objective(lua_State *L) {
  bind_register_type(L, TYPE, FUNCTIONS);
  lua_newtable(L);
  for (lua_Integer k = 0; METHODS[k]; k++) {
    lua_pushinteger(L, k);
    lua_pushcclosure(L, objective_new, 1);
    lua_setfield(L, -2, METHODS[k]->name);
  }
  lua_pushcfunction(L, ridge_scales);
  lua_setfield(L, -2, "ridge_scales");
}
