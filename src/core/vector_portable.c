#include <math.h>

#define KERNELS pc_vector_portable
#define NAME "portable"
#define LANES 2
#define TILE_ROWS 4
#define TARGET
#define FUSED(a, b, c) ((a) * (b) + (c))
#define WIDEN(from) ((lanes){(from)[0], (from)[1]})
#define SQUARE_ROOT(a) ((lanes){sqrt((a)[0]), sqrt((a)[1])})
#define LOAD_FIRST(from, count) ((lanes){*(from), 0})
#define STORE_FIRST(to, a, count) (*(to) = (a)[0])
#include "core/vector_template.h"
