#include "core/arborescence.h"

typedef struct {
  pc_tree_work work;
  uint32_t size, count; /* the root and the words; and the nodes so far */
  double root_cost;
} graph;

/* The cycle's gain from each source is the most that a member would gain by taking it in place of its own. */
static uint32_t contract(graph *g, const uint32_t *members, size_t count) {
  pc_tree_node *nodes = g->work.nodes;
  uint32_t node = g->count++, *entries = g->work.entries + (size_t)(node - g->size) * g->size;
  double *gains = g->work.gains + (size_t)(node - g->size) * g->size;
  for (size_t k = count; k-- > 0;) {
    pc_tree_node *member = nodes + members[k];
    double chosen = member->gains[member->source];
    for (uint32_t source = 0; source < g->size; source++)
      if (k + 1 == count || member->gains[source] - chosen > gains[source]) {
        gains[source] = member->gains[source] - chosen;
        entries[source] = member->entries ? member->entries[source] : members[k];
      }
    member->within = node;
  }
  for (uint32_t source = 0; source < g->size; source++)
    nodes[source].top = nodes[nodes[source].top].within ? node : nodes[source].top;
  nodes[node] = (pc_tree_node){.gains = gains, .entries = entries};
  return node;
}

static uint32_t best_source(const graph *g, uint32_t node) {
  const double *gains = g->work.nodes[node].gains;
  double most = gains[0] - g->root_cost;
  uint32_t best = 0;
  for (uint32_t source = 1; source < g->size; source++)
    if (gains[source] > most && g->work.nodes[source].top != node) {
      best = source;
      most = gains[source];
    }
  return best;
}

/* Follows each node's best source until it meets the root's tree, and contracts each cycle on the way. */
static void grow(graph *g, uint32_t node) {
  pc_tree_node *nodes = g->work.nodes;
  uint32_t *path = g->work.path, length = 0;
  while (!nodes[node].is_rooted) {
    if (nodes[node].place > 0) {
      uint32_t first = nodes[node].place - 1;
      node = contract(g, path + first, length - first);
      length = first;
    }
    path[length++] = node;
    nodes[node].place = length;
    nodes[node].source = best_source(g, node);
    node = nodes[nodes[node].source].top;
  }
  for (uint32_t k = 0; k < length; k++)
    nodes[path[k]].is_rooted = true;
}

/* Returns the number of roots. */
static size_t best_forest(const pc_matrix *gains, pc_tree_work work, double root_cost, uint32_t *heads) {
  graph g = {work, (uint32_t)gains->columns, (uint32_t)gains->columns, root_cost};
  pc_tree_node *nodes = work.nodes;
  nodes[0] = (pc_tree_node){.is_rooted = true};
  for (uint32_t word = 1; word < g.size; word++)
    nodes[word] = (pc_tree_node){.gains = gains->values + (size_t)(word - 1) * g.size, .top = word};
  for (uint32_t word = 1; word < g.size; word++)
    grow(&g, nodes[word].top);
  /* The arc that enters a cycle takes the place of those that entered what it passes through. */
  size_t roots = 0;
  for (uint32_t node = g.count - 1; node > 0; node--) {
    if (nodes[node].is_replaced)
      continue;
    uint32_t source = nodes[node].source, inner = nodes[node].entries ? nodes[node].entries[source] : node;
    heads[inner - 1] = source;
    roots += source == 0;
    for (; inner != node; inner = nodes[inner].within)
      nodes[inner].is_replaced = true;
  }
  return roots;
}

void pc_best_tree(const pc_matrix *gains, pc_tree_work work, uint32_t *heads) {
  if (best_forest(gains, work, 0, heads) > 1)
    best_forest(gains, work, (double)gains->columns, heads);
}
