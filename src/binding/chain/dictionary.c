/* The dictionary of features, which turns a sequence of Lua strings into an example. */
#include <math.h>
#include <string.h>

#include "binding/chain/chain.h"
#include "core/chain/features.h"
#include "core/chain/lattice.h"

enum { SLOTS = 1, ENTRIES };
enum { MOST_COLUMNS = 60, MOST_OWN = 1000, POLL_TOKENS = 1 << 14 };

_Static_assert(PC_PLACE_KEYS + PC_WORD_KEYS + (MOST_COLUMNS + 1) * PC_WINDOW_KEYS + MOST_OWN <=
                   PC_MOST_TOKEN_FEATURES,
               "a token's weights must add up exactly");

pc_dictionary *bind_new_dictionary(lua_State *L) {
  pc_dictionary *dictionary = bind_new_object(L, sizeof *dictionary, 2, BIND_DICTIONARY);
  dictionary->used = 1;
  bind_reserve_features(L, lua_gettop(L), 0, 0);
  return dictionary;
}

/* A finalizer may use the dictionary during either allocation, so each is judged again afterwards. */
void bind_reserve_features(lua_State *L, int index, size_t features, size_t words) {
  pc_dictionary *dictionary = lua_touserdata(L, index);
  for (;;) {
    size_t count = dictionary->count + features, used = dictionary->used + words;
    if (used > UINT32_MAX)
      bind_error(L, "the names of the features take more than 32 GB");
    if (count + count / 2 >= dictionary->slot_count) {
      size_t slot_count = pc_slots_for(count + 1);
      pc_slot *slots = bind_scratch(L, slot_count, sizeof *slots);
      if (slot_count > dictionary->slot_count) {
        pc_dictionary_rehash(dictionary, slots, slot_count);
        lua_pushvalue(L, -1);
        lua_setiuservalue(L, index, SLOTS);
      }
    } else if (used > dictionary->capacity) {
      size_t capacity = used + dictionary->capacity / 2;
      uint64_t *entries = bind_scratch(L, capacity, sizeof *entries);
      if (capacity > dictionary->capacity) {
        if (dictionary->entries)
          memcpy(entries, dictionary->entries, dictionary->used * sizeof *entries);
        dictionary->entries = entries;
        dictionary->capacity = capacity;
        lua_pushvalue(L, -1);
        lua_setiuservalue(L, index, ENTRIES);
      }
    } else {
      return;
    }
    lua_pop(L, 1);
  }
}

/* The stack of `encode`. */
enum { SELF = 1, LENGTH, COLUMNS, OWN, NUMBERS, TAGS, TAG_NUMBERS, EXAMPLE, LIST };

typedef struct {
  lua_State *L;
  pc_dictionary *dictionary;
  pc_example *example;
  size_t filled; /* of each token's features */
} encoding;

static void look_up(const encoding *job, size_t t, size_t offset, pc_key *keys, size_t count) {
  bool adding = job->example->tags != NULL && !job->dictionary->is_frozen;
  if (t % POLL_TOKENS == POLL_TOKENS - 1)
    bind_poll(job->L);
  if (adding)
    bind_reserve_features(job->L, SELF, count, count * (1 + PC_KEY_WORDS));
  pc_dictionary_find(job->dictionary, keys, count, adding,
                     job->example->features + t * job->example->width + job->filled + offset);
}

/* The list keeps the string alive until the next allocation. */
static const char *string_at(lua_State *L, int list, size_t t, size_t *length, const char *what) {
  if (lua_rawgeti(L, list, (lua_Integer)t + 1) != LUA_TSTRING)
    bind_error(L, "%s %zu must be a string, not %s", what, t + 1, luaL_typename(L, -1));
  const char *text = lua_tolstring(L, -1, length);
  lua_pop(L, 1);
  return text;
}

static void push_list(lua_State *L, int lists, size_t k, const char *what) {
  if (lua_rawgeti(L, lists, (lua_Integer)k + 1) != LUA_TTABLE)
    bind_error(L, "%s must be lists of strings, not %s", what, luaL_typename(L, -1));
}

