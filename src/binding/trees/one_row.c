/* Trees on one row of plain Lua values, for hosts that predict each request. */
#include "binding/plain_row.h"
#include "binding/trees/trees.h"

enum { MOST_COLUMNS = 1024, MOST_CLASSES = 256 };
/* The stack of both methods. */
enum { SELF = 1, ROW };

static bool are_finite_or_missing(const double *row, size_t width) {
  for (size_t j = pc_all_finite(row, width) ? width : 0; j < width; j++)
    if (!isfinite(row[j]) && !pc_is_missing(row[j]))
      return false;
  return true;
}

/* False unless the row has only cells that are finite or missing, and its scores are finite. */
static bool score_row(lua_State *L, const pc_ensemble *ensemble, int names, double *scores) {
  size_t width = ensemble->binning->width;
  double row[MOST_COLUMNS];
  uint8_t codes[MOST_COLUMNS + 1];
  if (width > MOST_COLUMNS || !bind_read_plain_row(L, ROW, names, row, width) ||
      !are_finite_or_missing(row, width))
    return false;
  pc_ensemble_predict_row(ensemble, (pc_row){width, row, NULL}, scores, codes);
  return pc_all_finite(scores, ensemble->outputs);
}

int bind_ensemble_row(lua_State *L) {
  enum { NAMES = ROW + 1, SCORES };
  const pc_ensemble *ensemble = bind_check_ensemble(L, SELF);
  lua_settop(L, NAMES);
  double *scores = bind_new_dense(L, 1, ensemble->outputs)->values;
  bool scored = score_row(L, ensemble, NAMES, scores);
  lua_settop(L, SCORES);
  return scored;
}

/* The place of the largest score from 1, or 0 so near a tie that pc_round_rows could decide it. */
static size_t clear_winner(const double *scores, size_t count) {
  size_t best = 0;
  double size = 0;
  for (size_t j = 0; j < count; j++) {
    best = scores[j] > scores[best] ? j : best;
    size += fabs(scores[j]);
  }
  for (size_t j = 0; j < count; j++)
    if (j != best && !(scores[best] - scores[j] > 0x1p-20 * size))
      return 0;
  return best + 1;
}

/* The arguments of class_predictor, which become the method's upvalues. */
enum { ENSEMBLE = 1, ROW_NAMES, MODEL, GENERAL_METHOD };

static int predict_class(lua_State *L) {
  const pc_ensemble *ensemble = lua_touserdata(L, lua_upvalueindex(ENSEMBLE));
  double scores[MOST_CLASSES];
  lua_settop(L, ROW);
  bool scored = lua_rawequal(L, SELF, lua_upvalueindex(MODEL)) &&
                score_row(L, ensemble, lua_upvalueindex(ROW_NAMES), scores);
  size_t winner = scored ? clear_winner(scores, ensemble->outputs) : 0;
  if (winner > 0) {
    lua_pushinteger(L, (lua_Integer)winner);
    return 1;
  }
  lua_settop(L, ROW);
  lua_pushvalue(L, lua_upvalueindex(GENERAL_METHOD));
  lua_insert(L, 1);
  lua_call(L, ROW, LUA_MULTRET);
  return lua_gettop(L);
}

int bind_new_class_predictor(lua_State *L) {
  if (bind_check_ensemble(L, ENSEMBLE)->outputs > MOST_CLASSES)
    return 0;
  lua_settop(L, GENERAL_METHOD);
  lua_pushcclosure(L, predict_class, GENERAL_METHOD);
  return 1;
}
