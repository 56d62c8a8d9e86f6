/* Reads the commonest rows of a host, as runtime/data/named_row.lua reads them. */
#include <math.h>

#include "binding/program/program.h"
#include "core/read/number.h"

/* Values are pushed in runs, as a pop for each would cost more than a linear model does. */
enum { RUN = 128 };
/* The key of a category's own number, in the table of its values. */
enum { SOURCE = 1 };

bind_row_reader bind_check_row_reader(lua_State *L, size_t width, int kept) {
  int table = lua_gettop(L);
  bind_push_field(L, table, "reads_decimals");
  bind_row_reader reader = {.reads_decimals = lua_toboolean(L, -1)};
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
    for (int k = 0; k < count; k++)
      if (lua_rawgeti(L, row, (lua_Integer)first + k + 1) != LUA_TNUMBER ||
          !put(out, first + (size_t)k, lua_tonumber(L, -1)))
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

static bool read_fields(lua_State *L, int row, int names, const bind_row_reader *reader) {
  for (size_t k = 0; k < reader->count; k++)
    reader->cells[k] = NAN;
  lua_pushnil(L);
  const int key = lua_gettop(L);
  bool has_column = false;
  for (; lua_next(L, row); lua_settop(L, key)) {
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
  if (!lua_istable(L, row))
    is_read = read_matrix(bind_test_matrix(L, row), out);
  else if (lua_rawlen(L, row) == x->columns)
    is_read = x->columns > 0 && lua_checkstack(L, RUN) && read_list(L, row, out);
  else
    is_read = read_fields(L, row, names, reader) && write_sources(reader, out);
  return is_read && mark_missing(x->values, pc_stored(x));
}
