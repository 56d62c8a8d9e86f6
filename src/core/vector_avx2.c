#include "core/vector.h"

#ifdef __x86_64__
#include <immintrin.h>

#define KERNELS pc_vector_avx2
#define NAME "avx2"
#define LANES 4
#define TILE_ROWS 6
#define TARGET __attribute__((target("avx2,fma")))
#define FUSED _mm256_fmadd_pd
#define SQUARE_ROOT _mm256_sqrt_pd
#define WIDEN(from) _mm256_cvtepi32_pd(_mm_cvtepi8_epi32(_mm_loadu_si32(from)))
#define FIRST(count) _mm256_cmpgt_epi64(_mm256_set1_epi64x((long long)(count)), _mm256_set_epi64x(3, 2, 1, 0))
#define LOAD_FIRST(from, count) _mm256_maskload_pd(from, FIRST(count))
#define STORE_FIRST(to, a, count) _mm256_maskstore_pd(to, FIRST(count), a)
#include "core/vector_template.h"
#endif
