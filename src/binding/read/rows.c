/* Cells, and rows of separated cells. */
#include "binding/read/read.h"

bool bind_report(bind_scan *scan, const char *kind, const char *text, size_t length, size_t number) {
  lua_State *L = scan->L;
  lua_pushvalue(L, BIND_REPORT);
  lua_pushstring(L, kind);
  lua_pushinteger(L, scan->line);
  lua_pushlstring(L, text, length);
  lua_pushinteger(L, (lua_Integer)number);
  lua_call(L, 4, 1);
  bool answer = lua_toboolean(L, -1);
  lua_pop(L, 1);
  return answer;
}

void bind_refuse(bind_scan *scan, const char *kind, const char *text, size_t length, size_t number) {
  bind_report(scan, kind, text, length, number);
  bind_error(scan->L, "the text can't be scanned: %s", kind);
}

/* Looks up the text on top of the stack in the column's table. */
static bool find_known(lua_State *L, size_t column, double *value) {
  int text = lua_gettop(L);
  bool found = lua_rawgeti(L, BIND_KNOWN, (lua_Integer)column + 1) == LUA_TTABLE;
  if (found) {
    lua_pushvalue(L, text);
    found = lua_rawget(L, -2) == LUA_TNUMBER;
    *value = lua_tonumber(L, -1);
  }
  lua_settop(L, text);
  return found;
}

static double resolve(bind_scan *scan, size_t column, const pc_cell *cell) {
  lua_State *L = scan->L;
  /* In ARFF, quotes make plain text of a question mark and of nothing. */
  bool literal = scan->scanner->dialect.arff && cell->quoted && cell->length <= (size_t)(*cell->text == '?');
  double value;
  bind_push_cell(L, scan->scanner->dialect, cell);
  if (literal || !find_known(L, column, &value)) {
    lua_pushvalue(L, BIND_RESOLVE);
    lua_insert(L, -2);
    lua_pushinteger(L, (lua_Integer)column + 1);
    lua_pushinteger(L, scan->line);
    lua_pushboolean(L, literal);
    lua_call(L, 4, 1);
    value = lua_tonumber(L, -1);
  }
  lua_pop(L, 1);
  return value;
}

double bind_cell_value(bind_scan *scan, size_t column, const pc_cell *cell) {
  char mode = scan->scanner->modes[column];
  double value;
  if (mode == PC_MODE_SKIP)
    return 0;
  return pc_cell_value(cell, mode, scan->scanner->mark, &value) ? value : resolve(scan, column, cell);
}

bool bind_next_cell(bind_scan *scan, pc_dialect dialect, pc_cell *cell) {
  pc_cell_status status = pc_read_cell(dialect, scan->p, scan->end, cell);
  if (status == PC_CELL_OPEN_QUOTE && !dialect.arff)
    return false;
  if (status != PC_CELL_OK)
    bind_refuse(scan, status == PC_CELL_OPEN_QUOTE ? "open_quote" : "after_quote", scan->p,
                (size_t)(pc_line_end(scan->p, scan->end) - scan->p), 0);
  scan->p = cell->next;
  return true;
}

bool bind_scan_row(bind_scan *scan, double *row) {
  const bind_scanner *scanner = scan->scanner;
  size_t column = 0, width = scanner->width;
  for (pc_cell cell = {.more = true}; cell.more; column++) {
    if (column < width) {
      /* A bare cell can't hold a decimal mark that is also the separator. */
      char separator = scanner->dialect.separator;
      char mark = (char)(scanner->mark == separator ? BIND_NO_MARK : scanner->mark);
      column = pc_read_numbers(&scan->p, scan->end, separator, mark, scanner->modes, column, width, row);
      if (column == width) {
        scan->line++;
        return true;
      }
    }
    if (!bind_next_cell(scan, scanner->dialect, &cell))
      return false;
    if (column < width)
      row[column] = bind_cell_value(scan, column, &cell);
    else if (cell.length > 0 || !scanner->extra_cells_seen)
      bind_report(scan, "extra_cell", cell.text, cell.length, column + 1);
    scan->scanner->extra_cells_seen |= column >= width;
    if (cell.quoted)
      scan->line += (lua_Integer)pc_count_byte(cell.text, cell.text + cell.length, '\n');
  }
  if (column < width)
    bind_refuse(scan, "short_row", "", 0, column);
  scan->p++;
  scan->line++;
  return true;
}
