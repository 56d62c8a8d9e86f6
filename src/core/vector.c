#include "core/vector.h"

const pc_vector_kernels *pc_vector_path(size_t index) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") && index-- == 0)
    return &pc_vector_avx512;
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && index-- == 0)
    return &pc_vector_avx2;
#endif
  return index == 0 ? &pc_vector_portable : NULL;
}

const pc_vector_kernels *pc_vector(void) {
  return pc_vector_path(0);
}
