#include "core/rng.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

/* Where the tail begins, for 256 layers of equal area. */
static const double TAIL_START = 3.654152885361009;

/* SplitMix64 spreads nearby seeds over the whole state. Each stream takes its next four outputs. */
static void seed_state(uint64_t state[4], uint64_t seed, size_t stream) {
  for (size_t k = 0; k < 4; k++) {
    uint64_t mixed = seed + (4 * (uint64_t)stream + k + 1) * 0x9E3779B97F4A7C15U;
    mixed = (mixed ^ (mixed >> 30)) * 0xBF58476D1CE4E5B9U;
    mixed = (mixed ^ (mixed >> 27)) * 0x94D049BB133111EBU;
    state[k] = mixed ^ (mixed >> 31);
  }
}

void pc_rng_seed(pc_rng *rng, uint64_t seed) {
  memset(rng, 0, sizeof *rng);
  seed_state(rng->state, seed, 0);
}

static inline uint64_t rotate(uint64_t bits, int by) {
  return (bits << by) | (bits >> (64 - by));
}

static inline uint64_t next_bits(uint64_t state[4]) {
  uint64_t result = rotate(state[0] + state[3], 23) + state[0], shifted = state[1] << 17;
  state[2] ^= state[0];
  state[3] ^= state[1];
  state[1] ^= state[2];
  state[0] ^= state[3];
  state[2] ^= shifted;
  state[3] = rotate(state[3], 45);
  return result;
}

static double next_uniform(uint64_t state[4]) {
  return (double)(next_bits(state) >> 11) * 0x1p-53;
}

double pc_rng_uniform(pc_rng *rng) {
  return next_uniform(rng->state);
}

uint64_t pc_rng_below(pc_rng *rng, uint64_t limit) {
  uint64_t uneven = (0 - limit) % limit, bits = next_bits(rng->state);
  while (bits < uneven)
    bits = next_bits(rng->state);
  return bits % limit;
}

static double bell(double x) {
  return exp(-0.5 * x * x);
}

/* Layer k spans ±edge[k], between the density's heights at edge[k] and edge[k + 1]. Layer 0 holds the tail.
 */
static void need_layers(pc_rng *rng) {
  double *edge = rng->edge, *height = rng->height;
  if (edge[0] != 0)
    return;
  double area = TAIL_START * bell(TAIL_START) + sqrt(M_PI_2) * erfc(TAIL_START * M_SQRT1_2);
  edge[0] = area / bell(TAIL_START);
  edge[1] = TAIL_START;
  for (size_t k = 2; k < PC_ZIGGURAT_LAYERS; k++)
    edge[k] = sqrt(-2 * log(area / edge[k - 1] + bell(edge[k - 1])));
  edge[PC_ZIGGURAT_LAYERS] = 0;
  for (size_t k = 0; k <= PC_ZIGGURAT_LAYERS; k++)
    height[k] = bell(edge[k]);
}

static double draw_tail(uint64_t state[4]) {
  for (;;) {
    double excess = -log1p(-next_uniform(state)) / TAIL_START;
    if (-2 * log1p(-next_uniform(state)) > excess * excess)
      return TAIL_START + excess;
  }
}

/* Accepts or rejects a point outside its layer's inner box, about one draw in seventy. */
static bool accept_edge(const pc_rng *layers, uint64_t state[4], size_t layer, double *x) {
  if (layer == 0) {
    *x = copysign(draw_tail(state), *x);
    return true;
  }
  double low = layers->height[layer], high = layers->height[layer + 1];
  return low + next_uniform(state) * (high - low) < bell(*x);
}

static void draw_normals(const pc_rng *layers, uint64_t source[4], double *out, size_t count) {
  /* A local copy of the state stays in registers. */
  uint64_t state[4];
  memcpy(state, source, sizeof state);
  for (size_t k = 0; k < count;) {
    uint64_t bits = next_bits(state);
    size_t layer = bits % PC_ZIGGURAT_LAYERS;
    out[k] = (double)((int64_t)(bits >> 11) - ((int64_t)1 << 52)) * 0x1p-52 * layers->edge[layer];
    if (fabs(out[k]) < layers->edge[layer + 1]) {
      k++;
      continue;
    }
    memcpy(source, state, sizeof state);
    k += accept_edge(layers, source, layer, out + k);
    memcpy(state, source, sizeof state);
  }
  memcpy(source, state, sizeof state);
}

void pc_rng_normals(pc_rng *rng, double *out, size_t count) {
  need_layers(rng);
  draw_normals(rng, rng->state, out, count);
}

pc_rng_streams pc_rng_split(pc_rng *rng) {
  need_layers(rng);
  return (pc_rng_streams){rng, pc_rng_below(rng, (uint64_t)1 << 63)};
}

void pc_rng_stream_normals(pc_rng_streams streams, size_t index, double *out, size_t count) {
  uint64_t state[4];
  seed_state(state, streams.seed, index);
  draw_normals(streams.parent, state, out, count);
}
