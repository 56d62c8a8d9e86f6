/* A chain's transitions and grammar, which turn a tagger's scores into marginals or tags. */
#include <math.h>
#include <string.h>

#include "binding/chain/chain.h"
#include "core/chain/decode.h"

static const char DECODER[] = "pacile.chain.decoder";

typedef struct {
  const bind_tagger *tagger;
  pc_graph graph;
  pc_grammar grammar;
  bind_buffer buffer;
} decoder;

enum { GRAPH = 1, STEPS, TYPES, TAGGER, BUFFER };

/* The last row of `legal` stands for the start, and its last column for the end. */
static void read_steps(const pc_matrix *legal, const pc_graph *graph, pc_grammar *grammar) {
  size_t tags = graph->tags, stride = graph->stride;
  for (size_t i = 0; i < tags; i++) {
    grammar->start[i] = pc_get(legal, tags, i) != 0 ? 0 : PC_ILLEGAL;
    grammar->end[i] = pc_get(legal, i, tags) != 0 ? 0 : PC_ILLEGAL;
    for (size_t j = 0, at = i * stride; j < tags; j++, at++) {
      grammar->steps[at] = pc_get(legal, i, j) != 0 ? 0 : PC_ILLEGAL;
      grammar->scored_steps[at] = grammar->steps[at] + graph->transitions[at];
    }
  }
}

static uint32_t tag_from(lua_State *L, double number, size_t tags) {
  if (!(number >= 0 && number <= (double)tags) || number != floor(number))
    bind_error(L, "a span is spelt with a tag that the chain lacks");
  return number == 0 ? PC_NO_TAG : (uint32_t)number - 1;
}

static void read_types(lua_State *L, const pc_matrix *types, size_t tags, pc_grammar *grammar) {
  for (size_t k = 0; k < types->rows; k++) {
    const double *row = types->values + 4 * k;
    grammar->types[k] = (pc_span_type){tag_from(L, row[0], tags), tag_from(L, row[1], tags),
                                       tag_from(L, row[2], tags), tag_from(L, row[3], tags)};
  }
  grammar->type_count = types->rows;
}

static int new_decoder(lua_State *L) {
  lua_settop(L, 5);
  const bind_tagger *tagger = luaL_checkudata(L, 1, BIND_TAGGER);
  const pc_matrix *transitions = bind_check_dense(L, 2, "the transitions"),
                  *legal = bind_check_dense(L, 3, "the legal steps"),
                  *types = bind_check_dense(L, 4, "the types of span");
  size_t tags = tagger->weights.tags, stride = tagger->weights.stride, pairs = tags * stride;
  bind_check_shape(L, transitions, tags, tags, "the transitions");
  bind_check_cells(L, 2, "the transitions");
  bind_check_shape(L, legal, tags + 1, tags + 1, "the legal steps");
  bind_check_shape(L, types, pc_min_size(types->rows, tags), 4, "the types of span");
  size_t outside = bind_check_size(L, 5, 1, tags, "the tag outside spans") - 1;
  decoder *out = bind_new_object(L, sizeof *out, BUFFER, DECODER);
  out->tagger = tagger;
  lua_pushvalue(L, 1);
  lua_setiuservalue(L, 6, TAGGER);
  out->graph = pc_graph_in(bind_keep_zeros(L, 6, GRAPH, 3 * pairs, sizeof(double)), tags);
  double *steps = bind_keep_zeros(L, 6, STEPS, 2 * pairs + 2 * tags, sizeof(double));
  out->grammar = (pc_grammar){.steps = steps,
                              .scored_steps = steps + pairs,
                              .start = steps + 2 * pairs,
                              .end = steps + 2 * pairs + tags,
                              .types = bind_keep_zeros(L, 6, TYPES, types->rows, sizeof(pc_span_type)),
                              .outside = (uint32_t)outside};
  bind_copy_padded(transitions, stride, out->graph.transitions);
  pc_graph_refresh(&out->graph);
  read_steps(legal, &out->graph, &out->grammar);
  read_types(L, types, tags, &out->grammar);
  return 1;
}

