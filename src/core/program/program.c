#include "core/program/program.h"

#include <string.h>

#include "core/columns.h"
#include "core/kernel.h"
#include "core/solvers/packed.h"
#include "core/vector.h"

static size_t most_cells(const pc_operation *operation, size_t cells, const pc_register *registers) {
  if (operation->kind <= PC_OP_FEATURES)
    return cells;
  return registers[operation->input].capacity +
         (operation->kind == PC_OP_JOIN ? registers[operation->other].capacity : 0);
}

static bool reads_sparse(const pc_operation *operation, pc_block_shape shape, const pc_register *registers) {
  if (operation->kind <= PC_OP_FEATURES)
    return shape.given ? pc_is_sparse(shape.given[operation->kind]) : operation->mostly_zeros;
  return registers[operation->input].is_sparse ||
         (operation->kind == PC_OP_JOIN && registers[operation->other].is_sparse);
}

void pc_program_lay_out(const pc_program *program, pc_block_shape shape, pc_register *registers,
                        pc_arena *arena) {
  size_t rows = shape.rows;
  for (size_t at = 0; at < program->count; at++) {
    const pc_operation *operation = &program->operations[at];
    bool from_sparse = reads_sparse(operation, shape, registers);
    pc_register own = {.storage = pc_dense(rows, operation->width, NULL),
                       .capacity = rows * operation->width,
                       .is_sparse = operation->is_sparse && from_sparse};
    own.is_borrowed = operation->kind <= PC_OP_FEATURES && shape.given && own.is_sparse == from_sparse;
    if (own.is_sparse)
      own.capacity = pc_min_size(own.capacity, most_cells(operation, shape.cells, registers));
    if (own.is_sparse && !own.is_borrowed) {
      own.storage.column = pc_reserve(arena, own.capacity, 1, sizeof *own.storage.column);
      own.storage.row_start = pc_reserve(arena, rows + 1, 1, sizeof *own.storage.row_start);
      if (own.storage.row_start)
        own.storage.row_start[0] = 0;
    }
    if (operation->kind > PC_OP_FEATURES && operation->kind <= PC_OP_SOLVE && !from_sparse &&
        program->operations[operation->input].last_reader == at && !registers[operation->input].is_borrowed)
      own.storage.values = registers[operation->input].storage.values;
    else if (!own.is_borrowed)
      own.storage.values = pc_reserve(arena, own.capacity, 1, sizeof *own.storage.values);
    own.matrix = own.storage;
    if (operation->kind == PC_OP_TREES)
      own.work = pc_reserve(arena, pc_ensemble_work_size(operation->ensemble, rows), 1, 1);
    registers[at] = own;
  }
}

/* The place of a column among rising ones, or else their count. */
static size_t place_of(const size_t *columns, size_t count, size_t column) {
  size_t first = 0;
  for (size_t left = count; left > 1; left -= left / 2)
    first += columns[first + left / 2] <= column ? left / 2 : 0;
  return count > 0 && columns[first] == column ? first : count;
}

static void select_row(const size_t *columns, pc_row row, pc_matrix *out, size_t i) {
  size_t end = pc_row_offset(out, i);
  if (!pc_is_sparse(out)) {
    for (size_t j = 0; j < out->columns; j++)
      out->values[end + j] = row.values[columns[j]];
    return;
  }
  for (size_t k = 0; k < row.count; k++) {
    size_t place = place_of(columns, out->columns, pc_column_of(row, k));
    if (place < out->columns) {
      out->column[end] = (uint32_t)place;
      out->values[end++] = row.values[k];
    }
  }
  out->row_start[i + 1] = end;
}

/* Writes the cells from `end` on, and returns the new end. */
static size_t append(pc_row row, size_t first_column, pc_matrix *out, size_t end) {
  memcpy(out->values + end, row.values, row.count * sizeof *row.values);
  for (size_t k = 0; pc_is_sparse(out) && k < row.count; k++)
    out->column[end + k] = (uint32_t)(first_column + pc_column_of(row, k));
  return end + row.count;
}

static void join_row(const pc_matrix *left, const pc_matrix *right, pc_matrix *out, size_t i) {
  size_t middle = append(pc_row_at(left, i), 0, out, pc_row_offset(out, i)),
         end = append(pc_row_at(right, i), left->columns, out, middle);
  if (pc_is_sparse(out))
    out->row_start[i + 1] = end;
}

