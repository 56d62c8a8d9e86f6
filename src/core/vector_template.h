/*
 * The vector kernels, written once for any width. The file that includes this one defines:
 *   LANES, TILE_ROWS   doubles in a vector, and rows of a product kept in registers
 *   TARGET             the attribute that enables the instruction set
 *   FUSED(a, b, c)     a * b + c
 *   SQUARE_ROOT(a), LOAD_FIRST(from, count), STORE_FIRST(to, a, count), for a count below LANES
 *   WIDEN(from)        the signed bytes there as a vector of doubles
 *   KERNELS, NAME      the table to define, and its name
 */
#include <string.h>

#include "core/vector.h"

typedef double lanes __attribute__((vector_size(LANES * sizeof(double))));
typedef uint64_t lane_bits __attribute__((vector_size(LANES * sizeof(double))));

#define INLINE static inline __attribute__((always_inline)) TARGET
#ifndef UNROLL
#define UNROLL _Pragma("GCC unroll 24")
#endif

enum { PAIR = 2 * LANES, QUAD = 4 * LANES, ROW_BLOCK = 24 * TILE_ROWS, LONGEST_RUN = 320 };

INLINE lanes splat(double value) {
  return value - (lanes){0};
}

INLINE lanes load(const double *from) {
  lanes value;
  memcpy(&value, from, sizeof value);
  return value;
}

INLINE void store(double *to, lanes value) {
  memcpy(to, &value, sizeof value);
}

/* These two touch at most count cells. */
INLINE lanes load_some(const double *from, size_t count) {
  return count >= LANES ? load(from) : (lanes)LOAD_FIRST(from, count);
}

INLINE void store_some(double *to, lanes value, size_t count) {
  if (count >= LANES)
    store(to, value);
  else
    STORE_FIRST(to, value, count);
}

INLINE lanes choose(lane_bits mask, lanes if_set, lanes otherwise) {
  return (lanes)((mask & (lane_bits)if_set) | (~mask & (lane_bits)otherwise));
}

INLINE double total(lanes value) {
  double cells[LANES];
  store(cells, value);
  UNROLL for (size_t half = LANES / 2; half > 0; half /= 2) {
    UNROLL for (size_t lane = 0; lane < half; lane++) cells[lane] += cells[lane + half];
  }
  return cells[0];
}

/* Products */

typedef struct {
  pc_strided a;
  const double *panel; /* inner rows of b, each with whole vectors to read */
  size_t panel_step, inner;
  double *out, *next_out; /* the latter is prefetched */
  size_t out_step, width;
  bool adding, resuming; /* to what `out` holds: add the sums, or start from it */
  const double *ahead;   /* where to prefetch, a step for each row of the panel */
  size_t ahead_step;
} tile;

/* All but t are constants at each call, so the sums stay in registers. */
INLINE void multiply_tile(const tile *t, size_t rows, size_t vectors, bool prefetches) {
  lanes sum[TILE_ROWS][2];
  UNROLL for (size_t i = 0; i < TILE_ROWS; i++) sum[i][0] = sum[i][1] = splat(0);
  UNROLL for (size_t i = 0; i < rows; i++) {
    __builtin_prefetch(t->next_out + i * t->out_step, 1);
    UNROLL for (size_t v = 0; v < vectors; v++) {
      if (t->resuming)
        sum[i][v] = load_some(t->out + i * t->out_step + v * LANES, t->width - v * LANES);
    }
  }
  const double *a = t->a.values, *b = t->panel;
  for (size_t k = 0; k < t->inner; k++) {
    if (prefetches)
      __builtin_prefetch(t->ahead + k * t->ahead_step, 0, 2);
    lanes left = load(b + k * t->panel_step),
          right = vectors > 1 ? load(b + k * t->panel_step + LANES) : left;
    UNROLL for (size_t i = 0; i < rows; i++) {
      lanes factor = splat(a[i * t->a.row_step + k * t->a.column_step]);
      sum[i][0] = FUSED(factor, left, sum[i][0]);
      if (vectors > 1)
        sum[i][1] = FUSED(factor, right, sum[i][1]);
    }
  }
  UNROLL for (size_t i = 0; i < rows; i++) {
    UNROLL for (size_t v = 0; v < vectors; v++) {
      double *out = t->out + i * t->out_step + v * LANES;
      size_t count = t->width - v * LANES;
      store_some(out, t->adding ? load_some(out, count) + sum[i][v] : sum[i][v], count);
    }
  }
}