/* A lattice with the scores in it, and room for a path after it. Nothing may be allocated while it is used.
 */
static pc_lattice borrow_lattice(lua_State *L, decoder *self, const pc_example *example) {
  size_t stride = self->graph.stride;
  double bytes = (double)example->length * (double)(4 * stride * sizeof(double) + sizeof(uint32_t));
  pc_lattice lattice =
      pc_lattice_in(bind_borrow_buffer(L, 1, BUFFER, &self->buffer, bytes), example->length, stride);
  pc_score_example(&self->tagger->weights, example, lattice.potentials);
  return lattice;
}

static int marginals(lua_State *L) {
  decoder *self = luaL_checkudata(L, 1, DECODER);
  bind_short_sequence space;
  pc_example example = bind_read_sequence(L, self->tagger, &space);
  pc_matrix *out = bind_new_dense(L, example.length, self->graph.tags);
  pc_lattice lattice = borrow_lattice(L, self, &example);
  pc_forward_backward(&self->graph, &lattice, 0);
  for (size_t t = 0; t < out->rows; t++)
    memcpy(out->values + t * out->columns, lattice.marginals + t * self->graph.stride,
           out->columns * sizeof(double));
  lua_pop(L, 1);
  return 1;
}

enum { BY_TOKENS, BY_PATH, BY_SPANS };

/* Returns the loss to expect, unless only the tags are wanted. */
static double find_path(const decoder *self, const pc_lattice *lattice, int method, bool only_tags,
                        uint32_t *path) {
  const pc_graph *graph = &self->graph;
  if (method == BY_PATH) {
    memcpy(lattice->forward, lattice->potentials, lattice->length * graph->stride * sizeof(double));
    pc_best_path(graph, &self->grammar, lattice->forward, lattice->length, path);
  }
  pc_forward(graph, lattice);
  if (only_tags && method == BY_TOKENS && pc_find_dominant_path(graph, &self->grammar, lattice, path))
    return 0;
  pc_backward(graph, lattice);
  if (method == BY_PATH)
    return 1 - pc_path_probability(graph, lattice, path);
  return (method == BY_TOKENS ? pc_decode_tokens : pc_decode_spans)(graph, &self->grammar, lattice, path);
}

static int decode(lua_State *L) {
  static const char *const methods[] = {"tokens", "path", "spans", NULL};
  decoder *self = luaL_checkudata(L, 1, DECODER);
  enum { METHOD = 6, NAMES, ONLY_TAGS, PATH = 9 };
  bool only_tags = lua_toboolean(L, ONLY_TAGS);
  int method = luaL_checkoption(L, METHOD, NULL, methods);
  luaL_checktype(L, NAMES, LUA_TTABLE);
  bind_short_sequence space;
  pc_example example = bind_read_sequence(L, self->tagger, &space);
  lua_createtable(L, (int)example.length, 0);
  pc_lattice lattice = borrow_lattice(L, self, &example);
  uint32_t *path = (uint32_t *)(lattice.marginals + lattice.length * self->graph.stride);
  double loss = find_path(self, &lattice, method, only_tags, path);
  for (size_t t = 0; t < lattice.length; t++) {
    lua_rawgeti(L, NAMES, (lua_Integer)path[t] + 1);
    lua_rawseti(L, PATH, (lua_Integer)t + 1);
  }
  lua_pushvalue(L, PATH);
  if (only_tags)
    return 1;
  lua_pushnumber(L, fmin(fmax(loss, 0), 1));
  return 2;
}

void bind_add_decoder(lua_State *L) {
  static const luaL_Reg methods[] = {{"marginals", marginals}, {"decode", decode}, {NULL, NULL}};
  static const luaL_Reg functions[] = {{"decoder", new_decoder}, {NULL, NULL}};
  bind_register_type(L, DECODER, methods);
  luaL_setfuncs(L, functions, 0);
}
