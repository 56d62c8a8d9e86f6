/*
 * Finding rows that are copies of others, exactly or nearly. A row's sketch is a random projection of its
 * numbers, and then perhaps a MinHash signature of its texts. The distance between two sketches is the larger
 * of the Euclidean distance between their projections, and the share of their signatures that differs.
 */
#ifndef PACILE_CORE_COPIES_H
#define PACILE_CORE_COPIES_H

#include "core/matrix.h"

enum { PC_PROJECTED = 16, PC_SIGNATURE = 36, PC_BANDS = 24, PC_MOST_FOUND = 64 };

/* A scale of 0 leaves a column out. Columns from `count` on have a scale of 1, and are features of their own.
 */
typedef struct {
  const double *scales, *features;
  size_t count;
} pc_scaling;

/* Adds the projection of each row to `out`. With `shuffled`, each feature goes to another row. */
void pc_project_rows(const pc_matrix *x, pc_scaling scaling, bool shuffled, pc_matrix *out);

/* Of the text's runs of five bytes, with ASCII letters in lower case. */
void pc_sign_text(const unsigned char *text, size_t length, double *signature);

/* Seen from one sketch: the nearest beyond a radius, which is itself if there is none, and the squared
 * distances of that and of the furthest within the radius. */
typedef struct {
  size_t nearest, inside;
  double beyond, within;
} pc_neighbours;

void pc_find_neighbours(const pc_matrix *sketches, const size_t *rows, size_t count, double radius,
                        pc_neighbours *found);

/* Counts the other projections on the line through two, and then those near it. Seen from the first, the sine
 * of their angle is below `on`, or from there to `near`. */
void pc_count_in_line(const pc_matrix *sketches, size_t first, size_t second, double on, double near,
                      size_t counts[2]);

/* Locality-sensitive hashing. For each band, `heads` has `slots` items and `next` has one for each sketch. */
typedef struct {
  pc_matrix sketches;
  double radius;
  size_t bands, slots;
  uint32_t *heads, *next;
} pc_sketch_index;

void pc_index_sketches(pc_sketch_index *index);

/*
 * These two give indexed sketches within the radius, by their numbers from 1. They miss about one in a
 * thousand of those at 0.7 radii, and one in forty at the radius.
 */

/* The first, or 0. In each band, it gives up after so many tries. */
size_t pc_first_within(const pc_sketch_index *index, const double *sketch, size_t most_tried);

/* Writes them all and counts them. Adds the sketches that it looked at to `tried`. */
size_t pc_all_within(const pc_sketch_index *index, const double *sketch, size_t found[PC_MOST_FOUND],
                     size_t *tried);

#endif
