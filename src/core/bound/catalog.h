/* Every bound: its name, what it is given, and its formula. To add one, add it to catalog.c. */
#ifndef PACILE_CORE_BOUND_CATALOG_H
#define PACILE_CORE_BOUND_CATALOG_H

#include <stdbool.h>
#include <stddef.h>

enum { PC_BOUND_MAX_FIELDS = 6, PC_BOUND_MAX_TERMS = 6 };

typedef struct {
  size_t count;
  const double *items;
} pc_bound_list;

/* A bound reads only the members that its entry names. */
typedef struct {
  /* Settings, fixed before the data. */
  double delta, a, c, stake, alpha, t, target_norm, regressor_norm, c_delta, variance, kappa;
  pc_bound_list stakes;
  /* Evidence, which the data gave. */
  double m, risk, kl, errors, log_risk, squared_risk, squared_norm, parameters, dimension;
  double distance, squared_distance, x;
  pc_bound_list log_risks, losses, counts;
} pc_bound_input;

/* The numbers from low to high, both included. */
typedef struct {
  const char *expects; /* completes "delta must be ..." */
  double low, high;
  bool whole;
} pc_bound_domain;

typedef struct {
  const char *name;
  size_t offset; /* in pc_bound_input */
  const pc_bound_domain *domain;
  bool is_list;
  double fallback; /* NaN when the field is required; a list that is left out is empty */
} pc_bound_field;

typedef struct {
  double value;
  const char *refusal; /* set when the fields, each valid alone, break a condition together */
  struct {
    const char *name;
    double value;
  } terms[PC_BOUND_MAX_TERMS + 1];
} pc_bound_result;

/* The lists of fields and of terms, and the catalog itself, end at the first entry without a name. */
typedef struct {
  const char *name;
  pc_bound_result (*formula)(const pc_bound_input *input);
  pc_bound_field settings[PC_BOUND_MAX_FIELDS + 1], evidence[PC_BOUND_MAX_FIELDS + 1];
} pc_bound;

const pc_bound *pc_bound_catalog(void);

#endif
