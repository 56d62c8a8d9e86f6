/* Reads the commonest rows of a host, as runtime/data/named_row.lua reads them. */
#include <math.h>

#include "binding/program/program.h"
#include "core/read/number.h"

/* Values are pushed in runs, as a pop for each would cost more than a linear model does. */
enum { RUN = 128 };
/* The key of a category's own number, in the table of its values. */
enum { SOURCE = 1 };

enum { KNOWN_BITS = 11, KNOWN = 1 << KNOWN_BITS };

/* Names are kept under source 0. */
static bind_known_string *slot_of(const bind_row_reader *reader, const void *string, uint32_t source) {
  const uint64_t golden = 0x9E3779B97F4A7C15U;
  return reader->known + (((uint64_t)(uintptr_t)string + source) * golden >> (64 - KNOWN_BITS));
}

/* Lua 5.3 gives no string's address. A name takes a slot from a value, as more rows have it. */
static void remember(lua_State *L, const bind_row_reader *reader, int key, lua_Integer source,
                     lua_Integer place) {
  const void *string = lua_type(L, key) == LUA_TSTRING ? lua_topointer(L, key) : NULL;
  if (!string || source < 1 || source > (lua_Integer)reader->count || place < 0 || place > INT32_MAX)
    return;
  bind_known_string *slot = slot_of(reader, string, place > 0 ? (uint32_t)source : 0);
  if (!slot->string || place == 0)
    *slot = (bind_known_string){string, (uint32_t)source, (uint32_t)place};
}

static void remember_all(lua_State *L, const bind_row_reader *reader, int names) {
  memset(reader->known, 0, KNOWN * sizeof *reader->known);
  lua_pushnil(L);
  for (int key = lua_gettop(L), entry = key + 1; lua_next(L, names); lua_settop(L, key)) {
    bool is_category = lua_istable(L, entry);
    if (is_category)
      lua_rawgeti(L, entry, SOURCE);
    lua_Integer source = lua_isinteger(L, -1) ? lua_tointeger(L, -1) : 0;
    remember(L, reader, key, source, 0);
    for (lua_pushnil(L); is_category && lua_next(L, entry); lua_pop(L, 1))
      remember(L, reader, -2, source, lua_tointeger(L, -1));
  }
}

bind_row_reader bind_check_row_reader(lua_State *L, const pc_operation *input, int names, int kept) {
  size_t width = input->width;
  int table = lua_gettop(L);
  bind_push_field(L, table, "reads_decimals");
  bind_row_reader reader = {.reads_decimals = lua_toboolean(L, -1)};
  if (bind_push_field(L, table, "vocabulary") != LUA_TNIL) {
    reader.vocabulary = bind_check_vocabulary(L, -1, width);
    bind_keep_top(L, kept);
  }
  bind_push_field(L, table, "sources");
  const pc_matrix *sources = bind_check_dense(L, lua_gettop(L), "the sources");
  bind_check_shape(L, sources, sources->rows, 2, "the sources");
  reader.count = sources->rows;
  reader.sources = bind_scratch(L, reader.count, sizeof *reader.sources);
  bind_keep_top(L, kept);
  reader.cells = bind_scratch(L, reader.count, sizeof *reader.cells);
  bind_keep_top(L, kept);
  size_t left = reader.count > 0 ? width : 0;
  for (size_t k = 0; k < reader.count; k++) {
    double values = sources->values[2 * k];
    if (left == 0 || !(values >= 0 && values <= (double)left))
      bind_error(L, "the sources have more than the %zu columns of a row", width);
    reader.sources[k] = (bind_source){(size_t)values, sources->values[2 * k + 1] != 0};
    left -= values >= 1 ? (size_t)values : 1;
  }
  if (left > 0)
    bind_error(L, "the sources have fewer than the %zu columns of a row", width);
  reader.known = bind_scratch(L, KNOWN, sizeof *reader.known);
  bind_keep_top(L, kept);
  remember_all(L, &reader, names);
  lua_settop(L, table);
  return reader;
}

