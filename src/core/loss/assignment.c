/*
 * Shortest augmenting paths. Each position has a price, and every placed item sits where its cost less the
 * price is least. Once all are placed, that proves the assignment optimal.
 */
#include "core/loss/assignment.h"

#include <stdbool.h>

#include "core/loss/order.h"

#define NONE UINT32_MAX

typedef struct {
  const double *cost;
  size_t n;
  double *price, *distance;   /* by position */
  uint32_t *position;         /* by item */
  uint32_t *item_at, *source; /* by position: its item, and where a search reached it from */
  uint32_t *queue;            /* of positions */
} assignment;

static double net_cost(const assignment *a, uint32_t item, uint32_t position) {
  return a->cost[item * a->n + position] - a->price[position];
}

static void put(const assignment *a, uint32_t item, uint32_t position) {
  a->position[item] = position;
  a->item_at[position] = item;
}

/* Offers the open positions a path through an item, and moves the nearest to the front of them. */
static uint32_t settle_nearest(const assignment *a, size_t settled, uint32_t item, double base) {
  size_t nearest = settled;
  double least = 0;
  for (size_t k = settled; k < a->n; k++) {
    uint32_t p = a->queue[k];
    double distance = base + net_cost(a, item, p);
    if (settled == 0 || distance < a->distance[p]) {
      a->distance[p] = distance;
      a->source[p] = item;
    }
    if (k == settled || a->distance[p] < least) {
      least = a->distance[p];
      nearest = k;
    }
  }
  uint32_t position = a->queue[nearest];
  a->queue[nearest] = a->queue[settled];
  a->queue[settled] = position;
  return position;
}

/* Dijkstra's search from a new item to the nearest free position; each item on the path then moves on. */
static void place(const assignment *a, uint32_t item) {
  size_t settled = 0;
  pc_count_up(a->queue, a->n);
  uint32_t end = settle_nearest(a, settled++, item, 0);
  while (a->item_at[end] != NONE)
    end = settle_nearest(a, settled++, a->item_at[end], a->distance[end] - net_cost(a, a->item_at[end], end));
  for (size_t k = 0; k < settled; k++)
    a->price[a->queue[k]] += a->distance[a->queue[k]] - a->distance[end];
  while (end != NONE) {
    uint32_t mover = a->source[end], left = a->position[mover];
    put(a, mover, end);
    end = left;
  }
}

static bool moves_freely(const assignment *a, uint32_t item, uint32_t position) {
  return net_cost(a, item, position) <= net_cost(a, item, a->position[item]);
}

/* Finds the positions that later items can vacate at no cost, by a chain of moves that ends where this item
 * is. The source of each is where its item goes. */
static void find_vacancies(const assignment *a, uint32_t item) {
  for (size_t p = 0; p < a->n; p++)
    a->source[p] = NONE;
  size_t count = 0;
  a->queue[count++] = a->position[item];
  for (size_t k = 0; k < count; k++) {
    for (uint32_t later = item + 1; later < a->n; later++) {
      uint32_t from = a->position[later];
      if (a->source[from] == NONE && moves_freely(a, later, a->queue[k])) {
        a->source[from] = a->queue[k];
        a->queue[count++] = from;
      }
    }
  }
}

/* Gives an item the lowest position that it has in any optimum that leaves the earlier items alone. */
static void break_ties(const assignment *a, uint32_t item) {
  uint32_t start = a->position[item];
  bool searched = false;
  for (uint32_t p = 0; p < start; p++) {
    if (a->item_at[p] < item || !moves_freely(a, item, p))
      continue;
    if (!searched)
      find_vacancies(a, item);
    searched = true;
    if (a->source[p] == NONE)
      continue;
    uint32_t mover = item;
    for (uint32_t to = p; to != NONE; to = a->source[to]) {
      uint32_t displaced = a->item_at[to];
      put(a, mover, to);
      mover = displaced;
    }
    return;
  }
}

const uint32_t *pc_assign(const double *cost, size_t n, double *reals, uint32_t *indices) {
  assignment a = {cost, n, reals, reals + n, indices, indices + n, indices + 2 * n, indices + 3 * n};
  /* Starting each price at its position's least cost shortens the searches. */
  for (size_t p = 0; p < n; p++) {
    a.price[p] = cost[p];
    a.position[p] = a.item_at[p] = NONE;
  }
  for (size_t item = 1; item < n; item++)
    for (size_t p = 0; p < n; p++)
      a.price[p] = cost[item * n + p] < a.price[p] ? cost[item * n + p] : a.price[p];
  for (uint32_t item = 0; item < n; item++)
    place(&a, item);
  for (uint32_t item = 0; item < n; item++)
    break_ties(&a, item);
  return a.position;
}
