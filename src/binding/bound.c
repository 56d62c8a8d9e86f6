/* Bounds as userdata: built from their settings, and called with their evidence. The catalog drives both. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "binding/parts.h"
#include "core/bound/catalog.h"

static const char TYPE[] = "pacile.bound";

enum { NAME_SIZE = 96 };

typedef struct {
  const pc_bound *kind;
  pc_bound_input input;
} bound;

static const bound *check_bound(lua_State *L) {
  return luaL_checkudata(L, 1, TYPE);
}

/* Pops a number of the domain. */
static double pop_number(lua_State *L, const pc_bound_domain *domain, const char *what) {
  double value = bind_check_finite(L, lua_gettop(L), what);
  if (value < domain->low || value > domain->high || (domain->whole && value != floor(value)))
    bind_error(L, "%s must be %s, not %s", what, domain->expects, bind_number_text(L, value));
  lua_pop(L, 1);
  return value;
}

/* Replaces a list on top of the stack by the scratch that holds its numbers. */
static void take_list(lua_State *L, const pc_bound_domain *domain, const char *what, pc_bound_list *list) {
  list->count = lua_istable(L, -1) ? (size_t)lua_rawlen(L, -1) : 0;
  if (list->count == 0)
    bind_error(L, "%s must be a list of one or more numbers", what);
  double *items = bind_scratch(L, list->count, sizeof *items);
  for (size_t k = 0; k < list->count; k++) {
    char item[2 * NAME_SIZE];
    (void)snprintf(item, sizeof item, "%s[%zu]", what, k + 1);
    lua_rawgeti(L, -2, (lua_Integer)k + 1);
    items[k] = pop_number(L, domain, item);
  }
  list->items = items;
  lua_remove(L, -2);
}

static void read_field(lua_State *L, int table, const char *owner, const pc_bound_field *field,
                       pc_bound_input *input) {
  char what[NAME_SIZE];
  (void)snprintf(what, sizeof what, "%.40s: %.40s", owner, field->name);
  void *member = (char *)input + field->offset;
  lua_pushstring(L, field->name);
  if (lua_rawget(L, table) == LUA_TNIL) {
    if (isnan(field->fallback))
      bind_error(L, "%s needs %s, %s%s", owner, field->name, field->is_list ? "a list, each item " : "",
                 field->domain->expects);
    lua_pop(L, 1);
    if (field->is_list)
      return;
    lua_pushnumber(L, field->fallback);
  }
  if (field->is_list)
    take_list(L, field->domain, what, member);
  else
    *(double *)member = pop_number(L, field->domain, what);
}

static void read_fields(lua_State *L, int table, const pc_bound *kind, const pc_bound_field *fields,
                        pc_bound_input *input) {
  char owner[NAME_SIZE];
  (void)snprintf(owner, sizeof owner, "bound.%s", kind->name);
  const char *names[PC_BOUND_MAX_FIELDS + 1] = {NULL};
  for (size_t k = 0; fields[k].name; k++)
    names[k] = fields[k].name;
  bind_check_keys(L, table, owner, names);
  for (const pc_bound_field *field = fields; field->name; field++)
    read_field(L, table, owner, field, input);
}

static pc_bound_result apply_to_evidence(lua_State *L) {
  const bound *self = check_bound(L);
  pc_bound_input input = self->input;
  lua_settop(L, 2);
  read_fields(L, 2, self->kind, self->kind->evidence, &input);
  pc_bound_result result = self->kind->formula(&input);
  if (result.refusal)
    bind_error(L, "bound.%s: %s", self->kind->name, result.refusal);
  if (!isfinite(result.value))
    bind_error(L, "bound.%s overflows at these numbers", self->kind->name);
  return result;
}

static int bound_call(lua_State *L) {
  lua_pushnumber(L, apply_to_evidence(L).value);
  return 1;
}

static int bound_terms(lua_State *L) {
  pc_bound_result result = apply_to_evidence(L);
  lua_newtable(L);
  for (size_t k = 0; result.terms[k].name; k++) {
    lua_pushnumber(L, result.terms[k].value);
    lua_setfield(L, -2, result.terms[k].name);
  }
  lua_pushnumber(L, result.value);
  lua_setfield(L, -2, "value");
  return 1;
}

static const void *member_of(const bound *self, const pc_bound_field *field) {
  return (const char *)&self->input + field->offset;
}

static void push_setting(lua_State *L, const bound *self, const pc_bound_field *field) {
  if (!field->is_list) {
    lua_pushnumber(L, *(const double *)member_of(self, field));
    return;
  }
  const pc_bound_list *list = member_of(self, field);
  lua_createtable(L, (int)list->count, 0);
  for (size_t k = 0; k < list->count; k++) {
    lua_pushnumber(L, list->items[k]);
    lua_rawseti(L, -2, (lua_Integer)k + 1);
  }
}

static int bound_index(lua_State *L) {
  const bound *self = check_bound(L);
  const char *key = lua_type(L, 2) == LUA_TSTRING ? lua_tostring(L, 2) : "";
  lua_settop(L, 2);
  lua_pushvalue(L, 2);
  lua_rawget(L, lua_upvalueindex(1));
  if (strcmp(key, "name") == 0)
    lua_pushstring(L, self->kind->name);
  for (const pc_bound_field *field = self->kind->settings; field->name; field++)
    if (strcmp(key, field->name) == 0)
      push_setting(L, self, field);
  return 1;
}

static int bound_tostring(lua_State *L) {
  const bound *self = check_bound(L);
  int base = lua_gettop(L);
  lua_pushfstring(L, "bound.%s{", self->kind->name);
  for (const pc_bound_field *field = self->kind->settings; field->name; field++) {
    lua_pushfstring(L, "%s%s = ", field == self->kind->settings ? "" : ", ", field->name);
    if (field->is_list)
      lua_pushliteral(L, "{...}");
    else
      bind_number_text(L, *(const double *)member_of(self, field));
  }
  lua_pushliteral(L, "}");
  lua_concat(L, lua_gettop(L) - base);
  return 1;
}

static int bound_new(lua_State *L) {
  const pc_bound *kind = pc_bound_catalog() + lua_tointeger(L, lua_upvalueindex(1));
  pc_bound_input input = {0};
  lua_settop(L, 1);
  read_fields(L, 1, kind, kind->settings, &input);
  int lists = lua_gettop(L) - 1;
  bound *self = bind_new_object(L, sizeof *self, lists, TYPE);
  for (int list = 1; list <= lists; list++) {
    lua_pushvalue(L, 1 + list);
    lua_setiuservalue(L, -2, list);
  }
  *self = (bound){kind, input};
  return 1;
}

static const luaL_Reg FUNCTIONS[] = {{"terms", bound_terms},
                                     {"__call", bound_call},
                                     {"__index", bound_index},
                                     {"__tostring", bound_tostring},
                                     {NULL, NULL}};

void bind_open_bound(lua_State *L) {
  bind_register_type(L, TYPE, FUNCTIONS);
  lua_newtable(L);
  const pc_bound *catalog = pc_bound_catalog();
  for (lua_Integer k = 0; catalog[k].name; k++) {
    lua_pushinteger(L, k);
    lua_pushcclosure(L, bound_new, 1);
    lua_setfield(L, -2, catalog[k].name);
  }
}