static TARGET void multiply_any_tile(const tile *t, size_t rows) {
  if (rows == TILE_ROWS && t->width > LANES && t->ahead_step == 0) {
    multiply_tile(t, TILE_ROWS, 2, false);
    return;
  }
  UNROLL for (size_t fixed = 1; fixed <= TILE_ROWS; fixed++) {
    if (rows == fixed && t->width > LANES)
      multiply_tile(t, fixed, 2, true);
    else if (rows == fixed)
      multiply_tile(t, fixed, 1, true);
  }
}

static TARGET void pack_panel(pc_strided b, size_t inner, size_t width, double *panel) {
  for (size_t k = 0; k < inner; k++) {
    const double *row = b.values + k * b.row_step;
    bool contiguous = b.column_step == 1;
    store(panel + k * PAIR, contiguous ? load_some(row, width) : splat(0));
    store(panel + k * PAIR + LANES,
          contiguous && width > LANES ? load_some(row + LANES, width - LANES) : splat(0));
    for (size_t j = 0; j < width && !contiguous; j++)
      panel[k * PAIR + j] = row[j * b.column_step];
  }
}

static pc_strided from_cell(pc_strided x, size_t i, size_t j) {
  return (pc_strided){x.values + i * x.row_step + j * x.column_step, x.row_step, x.column_step};
}

typedef struct {
  bool adding, resuming;
  bool lower; /* leaves out the tiles that lie wholly above the diagonal */
  size_t first_row;
  pc_row next; /* cells to prefetch */
} block_plan;

static TARGET void multiply_block(pc_strided a, pc_strided b, size_t inner, pc_matrix out, block_plan plan) {
  enum { PREFETCH_STEP = 3 }; /* slow enough for memory to keep up */
  /* Rows of b that lie far apart would not stay in the cache from one tile to the next. */
  bool repays_packing = !plan.lower && b.row_step > QUAD && out.rows >= (size_t)4 * TILE_ROWS;
  size_t share = repays_packing ? 1 + inner * TILE_ROWS / out.rows : 0;
  _Alignas(64) double packed[LONGEST_RUN * PAIR];
  for (size_t j = 0, fetched = 0; j < (plan.lower ? out.rows : out.columns); j += PAIR) {
    tile t = {.panel = from_cell(b, 0, j).values,
              .panel_step = b.row_step,
              .inner = inner,
              .out_step = out.columns,
              .adding = plan.adding,
              .resuming = plan.resuming,
              .width = pc_min_size(PAIR, out.columns - j)};
    if (b.column_step != 1 || t.width % LANES != 0 || repays_packing) {
      pack_panel(from_cell(b, 0, j), inner, t.width, packed);
      t.panel = packed;
      t.panel_step = PAIR;
    }
    for (size_t i = plan.lower && j > plan.first_row ? j : plan.first_row, asked = 0; i < out.rows;
         i += TILE_ROWS) {
      t.a = from_cell(a, i, 0);
      t.out = out.values + i * out.columns + j;
      t.next_out =
          t.out + t.width - 1 + (i + TILE_ROWS + TILE_ROWS <= out.rows ? TILE_ROWS * out.columns : 0);
      t.ahead_step = fetched + inner * PREFETCH_STEP <= plan.next.count ? PREFETCH_STEP : 0;
      t.ahead = t.ahead_step ? plan.next.values + fetched : t.panel;
      fetched += inner * t.ahead_step;
      /* Each tile asks for a share of the next panel. */
      for (size_t end = pc_min_size(asked + share, inner); asked < end; asked++)
        __builtin_prefetch(from_cell(b, asked, pc_min_size(j + PAIR + PAIR, out.columns) - 1).values, 0, 2);
      multiply_any_tile(&t, pc_min_size(TILE_ROWS, out.rows - i));
    }
  }
}

static TARGET void multiply(pc_strided a, pc_strided b, size_t inner, bool adding, pc_matrix *out) {
  size_t runs = 1 + inner / LONGEST_RUN, run = adding ? PC_INNER_BLOCK : 1 + inner / runs;
  for (size_t i = 0, rows = 0; i < out->rows; i += rows) {
    /* The last few rows would not repay reading b again. */
    rows = out->rows - i < ROW_BLOCK + ROW_BLOCK / 2 ? out->rows - i : ROW_BLOCK;
    for (size_t k = 0; k < inner; k += run)
      multiply_block(from_cell(a, i, k), from_cell(b, k, 0), pc_min_size(run, inner - k),
                     pc_row_range(out, i, rows),
                     (block_plan){.adding = adding, .resuming = !adding && k > 0});
  }
}

