/* The dictionary of features, which turns a sequence of Lua strings into an example. */
#include <math.h>
#include <string.h>

#include "binding/chain/chain.h"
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

/* The stack of `encode`. A decoder has its own arguments in place of the tags. */
enum { SELF = 1, LENGTH, COLUMNS, OWN, NUMBERS, TAGS, TAG_NUMBERS, EXAMPLE, LIST };

/* Keys are looked up in batches, so that they wait for memory together. */
enum { BATCH = 96 };

typedef struct {
  lua_State *L;
  pc_dictionary *dictionary;
  bool adding; /* to the dictionary */
  size_t columns, own;
  const pc_matrix *numbers;
  pc_example example;
  size_t filled; /* of each token's features */
  size_t waiting;
  pc_key *keys;
  bind_known_word *words; /* a tagger's */
} encoding;

static void look_up(encoding *job) {
  if (job->adding)
    bind_reserve_features(job->L, SELF, job->waiting, job->waiting * (1 + PC_KEY_WORDS));
  pc_dictionary_find(job->dictionary, job->keys, job->waiting, job->adding);
  job->waiting = 0;
}

/* Room for the keys of some features of token t. It may allocate. */
static pc_key *new_keys(encoding *job, size_t t, size_t offset, size_t count) {
  if (t % POLL_TOKENS == POLL_TOKENS - 1)
    bind_poll(job->L);
  if (job->waiting + count > BATCH)
    look_up(job);
  pc_key *keys = job->keys + job->waiting;
  for (size_t k = 0; k < count; k++)
    keys[k].id = job->example.features + t * job->example.width + job->filled + offset + k;
  job->waiting += count;
  return keys;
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

/* Where a tagger keeps this word, if it keeps such words. */
static bind_known_word *place_of_word(const encoding *job, const char *word, size_t length) {
  if (!job->words || length == 0 || length > sizeof job->words->bytes)
    return NULL;
  uint32_t hash = 0;
  for (size_t k = 0; k < length; k++)
    hash = hash * 31 + (unsigned char)word[k];
  return job->words + (hash * 0x9E3779B1U >> 16) % BIND_KNOWN_WORDS;
}

static void add_word(encoding *job, size_t t) {
  pc_key *keys = new_keys(job, t, PC_PLACE_KEYS, PC_WORD_KEYS);
  uint32_t *features = keys->id;
  size_t length = 0;
  const char *word = string_at(job->L, LIST, t, &length, "token");
  bind_known_word *known = place_of_word(job, word, length);
  if (known && known->length == length && memcmp(known->bytes, word, length) == 0) {
    memcpy(features, known->features, sizeof known->features);
    job->waiting -= PC_WORD_KEYS;
    return;
  }
  pc_word_keys(word, length, keys);
  if (known) {
    look_up(job);
    known->length = (uint8_t)length;
    memcpy(known->bytes, word, length);
    memcpy(known->features, features, sizeof known->features);
  }
}

static void add_places_and_words(encoding *job, bool has_words) {
  for (size_t t = 0; t < job->example.length; t++) {
    pc_place_keys(t, job->example.length, new_keys(job, t, 0, PC_PLACE_KEYS));
    if (has_words)
      add_word(job, t);
  }
  job->filled += has_words ? PC_PLACE_KEYS + PC_WORD_KEYS : PC_PLACE_KEYS;
}

static void add_windows(encoding *job, unsigned name, pc_view view) {
  enum { REACH = PC_WINDOW / 2, RING = 8 };
  pc_string ring[RING] = {{0}};
  for (size_t newest = 0; newest < job->example.length + REACH; newest++) {
    size_t length = 0;
    const char *text = newest < job->example.length ? string_at(job->L, LIST, newest, &length, "token") : "";
    view(text, length, &ring[newest % RING]);
    if (newest < REACH)
      continue;
    const pc_string *window[PC_WINDOW];
    for (size_t k = 0; k < PC_WINDOW; k++)
      window[k] = &ring[(newest + RING + k + 1 - PC_WINDOW) % RING];
    pc_window_keys(name, window, new_keys(job, newest - REACH, 0, PC_WINDOW_KEYS));
  }
  job->filled += PC_WINDOW_KEYS;
}

static void add_columns(encoding *job) {
  if (job->columns == 0)
    add_places_and_words(job, false);
  for (size_t k = 0; k < job->columns; k++) {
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

static void add_own(encoding *job) {
  for (size_t t = 0; job->own > 0 && t < job->example.length; t++) {
    push_list(job->L, OWN, t, "the tokens' own features");
    for (size_t k = 0, length = 0; k < pc_min_size(job->own, lua_rawlen(job->L, LIST)); k++) {
      pc_key *key = new_keys(job, t, k, 1);
      const char *name = string_at(job->L, LIST, k, &length, "a token's feature");
      pc_own_key(name, length, key);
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

/* Checks the sequence's arguments. The job's example then has a shape, but no cells. */
static encoding check_sequence(lua_State *L, pc_dictionary *dictionary) {
  encoding job = {.L = L, .dictionary = dictionary};
  size_t length = job.example.length = bind_check_size(L, LENGTH, 1, PC_MAX_SIDE, "the length of a sequence");
  lua_settop(L, TAG_NUMBERS);
  luaL_checktype(L, COLUMNS, LUA_TTABLE);
  luaL_argcheck(L, lua_isnil(L, OWN) || lua_istable(L, OWN), OWN, "table expected");
  job.numbers = lua_isnil(L, NUMBERS) ? NULL : bind_check_dense(L, NUMBERS, "the numbers");
  job.example.number_count = job.numbers ? pc_min_size(job.numbers->columns, PC_MOST_NUMBERS) : 0;
  if (job.numbers)
    bind_check_shape(L, job.numbers, length, job.example.number_count, "the numbers");
  job.columns = lua_rawlen(L, COLUMNS);
  job.own = count_own(L, length);
  if (job.columns > MOST_COLUMNS)
    bind_error(L, "a token has %zu columns of text, and may have %d", job.columns, MOST_COLUMNS);
  job.example.width =
      PC_PLACE_KEYS + (job.columns > 0 ? PC_WORD_KEYS + (job.columns + 1) * PC_WINDOW_KEYS : 0) + job.own;
  return job;
}

/* Of an example's numbers, features and tags, in that order. */
static size_t bytes_of(lua_State *L, const pc_example *shape) {
  double bytes = (double)shape->length * (double)(8 * shape->number_count + 4 * (shape->width + 1));
  bind_check_memory(L, bytes, "this sequence");
  return (size_t)bytes;
}

/* The cells are zeros. */
static pc_example fill(encoding job, double *cells) {
  pc_key keys[BATCH];
  job.keys = keys;
  job.example.numbers = cells;
  job.example.features = (uint32_t *)(cells + job.example.length * job.example.number_count);
  if (job.numbers)
    copy_numbers(job.numbers, cells);
  add_columns(&job);
  add_own(&job);
  look_up(&job);
  return job.example;
}

static int encode(lua_State *L) {
  encoding job = check_sequence(L, luaL_checkudata(L, SELF, BIND_DICTIONARY));
  bool tagged = !lua_isnil(L, TAGS);
  luaL_argcheck(L, !tagged || (lua_istable(L, TAGS) && lua_istable(L, TAG_NUMBERS)), TAGS,
                "two tables expected");
  job.adding = tagged && !job.dictionary->is_frozen;
  bind_example *out = bind_new_object(L, sizeof *out + bytes_of(L, &job.example), 1, BIND_EXAMPLE);
  lua_pushvalue(L, SELF);
  lua_setiuservalue(L, -2, 1);
  out->example = fill(job, (double *)(out + 1));
  if (tagged) {
    out->example.tags = out->example.features + out->example.length * out->example.width;
    copy_tags(L, out);
  }
  out->highest_feature = job.dictionary->count;
  out->dictionary = job.dictionary;
  return 1;
}

static void check_number_count(lua_State *L, const pc_example *example, const pc_weights *weights) {
  if (example->number_count != weights->number_count)
    bind_error(L, "each token has %zu numbers, but the chain takes %zu", example->number_count,
               weights->number_count);
}

pc_example bind_read_sequence(lua_State *L, const bind_tagger *tagger, bind_short_sequence *space) {
  encoding job = check_sequence(L, tagger->dictionary);
  check_number_count(L, &job.example, &tagger->weights);
  job.words = tagger->words;
  size_t bytes = bytes_of(L, &job.example);
  if (bytes > sizeof *space)
    return fill(job, memset(bind_scratch(L, bytes, 1), 0, bytes));
  lua_pushnil(L);
  return fill(job, memset(space, 0, bytes));
}

const bind_example *bind_check_example(lua_State *L, int index, const pc_dictionary *dictionary,
                                       const pc_weights *weights) {
  const bind_example *given = luaL_checkudata(L, index, BIND_EXAMPLE);
  if (given->dictionary != dictionary || given->highest_feature > weights->features ||
      given->highest_tag > weights->tags)
    bind_error(L, "the sequence has features or tags that the chain lacks");
  check_number_count(L, &given->example, weights);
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