static void add_places_and_words(encoding *job, bool has_words) {
  pc_key keys[PC_PLACE_KEYS + PC_WORD_KEYS];
  size_t count = PC_PLACE_KEYS + (has_words ? PC_WORD_KEYS : 0);
  for (size_t t = 0, length = 0; t < job->example->length; t++) {
    pc_place_keys(t, job->example->length, keys);
    if (has_words) {
      const char *word = string_at(job->L, LIST, t, &length, "token");
      pc_word_keys(word, length, keys + PC_PLACE_KEYS);
    }
    look_up(job, t, 0, keys, count);
  }
  job->filled += count;
}

static void add_windows(encoding *job, unsigned name, pc_view view) {
  enum { REACH = PC_WINDOW / 2, RING = 8 };
  pc_string ring[RING] = {{0}};
  pc_key keys[PC_WINDOW_KEYS];
  for (size_t newest = 0; newest < job->example->length + REACH; newest++) {
    size_t length = 0;
    const char *text = newest < job->example->length ? string_at(job->L, LIST, newest, &length, "token") : "";
    view(text, length, &ring[newest % RING]);
    if (newest < REACH)
      continue;
    const pc_string *window[PC_WINDOW];
    for (size_t k = 0; k < PC_WINDOW; k++)
      window[k] = &ring[(newest + RING + k + 1 - PC_WINDOW) % RING];
    pc_window_keys(name, window, keys);
    look_up(job, newest - REACH, 0, keys, PC_WINDOW_KEYS);
  }
  job->filled += PC_WINDOW_KEYS;
}

static void add_columns(encoding *job, size_t columns) {
  if (columns == 0)
    add_places_and_words(job, false);
  for (size_t k = 0; k < columns; k++) {
    push_list(job->L, COLUMNS, k, "the columns");
    if (k == 0) {
      add_places_and_words(job, true);
      add_windows(job, PC_VIEW_LOWER, pc_view_lower);
      add_windows(job, PC_VIEW_SHAPE, pc_view_shape);
    } else {
      add_windows(job, PC_VIEW_COLUMN + (unsigned)k - 1, pc_view_plain);
    }
    lua_pop(job->L, 1);
  }
}

static size_t count_own(lua_State *L, size_t length) {
  size_t most = 0;
  for (size_t t = 0; !lua_isnil(L, OWN) && t < length; t++) {
    push_list(L, OWN, t, "the tokens' own features");
    most = lua_rawlen(L, -1) > most ? lua_rawlen(L, -1) : most;
    lua_pop(L, 1);
  }
  if (most > MOST_OWN)
    bind_error(L, "a token has %zu features of its own, and may have %d", most, MOST_OWN);
  return most;
}

static void add_own(const encoding *job, size_t most) {
  for (size_t t = 0; most > 0 && t < job->example->length; t++) {
    push_list(job->L, OWN, t, "the tokens' own features");
    for (size_t k = 0, length = 0; k < pc_min_size(most, lua_rawlen(job->L, LIST)); k++) {
      pc_key key;
      const char *name = string_at(job->L, LIST, k, &length, "a token's feature");
      pc_own_key(name, length, &key);
      look_up(job, t, k, &key, 1);
    }
    lua_pop(job->L, 1);
  }
}

/* The limit keeps every score finite. */
static void copy_numbers(const pc_matrix *numbers, double *out) {
  const double limit = 1e4;
  for (size_t k = 0; k < pc_stored(numbers); k++) {
    double value = numbers->values[k];
    out[k] = fabs(value) <= limit ? value : isnan(value) ? 0 : copysign(limit, value);
  }
}

static void copy_tags(lua_State *L, bind_example *out) {
  for (size_t t = 0; t < out->example.length; t++) {
    lua_rawgeti(L, TAGS, (lua_Integer)t + 1);
    lua_rawget(L, TAG_NUMBERS);
    size_t tag = bind_check_size(L, -1, 1, PC_MOST_TAGS, "the number of a tag");
    out->example.tags[t] = (uint32_t)tag - 1;
    out->highest_tag = tag > out->highest_tag ? tag : out->highest_tag;
    lua_pop(L, 1);
  }
}

