#include "core/vector.h"

#ifdef __x86_64__
#include <immintrin.h>

#define KERNELS pc_vector_avx512
#define NAME "avx512"
#define LANES 8
#define TILE_ROWS 8
#define TARGET __attribute__((target("avx512f,avx512dq")))
#define FUSED _mm512_fmadd_pd
#define WIDEN(from) _mm512_cvtepi32_pd(_mm256_cvtepi8_epi32(_mm_loadu_si64(from)))
#define SQUARE_ROOT _mm512_sqrt_pd
#define FIRST(count) ((__mmask8)((1U << (count)) - 1))
#define LOAD_FIRST(from, count) _mm512_maskz_loadu_pd(FIRST(count), from)
#define STORE_FIRST(to, a, count) _mm512_mask_storeu_pd(to, FIRST(count), a)
#include "core/vector_template.h"
#endif
