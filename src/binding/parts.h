/* The parts of pacile.core. Each function registers its types and pushes its table of functions. */
#ifndef PACILE_BINDING_PARTS_H
#define PACILE_BINDING_PARTS_H

#include "binding/binding.h"

void bind_open_bound(lua_State *L);
void bind_open_calibration(lua_State *L);
void bind_open_chain(lua_State *L);
void bind_open_codec(lua_State *L);
void bind_open_copies(lua_State *L);
void bind_open_digest(lua_State *L);
void bind_open_estimator(lua_State *L);
void bind_open_features(lua_State *L);
void bind_open_file(lua_State *L);
void bind_open_gaussian(lua_State *L);
void bind_open_gibbs(lua_State *L);
void bind_open_lambdas(lua_State *L);
void bind_open_linear(lua_State *L);
void bind_open_link(lua_State *L);
void bind_open_loss(lua_State *L);
void bind_open_matrix(lua_State *L);
void bind_open_metrics(lua_State *L);
void bind_open_objective(lua_State *L);
void bind_open_parser(lua_State *L);
void bind_open_program(lua_State *L);
void bind_open_ranks(lua_State *L);
void bind_open_read(lua_State *L);
void bind_open_rng(lua_State *L);
void bind_open_runtime(lua_State *L);
void bind_open_solvers(lua_State *L);
void bind_open_sweep(lua_State *L);
void bind_open_text(lua_State *L);
void bind_open_trees(lua_State *L);

/* These add to the table on top of the stack. */
void bind_add_deflate(lua_State *L);
void bind_add_error_functions(lua_State *L);

/* Leaves the functions of src/include/pacile.h in the registry. */
void bind_publish_interface(lua_State *L);

#endif