static TARGET void add_gram(const pc_matrix *x, size_t first_row, pc_matrix *out) {
  for (size_t k = 0; k < x->rows; k += PC_INNER_BLOCK) {
    pc_matrix block = pc_row_range(x, k, pc_min_size(PC_INNER_BLOCK, x->rows - k));
    size_t end = k + block.rows;
    pc_row next = {pc_min_size(PC_INNER_BLOCK, x->rows - end) * x->columns, x->values + end * x->columns,
                   NULL};
    multiply_block((pc_strided){block.values, 1, x->columns}, (pc_strided){block.values, x->columns, 1},
                   block.rows, *out,
                   (block_plan){.adding = true, .lower = true, .first_row = first_row, .next = next});
  }
}

INLINE void combine_columns(pc_row row, const pc_matrix *b, size_t j, size_t vectors, double *out) {
  size_t last = b->columns - j - (vectors - 1) * LANES;
  lanes sum[4];
  UNROLL for (size_t v = 0; v < vectors; v++) sum[v] = splat(0);
  for (size_t k = 0; k < row.count; k++) {
    const double *source = b->values + pc_column_of(row, k) * b->columns + j;
    UNROLL for (size_t v = 0; v < vectors; v++) sum[v] =
        FUSED(splat(row.values[k]), load_some(source + v * LANES, v + 1 < vectors ? LANES : last), sum[v]);
  }
  UNROLL for (size_t v = 0; v < vectors; v++) {
    size_t count = v + 1 < vectors ? LANES : last;
    store_some(out + j + v * LANES, load_some(out + j + v * LANES, count) + sum[v], count);
  }
}

static TARGET void combine_rows(pc_row row, const pc_matrix *b, double *out) {
  for (size_t j = 0; j < b->columns; j += QUAD) {
    size_t vectors = pc_min_size(4, (b->columns - j + LANES - 1) / LANES);
    UNROLL for (size_t fixed = 1; fixed <= 4; fixed++) {
      if (vectors == fixed)
        combine_columns(row, b, j, fixed, out);
    }
  }
}

static TARGET double dot(const double *a, const double *b, size_t count) {
  lanes sum[4] = {splat(0), splat(0), splat(0), splat(0)};
  size_t k = 0;
  for (; k + QUAD <= count; k += QUAD) {
    UNROLL for (size_t v = 0; v < 4; v++) sum[v] =
        FUSED(load(a + k + v * LANES), load(b + k + v * LANES), sum[v]);
  }
  for (; k < count; k += LANES)
    sum[0] = FUSED(load_some(a + k, count - k), load_some(b + k, count - k), sum[0]);
  return total((sum[0] + sum[1]) + (sum[2] + sum[3]));
}

static TARGET void add_scaled(double *target, const double *source, double factor, size_t count) {
  for (size_t k = 0; k < count; k += LANES)
    store_some(target + k,
               FUSED(splat(factor), load_some(source + k, count - k), load_some(target + k, count - k)),
               count - k);
}

static TARGET void add_levels(double *restrict target, const int8_t *restrict levels, double factor,
                              size_t count) {
  size_t k = 0;
  for (; k + LANES <= count; k += LANES) {
    lanes terms = WIDEN(levels + k) * factor;
    store(target + k, load(target + k) + terms);
  }
  for (; k < count; k++)
    target[k] += factor * levels[k];
}

static TARGET void recur_and_square(double *state, double decay, const double *input, double *sums,
                                    double weight, size_t count) {
  for (size_t k = 0; k < count; k += LANES) {
    lanes next = FUSED(splat(decay), load_some(state + k, count - k), load_some(input + k, count - k));
    store_some(state + k, next, count - k);
    store_some(sums + k, FUSED(next * weight, next, load_some(sums + k, count - k)), count - k);
  }
}

static TARGET void sum_distances(const pc_matrix *a, const double *b, double sums[2]) {
  lanes distances = splat(0), squares = splat(0);
  for (size_t j = 0; j < a->columns; j += LANES) {
    lanes square = splat(0);
    for (size_t at = j; at < a->rows * a->columns; at += a->columns) {
      lanes gap = load_some(a->values + at, a->columns - j) - load_some(b + at, a->columns - j);
      square = FUSED(gap, gap, square);
    }
    distances += (lanes)SQUARE_ROOT(square);
    squares += square;
  }
  sums[0] = total(distances);
  sums[1] = total(squares);
}