/* Columns come in rising order. False if a sparse row is full. */
static inline bool put(pc_register *out, size_t column, double value) {
  pc_matrix *x = &out->matrix;
  if (!pc_is_sparse(x)) {
    x->values[column] = value;
  } else if (value != 0) {
    if (x->row_start[1] == out->capacity)
      return false;
    x->column[x->row_start[1]] = (uint32_t)column;
    x->values[x->row_start[1]++] = value;
  }
  return true;
}

static bool read_list(lua_State *L, int row, pc_register *out) {
  int top = lua_gettop(L);
  for (size_t first = 0, width = out->matrix.columns; first < width; first += RUN) {
    int count = (int)pc_min_size(RUN, width - first);
    lua_settop(L, top);
    double run[RUN], *cells = pc_is_sparse(&out->matrix) ? run : out->matrix.values + first;
    for (int k = 1; k <= count; k++) {
      if (lua_rawgeti(L, row, (lua_Integer)first + k) != LUA_TNUMBER)
        return false;
      cells[k - 1] = lua_tonumber(L, top + k);
    }
    for (int k = 0; cells == run && k < count; k++)
      if (!put(out, first + (size_t)k, run[k]))
        return false;
  }
  return true;
}

static bool read_matrix(const pc_matrix *x, pc_register *out) {
  if (!x || x->rows != 1 || x->columns != out->matrix.columns || pc_stored(x) > out->capacity)
    return false;
  pc_row row = pc_row_at(x, 0);
  for (size_t k = 0; k < row.count; k++)
    if (isnan(row.values[k]) && !pc_is_missing(row.values[k]))
      return false;
  pc_copy(x, &out->matrix);
  return true;
}

static bool read_text(lua_State *L, int row, bind_vocabulary *vocabulary, pc_register *out) {
  size_t length = 0;
  const char *text = lua_type(L, row) == LUA_TSTRING ? lua_tolstring(L, row, &length) : NULL;
  return text && pc_is_sparse(&out->matrix) &&
         bind_weigh_text(vocabulary, text, length, &out->matrix, out->capacity);
}

/* Digits with perhaps a sign and a point, and nothing else. */
static bool read_decimal(lua_State *L, int index, double *value) {
  size_t length = 0;
  const char *text = lua_tolstring(L, index, &length);
  return length <= PC_WORD_DIGITS && strspn(text, "-.0123456789") == length &&
         pc_parse_number(text, '.', value) == text + length;
}

/* Any other key may be a column's name in another spelling. */
static bool is_plain_key(lua_State *L, int index) {
  size_t length = 0;
  const char *key = lua_type(L, index) == LUA_TSTRING ? lua_tolstring(L, index, &length) : NULL;
  while (length > 0 && key[length - 1] > ' ' && key[length - 1] <= '~')
    length--;
  return key && length == 0;
}

/* The stack ends with a field's value, of this type, and then what the names have for it, of this kind. */
static bool read_field(lua_State *L, int type, int kind, const bind_row_reader *reader) {
  double cell = 0;
  if (kind == LUA_TNUMBER && type == LUA_TNUMBER) {
    cell = lua_tonumber(L, -2);
  } else if (kind == LUA_TTABLE && type == LUA_TSTRING) {
    lua_pushvalue(L, -2);
    if (lua_rawget(L, -2) != LUA_TNUMBER)
      return false;
    cell = lua_tonumber(L, -1);
    lua_rawgeti(L, -2, SOURCE);
  } else if (kind == LUA_TNUMBER && type == LUA_TBOOLEAN) {
    cell = lua_toboolean(L, -2);
  } else if (kind != LUA_TNUMBER || type != LUA_TSTRING || !reader->reads_decimals ||
             !read_decimal(L, -2, &cell)) {
    return false;
  }
  size_t source = (size_t)lua_tointeger(L, -1) - 1;
  /* A column may have two spellings, and so be given twice. */
  if (source >= reader->count || !isnan(reader->cells[source]))
    return false;
  reader->cells[source] = cell;
  return true;
}

