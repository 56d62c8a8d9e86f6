#include "core/trees/ensemble.h"

#include <string.h>

#include "core/trees/by_node.h"
#include "core/trees/masks.h"
#include "core/trees/work.h"

static const uint32_t NO_NODE = UINT32_MAX;

static uint32_t shared_set(size_t last_left, bool missing_right) {
  return (uint32_t)(1 + 2 * last_left + missing_right) * PC_SET_WORDS;
}

static void write_shared_sets(uint32_t *sets) {
  memset(sets, 0, PC_SET_WORDS * sizeof *sets);
  for (size_t k = 0; k < (size_t)2 * PC_CODES; k++) {
    pc_rule rule = pc_threshold_rule(0, k / 2, k % 2);
    memcpy(sets + shared_set(k / 2, k % 2), rule.right, sizeof rule.right);
  }
}

static pc_node read_leaf(pc_ensemble *ensemble, pc_bytes *bytes, size_t terms) {
  pc_node leaf = {.first_term = (uint32_t)ensemble->term_count, .terms = (uint16_t)terms};
  pc_expect(bytes, terms <= ensemble->outputs);
  for (size_t k = 0, least_output = 0; k < terms && !bytes->damaged; k++) {
    pc_term term = {.output = (uint32_t)pc_read_varint(bytes)};
    uint32_t bits = (uint32_t)pc_read_fixed(bytes, sizeof bits);
    memcpy(&term.value, &bits, sizeof bits);
    pc_expect(bytes, term.output >= least_output && term.output < ensemble->outputs && isfinite(term.value));
    least_output = (size_t)term.output + 1;
    ensemble->has_later_terms |= term.output > 0;
    if (ensemble->terms)
      ensemble->terms[ensemble->term_count] = term;
    ensemble->term_count++;
  }
  return leaf;
}

static pc_node read_split(pc_ensemble *ensemble, pc_bytes *bytes, size_t feature, pc_node_kind kind) {
  pc_node split = {.set = (uint32_t)ensemble->word_count, .feature = (uint16_t)feature};
  pc_expect(bytes, feature < ensemble->binning->feature_count);
  if (bytes->damaged)
    return split;
  size_t codes = ensemble->binning->features[feature].codes;
  pc_expect(bytes, ensemble->binning->features[feature].is_category == (kind == PC_SET));
  if (kind != PC_SET) {
    size_t last_left = (size_t)pc_read_fixed(bytes, 1);
    pc_expect(bytes, last_left < codes);
    split.set = shared_set(last_left, kind == PC_MISSING_RIGHT);
  }
  for (size_t code = 0; kind == PC_SET && code < codes; code += 32) {
    uint32_t word = (uint32_t)pc_read_fixed(bytes, (pc_min_size(codes - code, 32) + 7) / 8);
    if (ensemble->sets)
      ensemble->sets[ensemble->word_count] = word;
    ensemble->word_count++;
  }
  return split;
}

/* Until a node is read, its `child` names the node to read after its subtree. */
static void read_tree(pc_ensemble *ensemble, pc_bytes *bytes) {
  pc_node *nodes = ensemble->nodes;
  uint32_t at = (uint32_t)ensemble->node_count++;
  if (nodes) {
    ensemble->roots[ensemble->tree_count] = at;
    nodes[at].child = NO_NODE;
  }
  ensemble->tree_count++;
  for (size_t unread = 1; unread > 0 && !bytes->damaged;) {
    size_t tag = pc_read_varint(bytes), number = tag / PC_NODE_KINDS;
    pc_node_kind kind = (pc_node_kind)(tag % PC_NODE_KINDS);
    bool is_leaf = kind == PC_LEAF;
    pc_node node = is_leaf ? read_leaf(ensemble, bytes, number) : read_split(ensemble, bytes, number, kind);
    node.child = is_leaf ? at : (uint32_t)ensemble->node_count;
    ensemble->node_count += is_leaf ? 0 : 2;
    unread = is_leaf ? unread - 1 : unread + 1;
    if (!nodes)
      continue;
    uint32_t after = nodes[at].child;
    nodes[at] = node;
    if (!is_leaf) {
      nodes[node.child].child = node.child + 1;
      nodes[node.child + 1].child = after;
    }
    at = is_leaf ? after : node.child;
  }
}