static void solve_row(const double *lower, double *cells, size_t count) {
  const pc_vector_kernels *vector = pc_vector();
  for (size_t j = 0; j < count; j++, lower += count)
    cells[j] = (cells[j] - vector->dot(lower, cells, j)) / lower[j];
}

static void score_packed(const pc_operation *operation, pc_row row, double *out) {
  pc_sum_packed(row, operation->packed.bytes, operation->width, out);
  for (size_t j = 0; j < operation->width; j++)
    out[j] = out[j] * operation->packed.units[j] + operation->packed.intercept[j];
}

/* `out` has the dot products of x with the centers. */
static void apply_kernel(const pc_operation *operation, const pc_matrix *x, pc_matrix *out) {
  if (!operation->kernel.squares) {
    pc_polynomial_kernel(out, operation->kernel.gamma, operation->kernel.offset, operation->kernel.degree,
                         false);
    return;
  }
  for (size_t i = 0; i < x->rows; i++) {
    pc_matrix dots = pc_row_range(out, i, 1);
    double square = pc_row_square(pc_row_at(x, i));
    pc_rbf_kernel(&dots, &square, operation->kernel.squares, operation->kernel.gamma, false);
  }
}

/* The operations that keep their input's shape work on a copy of it, unless no later one reads it. */
static void change_in_place(const pc_operation *operation, pc_matrix *x) {
  switch (operation->kind) {
  case PC_OP_FILL:
    if (!pc_all_finite(x->values, pc_stored(x)))
      pc_fill_missing(x, operation->fill);
    break;
  case PC_OP_RESCALE:
    pc_rescale_columns(x, operation->shift, operation->divisor);
    break;
  case PC_OP_CLIP:
    pc_clip_cells(x, operation->limit);
    break;
  case PC_OP_NORMALIZE:
    pc_normalize_rows(x);
    break;
  case PC_OP_RANK:
    pc_rank_cells(x, operation->knots);
    break;
  case PC_OP_LINK:
    for (size_t i = 0; operation->is_exact && i < x->rows; i++)
      pc_link_row(operation->link, x->values + i * x->columns, x->columns);
    if (!operation->is_exact)
      pc_link_block(operation->link, x->values, x->values, x->rows, x->columns);
    break;
  case PC_OP_SOLVE:
    for (size_t i = 0; i < x->rows; i++)
      solve_row(operation->factor, x->values + i * x->columns, x->columns);
    break;
  default:
    break;
  }
}

static void run(const pc_operation *operation, const pc_register *registers, pc_register *own) {
  const pc_matrix *x = &registers[operation->input].matrix;
  pc_matrix *out = &own->matrix;
  switch (operation->kind) {
  case PC_OP_RAW:
  case PC_OP_FEATURES:
    break;
  case PC_OP_SELECT:
    for (size_t i = 0; i < x->rows; i++)
      select_row(operation->columns, pc_row_at(x, i), out, i);
    break;
  case PC_OP_JOIN:
    for (size_t i = 0; i < x->rows; i++)
      join_row(x, &registers[operation->other].matrix, out, i);
    break;
  case PC_OP_PRODUCT:
    pc_apply_affine(&operation->affine, x, out, &own->backoff);
    break;
  case PC_OP_PACKED:
    for (size_t i = 0; i < x->rows; i++)
      score_packed(operation, pc_row_at(x, i), out->values + i * out->columns);
    break;
  case PC_OP_KERNEL:
    pc_apply_affine(&operation->kernel.dots, x, out, &own->backoff);
    apply_kernel(operation, x, out);
    break;
  case PC_OP_TREES:
    if (x->rows == 1)
      pc_ensemble_predict_row(operation->ensemble, pc_row_at(x, 0), out->values, own->work);
    else
      pc_ensemble_predict(operation->ensemble, x, out->values, own->work);
    break;
  default:
    if (operation->kind == PC_OP_FILL && registers[operation->input].is_borrowed &&
        own->is_sparse == pc_is_sparse(x) && pc_all_finite(x->values + pc_row_offset(x, 0), pc_stored(x))) {
      *out = *x;
      break;
    }
    *out = pc_row_range(&own->storage, 0, x->rows);
    if (out->values != x->values || pc_is_sparse(x))
      pc_copy(x, out);
    change_in_place(operation, out);
  }
}

const pc_matrix *pc_program_run(const pc_program *program, size_t rows, pc_register *registers) {
  for (size_t at = 0; at < program->count; at++) {
    registers[at].matrix.rows = rows;
    run(&program->operations[at], registers, &registers[at]);
  }
  return &registers[program->count - 1].matrix;
}