/* Functions of each cell */

/* The coefficients run from the highest power down. */
INLINE lanes polynomial(lanes x, const double *coefficients, size_t count) {
  lanes value = splat(coefficients[0]);
  UNROLL for (size_t k = 1; k < count; k++) value = FUSED(value, x, splat(coefficients[k]));
  return value;
}

/* x = n ln 2 + r with |r| <= (ln 2)/2; e^r by its Taylor series, and 2^n by its bits. */
INLINE lanes exp_lanes(lanes x) {
  static const double TAYLOR[] = {
      1. / 6227020800, 1. / 479001600, 1. / 39916800, 1. / 3628800, 1. / 362880, 1. / 40320, 1. / 5040,
      1. / 720,        1. / 120,       1. / 24,       1. / 6,       1. / 2,      1,          1};
  const double log2_e = 0x1.71547652b82fep0, ln2_high = 0x1.62e42feep-1, ln2_low = 0x1.a39ef35793c76p-33;
  const double rounder = 0x1.8p52;
  lane_bits underflows = (lane_bits)(x < splat(-707));
  x = choose(underflows, splat(0), x);
  lanes shifted = FUSED(x, splat(log2_e), splat(rounder)), n = shifted - rounder;
  lanes r = FUSED(n, splat(-ln2_low), FUSED(n, splat(-ln2_high), x));
  lanes power_of_two = (lanes)(((lane_bits)shifted + 1023) << 52);
  return choose(underflows, splat(0), polynomial(r, TAYLOR, sizeof TAYLOR / sizeof *TAYLOR) * power_of_two);
}

static TARGET void exp_cells(double *values, size_t count) {
  for (size_t k = 0; k < count; k += LANES)
    store_some(values + k, exp_lanes(load_some(values + k, count - k)), count - k);
}

static TARGET void rbf(double *dots, const double *squares, double square, double gamma, size_t count) {
  /* Values this small change no sum, and their products would be subnormal, which is slow. */
  const double negligible_exponent = 230;
  for (size_t k = 0; k < count; k += LANES) {
    lanes exponent =
        gamma * (square + load_some(squares + k, count - k) - 2 * load_some(dots + k, count - k));
    /* A NaN is a distance that overflowed. A negative one is rounding. */
    lane_bits matters = (lane_bits)(exponent < splat(negligible_exponent));
    lanes value = exp_lanes(choose(matters & (lane_bits)(exponent > splat(0)), -exponent, splat(0)));
    store_some(dots + k, choose(matters, value, splat(0)), count - k);
  }
}

static TARGET void sqrt_cells(double *values, size_t count) {
  for (size_t k = 0; k < count; k += LANES)
    store_some(values + k, SQUARE_ROOT(load_some(values + k, count - k)), count - k);
}

/*
 * For a >= 0, Φ(−a) = exp(−a²/2) P(t)/(a + 4) with t = (a − 4)/(a + 4). P is smooth on [−1, 1]; this is its
 * Chebyshev series to degree 23, in powers of t. Past a = 37 the tail counts as zero, so nothing is
 * subnormal.
 */
static TARGET void normal_cdf(double *values, double *density, size_t count) {
  static const double TAIL[] = {
      -7.772905519232154e-11, -1.7163965821964667e-09, -8.201950549846515e-10,  1.6219113604165613e-08,
      1.83986207957787e-08,   -7.914107243323087e-08,  -1.60517342806088e-07,   2.6520798195406314e-07,
      1.0254042119584028e-06, -6.25343901944575e-07,   -5.921942141057457e-06,  7.14805540887653e-07,
      3.514522586414692e-05,  -1.9077437199856993e-06, -0.00023109504207750176, 0.00013334422300575866,
      0.0016308184706589014,  -0.003479692358264212,   -0.00754018896763604,    0.060396574890453074,
      -0.18652185795962528,   0.3871374007422246,      -0.6078966419718925,     0.7552851304157515};
  const double peak = 0.3989422804014327;
  for (size_t k = 0; k < count; k += LANES) {
    lanes z = load_some(values + k, count - k);
    lane_bits negative = (lane_bits)(z < splat(0));
    lanes a = choose(negative, -z, z);
    a = choose((lane_bits)(a > splat(37)), splat(40), a);
    lanes bell = exp_lanes(-0.5 * a * a), reciprocal = 1 / (a + 4);
    lanes tail = bell * (reciprocal * polynomial((a - 4) * reciprocal, TAIL, sizeof TAIL / sizeof *TAIL));
    store_some(values + k, choose(negative, tail, 1 - tail), count - k);
    if (density)
      store_some(density + k, bell * peak, count - k);
  }
}

