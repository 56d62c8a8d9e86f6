/* The counter, which decides the weights that a chain has, and the trainer, which learns them. */
#include <math.h>

#include "binding/chain/chain.h"
#include "core/chain/lanes.h"
#include "core/chain/packed.h"
#include "core/chain/train.h"

static const char COUNTER[] = "pacile.chain.counter", TRAINER[] = "pacile.chain.trainer";

typedef struct {
  const pc_dictionary *dictionary;
  pc_weights shape;
  pc_tally *tallies;
} counter;

typedef struct {
  const pc_dictionary *dictionary;
  pc_trainer core;
  size_t cell_count;
  bind_buffer buffer;
} trainer;

enum { COUNTER_DICTIONARY = 1, TALLIES };
enum { DICTIONARY = BIND_WEIGHT_SLOTS + 1, SQUARES, GRAPH, SHARED, BUFFER };

static int new_counter(lua_State *L) {
  const pc_dictionary *dictionary = luaL_checkudata(L, 1, BIND_DICTIONARY);
  size_t tags = bind_check_size(L, 2, 1, PC_MOST_TAGS, "the number of tags"),
         numbers = bind_check_size(L, 3, 0, PC_MOST_NUMBERS, "the count of each token's numbers");
  counter *out = bind_new_object(L, sizeof *out, TALLIES, COUNTER);
  lua_pushvalue(L, 1);
  lua_setiuservalue(L, -2, COUNTER_DICTIONARY);
  out->dictionary = dictionary;
  out->shape = (pc_weights){
      .tags = tags, .stride = pc_stride_for(tags), .features = dictionary->count, .number_count = numbers};
  out->tallies = bind_keep_zeros(L, lua_gettop(L), TALLIES, out->shape.features + 1, sizeof(pc_tally));
  return 1;
}

static pc_example check_tagged(lua_State *L, const pc_dictionary *dictionary, const pc_weights *weights) {
  pc_example example = bind_check_example(L, 2, dictionary, weights)->example;
  if (!example.tags)
    bind_error(L, "the sequence has no tags to learn from");
  return example;
}

static int add(lua_State *L) {
  counter *self = luaL_checkudata(L, 1, COUNTER);
  pc_example example = check_tagged(L, self->dictionary, &self->shape);
  pc_tally_example(&example, self->tallies);
  return 0;
}

static double check_amount(lua_State *L, int index, const char *what) {
  double value = bind_check_finite(L, index, what);
  if (value < 0)
    bind_error(L, "%s must be at least 0, not %s", what, bind_number_text(L, value));
  return value;
}

static int new_trainer(lua_State *L) {
  const counter *counted = luaL_checkudata(L, 1, COUNTER);
  pc_learning settings = {check_amount(L, 2, "the margin"), check_amount(L, 3, "the dropout"),
                          check_amount(L, 4, "the initial sum of squares"),
                          check_amount(L, 5, "the negligible probability"),
                          check_amount(L, 6, "the least gradient")};
  pc_weights weights = counted->shape;
  pc_cell_count cells = pc_count_cells(counted->tallies, weights.features, weights.tags);
  size_t pairs = weights.tags * weights.stride, shared = pairs + weights.number_count * weights.stride;
  trainer *out = bind_new_object(L, sizeof *out, BUFFER, TRAINER);
  int owner = lua_gettop(L);
  lua_getiuservalue(L, 1, COUNTER_DICTIONARY);
  lua_setiuservalue(L, owner, DICTIONARY);
  out->dictionary = counted->dictionary;
  bind_keep_weights(L, owner, cells, &weights);
  out->core.settings = settings;
  out->core.weights = weights;
  out->cell_count = cells.full + cells.listed;
  out->core.squares = bind_keep_zeros(L, owner, SQUARES, out->cell_count, sizeof(float));
  out->core.graph = pc_graph_in(bind_keep_zeros(L, owner, GRAPH, 3 * pairs, sizeof(double)), weights.tags);
  double *buffer = bind_keep_zeros(L, owner, SHARED, 2 * shared + pairs, sizeof(double));
  out->core.shared = (pc_shared_weights){buffer, buffer + shared, buffer + 2 * shared, 0};
  pc_cell_count again = pc_count_cells(counted->tallies, weights.features, weights.tags);
  if (again.full != cells.full || again.listed != cells.listed)
    bind_error(L, "the counter changed while its trainer was made");
  pc_lay_out_cells(counted->tallies, cells, &weights);
  pc_graph_refresh(&out->core.graph);
  return 1;
}