bool pc_ensemble_read(pc_ensemble *ensemble, pc_bytes bytes) {
  ensemble->tree_count = ensemble->node_count = ensemble->term_count = 0;
  ensemble->word_count = PC_SHARED_WORDS;
  /* Every node, term and word takes a byte at least, so their numbers fit in 32 bits. */
  pc_expect(&bytes, bytes.end - bytes.next <= INT32_MAX);
  if (ensemble->sets)
    write_shared_sets(ensemble->sets);
  while (pc_has_more(&bytes)) {
    size_t first_node = ensemble->node_count;
    read_tree(ensemble, &bytes);
    size_t leaves = (ensemble->node_count - first_node + 1) / 2;
    ensemble->most_leaves = leaves > ensemble->most_leaves ? leaves : ensemble->most_leaves;
  }
  if (ensemble->masks && !bytes.damaged)
    pc_masks_fill(ensemble);
  return !bytes.damaged;
}

void pc_ensemble_lay_out(pc_ensemble *ensemble, pc_arena *arena) {
  ensemble->offset = pc_reserve(arena, ensemble->outputs, 1, sizeof *ensemble->offset);
  ensemble->roots = pc_reserve(arena, ensemble->tree_count, 1, sizeof *ensemble->roots);
  /* A leaf looks up the first feature's code in the first set. */
  ensemble->sets = pc_reserve(arena, ensemble->word_count, 1, sizeof *ensemble->sets);
  ensemble->nodes = pc_reserve(arena, ensemble->node_count, 1, sizeof *ensemble->nodes);
  ensemble->terms = pc_reserve(arena, ensemble->term_count, 1, sizeof *ensemble->terms);
  pc_masks_lay_out(ensemble, arena);
}

/* A walk is a chain of loads that each wait for the last, so several run side by side, without branches. */
enum { LANES = 8 };

/* Each lane has its own codes, `step` bytes apart. */
static inline void walk(const pc_ensemble *ensemble, uint32_t at[LANES], const uint8_t *codes, size_t step) {
  const pc_node *nodes = ensemble->nodes;
  const uint32_t *sets = ensemble->sets;
  for (uint32_t moved = 1; moved;) {
    moved = 0;
#pragma GCC unroll 8
    for (size_t lane = 0; lane < LANES; lane++) {
      const pc_node *node = nodes + at[lane];
      moved |= node->set;
      at[lane] = node->child + pc_in_set(sets + node->set, codes[lane * step + node->feature]);
    }
  }
}

static inline void add_leaf(const pc_ensemble *ensemble, uint32_t at, double *sums) {
  const pc_node *leaf = ensemble->nodes + at;
  pc_add_terms(ensemble->terms + leaf->first_term, leaf->terms, sums);
}

/*
 * One row meets each node once, so most are out of the cache. Many trees go down a level together, and each
 * node is fetched a whole level before it is read. Every few levels, those at a leaf leave the list.
 */
static void add_trees_to_row(const pc_ensemble *ensemble, const uint8_t *codes, double *sums) {
  enum { TOGETHER = 128, LEVELS = 3 };
  const pc_node *nodes = ensemble->nodes;
  const uint32_t *sets = ensemble->sets;
  for (size_t first = 0; first < ensemble->tree_count; first += TOGETHER) {
    size_t count = pc_min_size(TOGETHER, ensemble->tree_count - first);
    uint32_t at[TOGETHER], walking[TOGETHER], trees[TOGETHER], moved[TOGETHER];
    for (uint32_t tree = 0; tree < count; tree++) {
      walking[tree] = ensemble->roots[first + tree];
      trees[tree] = tree;
      __builtin_prefetch(nodes + walking[tree]);
    }
    for (size_t left = count, kept = 0; left > 0; left = kept, kept = 0) {
      for (size_t level = 0; level < LEVELS; level++)
        for (size_t k = 0; k < left; k++) {
          const pc_node *node = nodes + walking[k];
          moved[k] = node->set;
          walking[k] = node->child + pc_in_set(sets + node->set, codes[node->feature]);
          __builtin_prefetch(nodes + walking[k]);
        }
      for (size_t k = 0; k < left; k++) {
        uint32_t tree = trees[k];
        at[tree] = walking[kept] = walking[k];
        trees[kept] = tree;
        kept += moved[k] != 0;
      }
    }
    for (size_t tree = 0; tree < count; tree++)
      __builtin_prefetch(ensemble->terms + nodes[at[tree]].first_term);
    for (size_t tree = 0; tree < count; tree++)
      add_leaf(ensemble, at[tree], sums);
  }
}

static size_t code_step(const pc_ensemble *ensemble) {
  return ensemble->binning->feature_count + 1; /* never 0: leaves read a code too */
}

