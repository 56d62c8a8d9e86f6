/*
 * A model, lowered to a list of operations. Each makes a matrix from one or two earlier ones, and the last
 * makes the scores. A row's scores have the same bits alone and in any block, however the row was stored.
 */
#ifndef PACILE_CORE_PROGRAM_PROGRAM_H
#define PACILE_CORE_PROGRAM_PROGRAM_H

#include "core/parallel.h"
#include "core/ranks.h"
#include "core/trees/ensemble.h"

/* lua/pacile/math/operations.lua says what each does. */
typedef enum {
  PC_OP_RAW,
  PC_OP_FEATURES,
  PC_OP_COPY,
  PC_OP_FILL,
  PC_OP_RESCALE,
  PC_OP_CLIP,
  PC_OP_NORMALIZE,
  PC_OP_RANK,
  PC_OP_LINK,
  PC_OP_SOLVE,
  PC_OP_SELECT,
  PC_OP_JOIN,
  PC_OP_PRODUCT,
  PC_OP_PACKED,
  PC_OP_KERNEL,
  PC_OP_TREES
} pc_operation_kind;

typedef struct {
  const pc_matrix *weights; /* a row for each input, or with by_output a dense one for each output */
  const double *intercept;  /* may be NULL */
  bool by_output;
} pc_affine;

typedef struct {
  pc_operation_kind kind;
  size_t input, other; /* the places of earlier operations */
  size_t last_reader;  /* and of the last one that takes this one's matrix */
  size_t width;
  bool is_sparse;    /* it may be, and is if what it reads is */
  bool mostly_zeros; /* of an input: a host's row is best stored sparse */
  union {
    const double *fill, *factor;
    double limit;
    pc_knots knots;
    const size_t *columns;
    const pc_ensemble *ensemble;
    pc_affine affine;
    struct {
      const double *shift, *divisor;
    };
    struct {
      pc_link link;
      bool is_exact;
    };
    struct {
      const unsigned char *bytes;
      const double *units, *intercept;
    } packed;
    struct {
      pc_affine dots;
      const double *squares; /* of the centers for an RBF kernel, and NULL for a polynomial one */
      double gamma, offset;
      size_t degree;
    } kernel;
  };
} pc_operation;

typedef struct {
  size_t count;
  pc_operation *operations;
} pc_program;

typedef struct {
  pc_matrix matrix; /* its storage, or else a caller's rows, which nothing changes */
  pc_matrix storage;
  size_t capacity; /* in cells */
  bool is_sparse;
  bool is_borrowed; /* an input that is read where it is, and has no storage */
  uint8_t *work;
  pc_backoff backoff;
} pc_register;

typedef struct {
  size_t rows, cells;            /* a sparse input may have so many cells in all */
  const pc_matrix *const *given; /* the inputs by kind, whose storage is kept; NULL for a host's row */
} pc_block_shape;

/* Sets a register for each operation. */
void pc_program_lay_out(const pc_program *program, pc_block_shape shape, pc_register *registers,
                        pc_arena *arena);

/* The caller has written the inputs' registers, or pointed the borrowed ones at its rows. There are at most
 * as many rows as were laid out. */
const pc_matrix *pc_program_run(const pc_program *program, size_t rows, pc_register *registers);

/* out = x W + b. */
void pc_apply_affine(const pc_affine *affine, const pc_matrix *x, pc_matrix *out, pc_backoff *backoff);

#endif
