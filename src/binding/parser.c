/* The parser's weights: a trainer's, or packed in a string. */
#include "core/parser.h"

#include <string.h>

#include "binding/parts.h"
#include "core/arborescence.h"

static const char TRAINER[] = "pacile.parser_trainer";

enum { MOST_BITS = 26, MOST_WORDS = 1000, MOST_KEYS = 1000, MOST_LABELS = 1 << 16 };

static pc_parser check_weights(lua_State *L, int index) {
  if (lua_type(L, index) != LUA_TSTRING)
    return *(pc_parser *)luaL_checkudata(L, index, TRAINER);
  size_t size = 0;
  const char *bytes = lua_tolstring(L, index, &size);
  if (size == 0 || (size & (size - 1)) != 0 || size > (size_t)1 << MOST_BITS)
    bind_error(L, "the parser's weights must number a power of 2");
  return (pc_parser){.packed = (const int8_t *)bytes, .mask = (uint32_t)size - 1};
}

/* Pushes the low bits of a matrix of whole numbers. */
static const uint32_t *push_keys(lua_State *L, const pc_matrix *given) {
  if (given->rows > MOST_WORDS + 1 || given->columns > MOST_KEYS)
    bind_error(L, "there are too many words or keys");
  uint32_t *keys = bind_scratch(L, given->rows * given->columns, sizeof *keys);
  for (size_t k = 0; k < given->rows * given->columns; k++) {
    double key = given->values[k];
    if (!(key >= 0 && key < 0x1p53 && key == (double)(int64_t)key))
      bind_error(L, "the keys must be whole numbers from 0, below 2^53");
    keys[k] = (uint32_t)(int64_t)key;
  }
  return keys;
}

/* Pushes the answers to learn from, counted from 0, if there are any. */
static const size_t *push_answers(lua_State *L, int index, pc_parser parser, size_t limit, size_t words) {
  if (lua_isnil(L, index))
    return NULL;
  size_t count = 0;
  const size_t *answers = bind_check_indices(L, index, limit, &count, "the answers");
  if (count != words || !parser.learning)
    bind_error(L, "learning takes a trainer, and an answer for each word");
  return answers;
}

/* heads(weights, keys [, answers]): each word's probabilities, with the root's first. It learns from the
 * places of the true heads among them. */
static int heads(lua_State *L) {
  lua_settop(L, 3);
  pc_parser parser = check_weights(L, 1);
  const pc_matrix *keys = bind_check_dense(L, 2, "the keys");
  if (keys->rows == 0 || keys->columns < 3 || keys->columns % 2 == 0)
    bind_error(L, "the keys must have a row for the root, two parts for each template, and a kind");
  pc_sentence sentence = {push_keys(L, keys), keys->rows - 1, keys->columns / 2};
  const size_t *answers = push_answers(L, 3, parser, keys->rows, sentence.words);
  pc_arc_work work = {0};
  work.slots = bind_scratch(L, keys->rows * pc_arc_features(sentence.templates), sizeof *work.slots);
  work.counts = bind_scratch(L, keys->rows, sizeof *work.counts);
  double *chances = bind_new_dense(L, sentence.words, keys->rows)->values;
  for (size_t word = 1; word <= sentence.words; word++, chances += keys->rows) {
    pc_head_chances(parser, sentence, word, work, chances);
    if (answers && answers[word - 1] == word)
      bind_error(L, "word %zu can't be its own head", word);
    if (answers)
      pc_learn_head(parser, sentence, answers[word - 1], work, chances);
    bind_poll(L);
  }
  return 1;
}

/* tree(chances): the heads of the best tree, and the probability of each. */
static int tree(lua_State *L) {
  const pc_matrix *chances = bind_check_dense(L, 1, "the probabilities");
  size_t words = pc_min_size(chances->rows, MOST_WORDS), size = words + 1;
  bind_check_shape(L, chances, words, size, "the probabilities");
  pc_tree_work work = {0};
  work.nodes = bind_scratch(L, 2 * size, sizeof *work.nodes);
  work.gains = bind_scratch(L, size * size, sizeof *work.gains);
  work.entries = bind_scratch(L, size * (size + 2), sizeof *work.entries);
  work.path = work.entries + size * size;
  uint32_t *found = work.path + size;
  lua_createtable(L, (int)words, 1);
  lua_createtable(L, (int)words, 0);
  pc_best_tree(chances, work, found);
  for (size_t word = 0; word < words; word++) {
    lua_pushinteger(L, found[word]);
    lua_rawseti(L, -3, (lua_Integer)word + 1);
    lua_pushnumber(L, chances->values[word * size + found[word]]);
    lua_rawseti(L, -2, (lua_Integer)word + 1);
  }
  return 2;
}

/* labels(weights, keys, count [, answers]): each word's likeliest label, and its probability. It learns
 * likewise. */
static int labels(lua_State *L) {
  lua_settop(L, 4);
  pc_parser parser = check_weights(L, 1);
  const pc_matrix *keys = bind_check_dense(L, 2, "the keys");
  size_t count = bind_check_size(L, 3, 1, MOST_LABELS, "the number of labels");
  pc_relation relation = {push_keys(L, keys), keys->columns, count};
  const size_t *answers = push_answers(L, 4, parser, count, keys->rows);
  double *chances = bind_scratch(L, count, sizeof *chances),
         *found = bind_new_dense(L, keys->rows, 2)->values;
  for (size_t word = 0; word < keys->rows; word++, relation.keys += keys->columns) {
    size_t best = pc_label_chances(parser, relation, chances);
    found[2 * word] = (double)best + 1;
    found[2 * word + 1] = chances[best];
    if (answers)
      pc_learn_label(parser, relation, answers[word], chances);
    bind_poll(L);
  }
  return 1;
}

/* trainer(bits): so many bits' worth of weights, all 0. */
static int new_trainer(lua_State *L) {
  size_t size = (size_t)1 << bind_check_size(L, 1, 0, MOST_BITS, "the bits");
  pc_parser *parser = bind_new_object(L, sizeof *parser, 1, TRAINER);
  float *learning = bind_scratch(L, 2 * size, sizeof *learning);
  memset(learning, 0, 2 * size * sizeof *learning);
  lua_setiuservalue(L, -2, 1);
  *parser = (pc_parser){.learning = learning, .mask = (uint32_t)size - 1};
  return 1;
}

static int pack(lua_State *L) {
  const pc_parser *parser = luaL_checkudata(L, 1, TRAINER);
  int8_t *packed = bind_scratch(L, (size_t)parser->mask + 1, 1);
  pc_pack_parser(*parser, packed);
  lua_pushlstring(L, (const char *)packed, (size_t)parser->mask + 1);
  return 1;
}

void bind_open_parser(lua_State *L) {
  static const luaL_Reg methods[] = {{"pack", pack}, {NULL, NULL}};
  static const luaL_Reg functions[] = {
      {"heads", heads}, {"tree", tree}, {"labels", labels}, {"trainer", new_trainer}, {NULL, NULL}};
  bind_register_type(L, TRAINER, methods);
  luaL_newlib(L, functions);
}