/* One tree at a time, which then stays in the cache. rows is a multiple of LANES. */
static void add_trees_to_rows(const pc_ensemble *ensemble, const uint8_t *codes, size_t rows, double *sums) {
  size_t step = code_step(ensemble);
  for (size_t tree = 0; rows > 0 && tree < ensemble->tree_count; tree++)
    for (size_t i = 0; i < rows; i += LANES) {
      uint32_t at[LANES];
      for (size_t lane = 0; lane < LANES; lane++)
        at[lane] = ensemble->roots[tree];
      walk(ensemble, at, codes + i * step, step);
      for (size_t lane = 0; lane < LANES; lane++)
        add_leaf(ensemble, at[lane], sums + (i + lane) * ensemble->outputs);
    }
}

static void finish_row(const pc_ensemble *ensemble, double *sums) {
  for (size_t j = 0; j < ensemble->outputs; j++) {
    sums[j] *= ensemble->scale; /* a statement of its own, so that no compiler fuses it with the next */
    sums[j] += ensemble->offset[j];
  }
  pc_link_row(ensemble->link, sums, ensemble->outputs);
}

static void start_row(const pc_ensemble *ensemble, pc_row row, double *sums, uint8_t *codes) {
  codes[0] = 0;
  pc_encode_row(ensemble->binning, row, codes);
  memset(sums, 0, ensemble->outputs * sizeof *sums);
}

void pc_ensemble_predict_row(const pc_ensemble *ensemble, pc_row row, double *out, uint8_t *work) {
  start_row(ensemble, row, out, work);
  (ensemble->masks ? pc_masks_add_trees : add_trees_to_row)(ensemble, work, out);
  finish_row(ensemble, out);
}

typedef struct {
  const pc_ensemble *ensemble;
  const pc_matrix *x;
  double *out;
  uint8_t *codes;
} prediction;

static void predict_part(const void *job, pc_part part) {
  const prediction *given = job;
  const pc_ensemble *ensemble = given->ensemble;
  pc_share share = pc_share_of(given->x->rows, part);
  size_t rows = share.end - share.first, together = ensemble->masks ? 0 : rows - rows % LANES;
  size_t outputs = ensemble->outputs, step = code_step(ensemble);
  uint8_t *codes = given->codes + share.first * step;
  double *sums = given->out + share.first * outputs;
  pc_matrix own = pc_row_range(given->x, share.first, rows);
  if (pc_by_node_suits(ensemble, &own)) {
    pc_by_node_sum(ensemble, &own, sums, codes);
    for (size_t i = 0; i < rows; i++)
      finish_row(ensemble, sums + i * outputs);
    return;
  }
  for (size_t i = 0; i < together; i++)
    start_row(ensemble, pc_row_at(given->x, share.first + i), sums + i * outputs, codes + i * step);
  add_trees_to_rows(ensemble, codes, together, sums);
  for (size_t i = 0; i < together; i++)
    finish_row(ensemble, sums + i * outputs);
  for (size_t i = together; i < rows; i++)
    pc_ensemble_predict_row(ensemble, pc_row_at(given->x, share.first + i), sums + i * outputs, codes);
}

size_t pc_ensemble_work_size(const pc_ensemble *ensemble, size_t rows) {
  return rows * code_step(ensemble);
}

void pc_ensemble_predict(const pc_ensemble *ensemble, const pc_matrix *x, double *out, uint8_t *work) {
  const double visits_per_walk = 20;
  pc_share_visits(predict_part, &(prediction){ensemble, x, out, work},
                  visits_per_walk * (double)x->rows * (double)ensemble->tree_count, x->rows / LANES);
}

typedef struct {
  const pc_ensemble *ensemble;
  const pc_block *block;
  pc_span rows;
  double *scores;
  uint8_t *codes;
} addition;

static void add_part(const void *job, pc_part part) {
  const addition *given = job;
  const pc_ensemble *ensemble = given->ensemble;
  pc_share share = pc_share_of(given->rows.end - given->rows.first, part);
  size_t first = given->rows.first + share.first, rows = share.end - share.first, step = code_step(ensemble);
  uint8_t *codes = given->codes + share.first * step;
  double *sums = given->scores + first * ensemble->outputs;
  for (size_t i = 0; i < rows; i++) {
    codes[i * step] = 0;
    pc_block_row(given->block, first + i, codes + i * step);
  }
  add_trees_to_rows(ensemble, codes, rows - rows % LANES, sums);
  for (size_t i = rows - rows % LANES; i < rows; i++)
    add_trees_to_row(ensemble, codes + i * step, sums + i * ensemble->outputs);
}

void pc_ensemble_add(const pc_ensemble *ensemble, const pc_block *block, pc_span rows, double *scores,
                     uint8_t *work) {
  const double visits_per_walk = 20;
  size_t count = rows.end - rows.first;
  pc_share_visits(add_part, &(addition){ensemble, block, rows, scores, work},
                  visits_per_walk * (double)count * (double)ensemble->tree_count, count / LANES);
}