static int learn(lua_State *L) {
  trainer *self = luaL_checkudata(L, 1, TRAINER);
  pc_example part = check_tagged(L, self->dictionary, &self->core.weights);
  size_t first = bind_check_size(L, 3, 1, part.length, "the first token") - 1;
  part.length = bind_check_size(L, 4, first + 1, part.length, "the last token") - first;
  part.features += first * part.width;
  part.numbers += first * part.number_count;
  part.tags += first;
  double rate = check_amount(L, 5, "the rate");
  void *buffer =
      bind_borrow_buffer(L, 1, BUFFER, &self->buffer, (double)pc_learning_bytes(&self->core, &part));
  pc_learn(&self->core, &part, rate, buffer);
  return 0;
}

static int scores(lua_State *L) {
  const trainer *self = luaL_checkudata(L, 1, TRAINER);
  const pc_weights *weights = &self->core.weights;
  const pc_example *example = &bind_check_example(L, 2, self->dictionary, weights)->example;
  double *padded = bind_scratch(L, example->length * weights->stride, sizeof *padded);
  pc_score_example(weights, example, padded);
  bind_push_unpadded(L, padded, example->length, weights->tags, weights->stride);
  return 1;
}

/* Three matrices: a row of the features' cells, the weights of the numbers, and the transitions. */
static int get_weights(lua_State *L) {
  const trainer *self = luaL_checkudata(L, 1, TRAINER);
  const pc_weights *weights = &self->core.weights;
  double *cells = bind_new_dense(L, 1, self->cell_count)->values;
  for (size_t c = 0; c < self->cell_count; c++)
    cells[c] = weights->cells[c];
  bind_push_unpadded(L, weights->number_weights, weights->number_count, weights->tags, weights->stride);
  bind_push_unpadded(L, self->core.graph.transitions, weights->tags, weights->tags, weights->stride);
  return 3;
}

static const pc_matrix *check_weights(lua_State *L, int index, size_t rows, size_t columns) {
  const pc_matrix *given = bind_check_dense(L, index, "the weights");
  bind_check_shape(L, given, rows, columns, "the weights");
  bind_check_cells(L, index, "the weights");
  return given;
}

static int set_weights(lua_State *L) {
  const trainer *self = luaL_checkudata(L, 1, TRAINER);
  const pc_weights *weights = &self->core.weights;
  const pc_matrix *cells = check_weights(L, 2, 1, self->cell_count),
                  *numbers = check_weights(L, 3, weights->number_count, weights->tags),
                  *transitions = check_weights(L, 4, weights->tags, weights->tags);
  for (size_t c = 0; c < self->cell_count; c++)
    weights->cells[c] = (float)fmax(-PC_WEIGHT_LIMIT, fmin(cells->values[c], PC_WEIGHT_LIMIT));
  bind_copy_padded(numbers, weights->stride, weights->number_weights);
  bind_copy_padded(transitions, weights->stride, self->core.graph.transitions);
  pc_graph_refresh(&self->core.graph);
  return 0;
}

static int pack(lua_State *L) {
  const trainer *self = luaL_checkudata(L, 1, TRAINER);
  const pc_weights *weights = &self->core.weights;
  pc_packing how = {check_amount(L, 2, "the scale"), check_amount(L, 3, "the least weight")};
  size_t length = pc_pack(self->dictionary, weights, how, NULL);
  unsigned char *bytes = bind_scratch(L, length, 1);
  if (pc_pack(self->dictionary, weights, how, NULL) != length)
    bind_error(L, "the weights changed while they were packed");
  lua_pushlstring(L, (const char *)bytes, pc_pack(self->dictionary, weights, how, bytes));
  return 1;
}

void bind_add_trainer(lua_State *L) {
  static const luaL_Reg counter_methods[] = {{"add", add}, {"trainer", new_trainer}, {NULL, NULL}};
  static const luaL_Reg trainer_methods[] = {{"learn", learn},         {"scores", scores},
                                             {"weights", get_weights}, {"set_weights", set_weights},
                                             {"pack", pack},           {NULL, NULL}};
  static const luaL_Reg functions[] = {{"counter", new_counter}, {NULL, NULL}};
  bind_register_type(L, COUNTER, counter_methods);
  bind_register_type(L, TRAINER, trainer_methods);
  luaL_setfuncs(L, functions, 0);
}