static TARGET void intersect(const uint32_t *const *sets, size_t count, size_t first, uint32_t *out) {
  enum { WORDS = sizeof(lane_bits) / sizeof *out, VECTORS = PC_SET_RUN / WORDS };
  lane_bits kept[VECTORS];
  UNROLL for (size_t k = 0; k < VECTORS; k++) kept[k] = ~(lane_bits){0};
  for (size_t set = 0; set < count; set++) {
    UNROLL for (size_t k = 0; k < VECTORS; k++) {
      lane_bits bits;
      memcpy(&bits, sets[set] + first + WORDS * k, sizeof bits);
      kept[k] &= bits;
    }
  }
  UNROLL for (size_t k = 0; k < VECTORS; k++) memcpy(out + WORDS * k, kept + k, sizeof *kept);
}

/* The number that eight digits spell, a byte each. Neighbours merge into two, four and eight of them. */
INLINE lanes merge_digits(lane_bits words) {
  typedef uint32_t halves __attribute__((vector_size(sizeof(lanes))));
  halves twos = (halves)words * (1 + (10 << 8)) >> 8 & 0x00FF00FF;
  lane_bits fours = (lane_bits)(twos * (1 + (100 << 16)) >> 16), whole = (lane_bits)splat(0x1p52);
  return ((lanes)((fours & 0xFFFF) | whole) - 0x1p52) * 10000 + ((lanes)(fours >> 32 | whole) - 0x1p52);
}

INLINE lane_bits load_bits(const uint64_t *from) {
  lane_bits bits;
  memcpy(&bits, from, sizeof bits);
  return bits;
}

static TARGET size_t read_decimals(const pc_short_cells *cells, size_t count, char mark, double *values) {
  const uint64_t each = 0x0101010101010101;
  lane_bits faults[PC_SHORT_CELLS / LANES], any = {0};
  for (size_t k = 0; k < count; k += LANES) {
    lane_bits word = (load_bits(cells->words + k) ^ each * '0') << (64 - 8 * load_bits(cells->lengths + k));
    /* A 1 in the first byte that is no digit, which must be the mark, and not last. */
    lane_bits others = (word | (word + each * 6)) & each * 0x10, unit = (others & -others) >> 4;
    lane_bits at_mark = (unit << 8) - unit, has_no_mark = (unit - 1) >> 63;
    word ^= at_mark & each * (unsigned char)(mark ^ '0');
    any |= faults[k / LANES] = (word & at_mark) | unit >> 56 | ((word | (word + each * 6)) & each * 0xF0);
    /* The digits before the mark move up over it. That 1 then spells the power of ten to divide by. */
    lane_bits whole = word & (unit - 1 + has_no_mark);
    lanes size = merge_digits(word - whole + (whole << 8)) / merge_digits(unit | has_no_mark << 56);
    store_some(values + k, (lanes)((lane_bits)size | load_bits(cells->signs + k) << 63), count - k);
  }
  uint64_t fault = 0;
  for (size_t lane = 0; lane < LANES; lane++)
    fault |= any[lane];
  size_t read = fault ? 0 : count;
  while (read < count && !faults[read / LANES][read % LANES])
    read++;
  return read;
}

static TARGET void divide(double *values, const double *divisors, bool is_one, size_t count) {
  size_t k = 0;
  for (; k + LANES <= count; k += LANES)
    store(values + k, load(values + k) / (is_one ? splat(*divisors) : load(divisors + k)));
  for (; k < count; k++)
    values[k] /= divisors[is_one ? 0 : k];
}

#include "core/digest_template.h"

const pc_vector_kernels KERNELS = {
    NAME,       LANES,      multiply,         add_gram,      combine_rows, dot,
    add_scaled, add_levels, recur_and_square, sum_distances, exp_cells,    sqrt_cells,
    rbf,        normal_cdf, intersect,        read_decimals, divide,       sum_terms,
    fold,       sum_digests};
