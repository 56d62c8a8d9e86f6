/*
 * A game that learns what its guards should do from recorded play, and then asks the model in each frame. The
 * state has a memory cap, and no io, os or debug. `make host` builds it twice: to find pacile by `require`,
 * and with LINK_STATICALLY to carry it.
 */
#include <lua.h>
#include <lualib.h>
#include <pacile.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SENSES = 4, ACTIONS = 3, RECORDED = 2000, GUARDS = 16, FRAMES = 300, MEMORY_CAP = 32 << 20 };

/* Training yields at each report of progress, so that it is spread over frames. */
static const char SCRIPT[] = "local pacile = require 'pacile'\n"
                             "local game, model, certificate = {}, nil, nil\n"
                             "game.train = coroutine.wrap(function(x, y)\n"
                             "  local options = { kernel = 'linear', progress = coroutine.yield }\n"
                             "  model, certificate = pacile.certify({ x = x, y = y }, options)\n"
                             "  return tostring(certificate)\n"
                             "end)\n"
                             "function game.act(senses) return model:predict(senses) end\n"
                             "return game\n";

typedef struct {
  size_t used, peak;
} memory;

static void *allocate(void *context, void *block, size_t old_size, size_t size) {
  memory *heap = context;
  size_t others = heap->used - (block ? old_size : 0);
  if (size == 0) {
    free(block);
    block = NULL;
  } else if (size > MEMORY_CAP - others || !(block = realloc(block, size))) {
    return NULL;
  }
  heap->used = others + size;
  heap->peak = heap->used > heap->peak ? heap->used : heap->peak;
  return block;
}

/* Stands in for the game: what each guard senses, and what a player would do in its place. */
static void observe(uint32_t *seed, size_t guards, double *senses, double *actions) {
  enum { HEALTH, AMMUNITION, DISTANCE, ALLIES };
  for (size_t guard = 0; guard < guards; guard++, senses += SENSES, actions += ACTIONS) {
    for (size_t k = 0; k < SENSES; k++) {
      *seed = *seed * 1664525U + 1013904223U;
      senses[k] = *seed / 4294967296.0;
    }
    actions[0] = senses[AMMUNITION] > senses[DISTANCE];    /* fire */
    actions[1] = senses[HEALTH] + senses[ALLIES] < 0.9;    /* take cover */
    actions[2] = senses[DISTANCE] + senses[ALLIES] < 1.05; /* call for help */
  }
}

static void open_libraries(lua_State *L) {
  static const luaL_Reg libraries[] = {{LUA_GNAME, luaopen_base},          {LUA_LOADLIBNAME, luaopen_package},
                                       {LUA_COLIBNAME, luaopen_coroutine}, {LUA_TABLIBNAME, luaopen_table},
                                       {LUA_STRLIBNAME, luaopen_string},   {LUA_MATHLIBNAME, luaopen_math},
                                       {LUA_UTF8LIBNAME, luaopen_utf8}};
  for (size_t k = 0; k < sizeof libraries / sizeof *libraries; k++)
    luaL_requiref(L, libraries[k].name, libraries[k].func, 1);
#ifdef LINK_STATICALLY
  extern int luaopen_cjson(lua_State *);
  luaL_requiref(L, "cjson", luaopen_cjson, 0);
  pacile_preload(L);
#endif
  lua_settop(L, 0);
}

enum { GAME = 1, SENSED };

static void train(lua_State *L, uint32_t *seed) {
  lua_getfield(L, GAME, "train");
  double *senses = pacile_new_matrix(L, RECORDED, SENSES);
  observe(seed, RECORDED, senses, pacile_new_matrix(L, RECORDED, ACTIONS));
  int frames = 1;
  for (lua_call(L, 2, 1); !lua_isstring(L, -1); frames++) {
    /* A game would draw a frame here. */
    lua_pop(L, 1);
    lua_getfield(L, GAME, "train");
    lua_call(L, 0, 1);
  }
  printf("Trained over %d frames.\n%s\n", frames, lua_tostring(L, -1));
  lua_pop(L, 1);
}

/* Returns how many of the guards' actions differ from the player's. */
static int play_frame(lua_State *L, uint32_t *seed) {
  double senses[GUARDS * SENSES], wanted[GUARDS * ACTIONS];
  observe(seed, GUARDS, senses, wanted);
  memcpy(pacile_edit_matrix(L, SENSED, NULL, NULL), senses, sizeof senses);
  lua_getfield(L, GAME, "act");
  lua_pushvalue(L, SENSED);
  lua_call(L, 1, 1);
  size_t rows = 0, columns = 0;
  const double *actions = pacile_read_matrix(L, -1, &rows, &columns);
  if (rows != GUARDS || columns != ACTIONS)
    return luaL_error(L, "game.act must give each guard its actions");
  int wrong = 0;
  for (size_t k = 0; k < rows * columns; k++)
    wrong += actions[k] != wanted[k];
  lua_pop(L, 1);
  return wrong;
}

static int play(lua_State *L) {
  uint32_t seed = 1;
  open_libraries(L);
  if (luaL_loadbuffer(L, SCRIPT, sizeof SCRIPT - 1, "=game") != LUA_OK)
    return lua_error(L);
  lua_call(L, 0, 1);
  train(L, &seed);
  pacile_new_matrix(L, GUARDS, SENSES);
  int wrong = 0;
  for (int frame = 0; frame < FRAMES; frame++)
    wrong += play_frame(L, &seed);
  printf("In %d frames, %.2f%% of the actions were wrong.\n", FRAMES,
         100.0 * wrong / (FRAMES * GUARDS * ACTIONS));
  return 0;
}

int main(void) {
  memory heap = {0, 0};
#if LUA_VERSION_NUM >= 505
  lua_State *L = lua_newstate(allocate, &heap, luaL_makeseed(NULL));
#else
  lua_State *L = lua_newstate(allocate, &heap);
#endif
  if (!L)
    return EXIT_FAILURE;
  lua_pushcfunction(L, play);
  int status = lua_pcall(L, 0, 0, 0);
  if (status != LUA_OK)
    (void)fprintf(stderr, "%s\n", lua_tostring(L, -1));
  lua_close(L);
  (void)fprintf(stderr, "The state took at most %zu KiB.\n", heap.peak >> 10);
  return status == LUA_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
