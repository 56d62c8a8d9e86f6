/* A chain's transitions and grammar, which turn the scores of a sequence into marginals or tags. */
#include <math.h>
#include <string.h>

#include "binding/chain/chain.h"
#include "core/chain/decode.h"
#include "core/chain/lanes.h"

static const char DECODER[] = "pacile.chain.decoder";

typedef struct {
  pc_graph graph;
  pc_grammar grammar;
  bind_buffer buffer;
} decoder;

enum { GRAPH = 1, STEPS, TYPES, BUFFER };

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
  lua_settop(L, 4);
  const pc_matrix *transitions = bind_check_dense(L, 1, "the transitions"),
                  *legal = bind_check_dense(L, 2, "the legal steps"),
                  *types = bind_check_dense(L, 3, "the types of span");
  size_t tags = transitions->rows, stride = pc_stride_for(tags), pairs = tags * stride;
  if (tags == 0 || tags > PC_MOST_TAGS)
    bind_error(L, "a chain has from 1 to %d tags, not %zu", PC_MOST_TAGS, tags);
  bind_check_shape(L, transitions, tags, tags, "the transitions");
  bind_check_cells(L, 1, "the transitions");
  bind_check_shape(L, legal, tags + 1, tags + 1, "the legal steps");
  bind_check_shape(L, types, pc_min_size(types->rows, tags), 4, "the types of span");
  size_t outside = bind_check_size(L, 4, 1, tags, "the tag outside spans") - 1;
  decoder *out = bind_new_object(L, sizeof *out, BUFFER, DECODER);
  out->graph = pc_graph_in(bind_keep_zeros(L, 5, GRAPH, 3 * pairs, sizeof(double)), tags);
  double *steps = bind_keep_zeros(L, 5, STEPS, 2 * pairs + 2 * tags, sizeof(double));
  out->grammar = (pc_grammar){.steps = steps,
                              .scored_steps = steps + pairs,
                              .start = steps + 2 * pairs,
                              .end = steps + 2 * pairs + tags,
                              .types = bind_keep_zeros(L, 5, TYPES, types->rows, sizeof(pc_span_type)),
                              .outside = (uint32_t)outside};
  bind_copy_padded(transitions, stride, out->graph.transitions);
  pc_graph_refresh(&out->graph);
  read_steps(legal, &out->graph, &out->grammar);
  read_types(L, types, tags, &out->grammar);
  return 1;
}

static const pc_matrix *check_scores(lua_State *L, const decoder *self) {
  const pc_matrix *scores = bind_check_dense(L, 2, "the scores");
  bind_check_shape(L, scores, scores->rows > 0 ? scores->rows : 1, self->graph.tags, "the scores");
  return scores;
}

/* A lattice with the scores in it, and room for a path after it. Nothing may be allocated while it is used.
 */
static pc_lattice borrow_lattice(lua_State *L, decoder *self, const pc_matrix *scores) {
  size_t stride = self->graph.stride;
  double bytes = (double)scores->rows * (double)(4 * stride * sizeof(double) + sizeof(uint32_t));
  pc_lattice lattice =
      pc_lattice_in(bind_borrow_buffer(L, 1, BUFFER, &self->buffer, bytes), scores->rows, stride);
  bind_check_status(L, pc_all_finite(scores->values, pc_stored(scores)) ? PC_OK : PC_NOT_FINITE, "decoding");
  bind_copy_padded(scores, stride, lattice.potentials);
  return lattice;
}

static int marginals(lua_State *L) {
  decoder *self = luaL_checkudata(L, 1, DECODER);
  const pc_matrix *scores = check_scores(L, self);
  pc_matrix *out = bind_new_dense(L, scores->rows, scores->columns);
  pc_lattice lattice = borrow_lattice(L, self, scores);
  pc_forward_backward(&self->graph, &lattice, 0);
  for (size_t t = 0; t < out->rows; t++)
    memcpy(out->values + t * out->columns, lattice.marginals + t * self->graph.stride,
           out->columns * sizeof(double));
  lua_pop(L, 1);
  return 1;
}

enum { BY_TOKENS, BY_PATH, BY_SPANS };

/* Returns the loss to expect. */
static double find_path(const decoder *self, const pc_matrix *scores, const pc_lattice *lattice, int method,
                        uint32_t *path) {
  const pc_graph *graph = &self->graph;
  if (method == BY_PATH) {
    bind_copy_padded(scores, graph->stride, lattice->forward);
    pc_best_path(graph, &self->grammar, lattice->forward, lattice->length, path);
  }
  pc_forward_backward(graph, lattice, 0);
  if (method == BY_PATH)
    return 1 - pc_path_probability(graph, lattice, path);
  return (method == BY_TOKENS ? pc_decode_tokens : pc_decode_spans)(graph, &self->grammar, lattice, path);
}

static int decode(lua_State *L) {
  static const char *const methods[] = {"tokens", "path", "spans", NULL};
  decoder *self = luaL_checkudata(L, 1, DECODER);
  const pc_matrix *scores = check_scores(L, self);
  int method = luaL_checkoption(L, 3, NULL, methods);
  luaL_checktype(L, 4, LUA_TTABLE);
  lua_settop(L, 4);
  lua_createtable(L, (int)scores->rows, 0);
  pc_lattice lattice = borrow_lattice(L, self, scores);
  uint32_t *path = (uint32_t *)(lattice.marginals + lattice.length * self->graph.stride);
  double loss = find_path(self, scores, &lattice, method, path);
  for (size_t t = 0; t < lattice.length; t++) {
    lua_rawgeti(L, 4, (lua_Integer)path[t] + 1);
    lua_rawseti(L, 5, (lua_Integer)t + 1);
  }
  lua_pushvalue(L, 5);
  lua_pushnumber(L, fmin(fmax(loss, 0), 1));
  return 2;
}

void bind_add_decoder(lua_State *L) {
  static const luaL_Reg methods[] = {{"marginals", marginals}, {"decode", decode}, {NULL, NULL}};
  static const luaL_Reg functions[] = {{"decoder", new_decoder}, {NULL, NULL}};
  bind_register_type(L, DECODER, methods);
  luaL_setfuncs(L, functions, 0);
}
