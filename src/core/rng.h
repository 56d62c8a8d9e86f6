/* xoshiro256++, with a ziggurat for normal deviates. */
#ifndef PACILE_CORE_RNG_H
#define PACILE_CORE_RNG_H

#include <stddef.h>
#include <stdint.h>

enum { PC_ZIGGURAT_LAYERS = 256 };

typedef struct {
  uint64_t state[4];
  /* The layers live here because the core keeps no global state. All zero until first needed. */
  double edge[PC_ZIGGURAT_LAYERS + 1], height[PC_ZIGGURAT_LAYERS + 1];
} pc_rng;

void pc_rng_seed(pc_rng *rng, uint64_t seed);
/* Uniform on [0, 1). */
double pc_rng_uniform(pc_rng *rng);
/* Uniform on 0 .. limit - 1, without bias. limit is at least 1. */
uint64_t pc_rng_below(pc_rng *rng, uint64_t limit);
void pc_rng_normals(pc_rng *rng, double *out, size_t count);

/* Independent streams that threads can draw from at once, in any order. It borrows the generator's layers. */
typedef struct {
  const pc_rng *parent;
  uint64_t seed;
} pc_rng_streams;

pc_rng_streams pc_rng_split(pc_rng *rng);
/* The first `count` normal deviates of a stream. */
void pc_rng_stream_normals(pc_rng_streams streams, size_t index, double *out, size_t count);

#endif