/* The same, when the stack ends with a key and a value that the cache knows. */
static bool read_known_field(lua_State *L, const bind_row_reader *reader) {
  const void *key = lua_topointer(L, -2);
  const bind_known_string *name = slot_of(reader, key, 0);
  if (!key || name->string != key || name->place != 0 || !isnan(reader->cells[name->source - 1]))
    return false;
  double *cell = &reader->cells[name->source - 1];
  if (reader->sources[name->source - 1].values == 0) {
    if (lua_type(L, -1) != LUA_TNUMBER)
      return false;
    *cell = lua_tonumber(L, -1);
    return true;
  }
  const void *value = lua_topointer(L, -1);
  const bind_known_string *known = slot_of(reader, value, name->source);
  if (known->string != value || known->source != name->source || known->place == 0)
    return false;
  *cell = known->place;
  return true;
}

static bool read_fields(lua_State *L, int row, int names, const bind_row_reader *reader) {
  for (size_t k = 0; k < reader->count; k++)
    reader->cells[k] = NAN;
  lua_pushnil(L);
  const int key = lua_gettop(L);
  bool has_column = false;
  for (; lua_next(L, row); lua_settop(L, key)) {
    if (read_known_field(L, reader)) {
      has_column = true;
      continue;
    }
    int type = lua_type(L, -1);
    lua_pushvalue(L, key);
    int kind = lua_rawget(L, names);
    if (type != LUA_TTABLE && (kind == LUA_TBOOLEAN || (kind == LUA_TNIL && is_plain_key(L, key))))
      continue;
    if (!read_field(L, type, kind, reader))
      return false;
    has_column = true;
  }
  return has_column;
}

static bool write_sources(const bind_row_reader *reader, pc_register *out) {
  if (!pc_is_sparse(&out->matrix))
    memset(out->matrix.values, 0, out->matrix.columns * sizeof(double));
  bool fits = true;
  for (size_t k = 0, column = 0; k < reader->count && fits; k++) {
    bind_source source = reader->sources[k];
    double cell = reader->cells[k];
    if (source.values == 0)
      fits = put(out, column++, cell);
    else if (!isnan(cell))
      fits = cell >= 1 && cell <= (double)source.values && put(out, column + (size_t)cell - 1, 1);
    else
      for (size_t j = 0; source.marks_missing && j < source.values && fits; j++)
        fits = put(out, column + j, cell);
    column += source.values;
  }
  return fits;
}

/* A host's NaN is a missing cell. False if a cell is infinite. */
static bool mark_missing(double *cells, size_t count) {
  for (size_t k = pc_all_finite(cells, count) ? count : 0; k < count; k++) {
    if (isinf(cells[k]))
      return false;
    cells[k] = isnan(cells[k]) ? pc_missing() : cells[k];
  }
  return true;
}

bool bind_read_row(lua_State *L, int row, int names, const bind_row_reader *reader, pc_register *out) {
  pc_matrix *x = &out->matrix;
  x->rows = 1;
  if (pc_is_sparse(x))
    x->row_start[1] = 0;
  bool is_read = false;
  if (reader->vocabulary)
    is_read = read_text(L, row, reader->vocabulary, out);
  else if (!lua_istable(L, row))
    is_read = read_matrix(bind_test_matrix(L, row), out);
  else if (lua_rawlen(L, row) == x->columns)
    is_read = x->columns > 0 && lua_checkstack(L, RUN) && read_list(L, row, out);
  else
    is_read = read_fields(L, row, names, reader) && write_sources(reader, out);
  return is_read && mark_missing(x->values, pc_stored(x));
}