static bind_example *push_example(lua_State *L, pc_example shape, bool tagged) {
  size_t number_cells = shape.number_count * shape.length, feature_cells = shape.width * shape.length;
  double bytes = (double)shape.length * (double)(8 * shape.number_count + 4 * (shape.width + 1));
  bind_check_memory(L, bytes, "this sequence");
  bind_example *out = bind_new_object(L, sizeof *out + (size_t)bytes, 1, BIND_EXAMPLE);
  lua_pushvalue(L, SELF);
  lua_setiuservalue(L, -2, 1);
  shape.numbers = (double *)(out + 1);
  shape.features = (uint32_t *)(shape.numbers + number_cells);
  shape.tags = tagged ? shape.features + feature_cells : NULL;
  out->example = shape;
  return out;
}

static int encode(lua_State *L) {
  pc_dictionary *dictionary = luaL_checkudata(L, SELF, BIND_DICTIONARY);
  pc_example shape = {.length = bind_check_size(L, LENGTH, 1, PC_MAX_SIDE, "the length of a sequence")};
  lua_settop(L, TAG_NUMBERS);
  bool tagged = !lua_isnil(L, TAGS);
  luaL_checktype(L, COLUMNS, LUA_TTABLE);
  luaL_argcheck(L, lua_isnil(L, OWN) || lua_istable(L, OWN), OWN, "table expected");
  luaL_argcheck(L, !tagged || (lua_istable(L, TAGS) && lua_istable(L, TAG_NUMBERS)), TAGS,
                "two tables expected");
  const pc_matrix *numbers = lua_isnil(L, NUMBERS) ? NULL : bind_check_dense(L, NUMBERS, "the numbers");
  if (numbers)
    bind_check_shape(L, numbers, shape.length, pc_min_size(numbers->columns, PC_MOST_NUMBERS), "the numbers");
  size_t columns = lua_rawlen(L, COLUMNS), own = count_own(L, shape.length);
  if (columns > MOST_COLUMNS)
    bind_error(L, "a token has %zu columns of text, and may have %d", columns, MOST_COLUMNS);
  shape.width = PC_PLACE_KEYS + (columns > 0 ? PC_WORD_KEYS + (columns + 1) * PC_WINDOW_KEYS : 0) + own;
  shape.number_count = numbers ? numbers->columns : 0;
  bind_example *out = push_example(L, shape, tagged);
  if (numbers)
    copy_numbers(numbers, out->example.numbers);
  if (tagged)
    copy_tags(L, out);
  encoding job = {L, dictionary, &out->example, 0};
  add_columns(&job, columns);
  add_own(&job, own);
  out->highest_feature = dictionary->count;
  out->dictionary = dictionary;
  return 1;
}

const bind_example *bind_check_example(lua_State *L, int index, const pc_dictionary *dictionary,
                                       const pc_weights *weights) {
  const bind_example *given = luaL_checkudata(L, index, BIND_EXAMPLE);
  if (given->dictionary != dictionary || given->highest_feature > weights->features ||
      given->highest_tag > weights->tags)
    bind_error(L, "the sequence has features or tags that the chain lacks");
  if (given->example.number_count != weights->number_count)
    bind_error(L, "each token has %zu numbers, but the chain takes %zu", given->example.number_count,
               weights->number_count);
  return given;
}

static int freeze(lua_State *L) {
  ((pc_dictionary *)luaL_checkudata(L, SELF, BIND_DICTIONARY))->is_frozen = true;
  return 0;
}

static int new_dictionary(lua_State *L) {
  bind_new_dictionary(L);
  return 1;
}

void bind_add_dictionary(lua_State *L) {
  static const luaL_Reg methods[] = {{"encode", encode}, {"freeze", freeze}, {NULL, NULL}};
  static const luaL_Reg functions[] = {{"dictionary", new_dictionary}, {NULL, NULL}};
  bind_register_type(L, BIND_DICTIONARY, methods);
  bind_register_type(L, BIND_EXAMPLE, (const luaL_Reg[]){{NULL, NULL}});
  luaL_setfuncs(L, functions, 0);
}
