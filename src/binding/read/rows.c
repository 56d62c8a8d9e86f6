/* Cells, and rows of separated cells. */
#include <string.h>

#include "binding/read/read.h"
#include "core/read/number.h"
#include "core/text/tokenizer.h"

bool bind_report(bind_scan *scan, const char *kind, const char *text, size_t length, size_t number) {
  lua_State *L = scan->L;
  lua_pushvalue(L, BIND_REPORT);
  lua_pushstring(L, kind);
  lua_pushinteger(L, scan->line);
  lua_pushlstring(L, text, length);
  lua_pushinteger(L, (lua_Integer)number);
  scan->calls++;
  lua_call(L, 4, 1);
  bool answer = lua_toboolean(L, -1);
  lua_pop(L, 1);
  return answer;
}

void bind_refuse(bind_scan *scan, const char *kind, const char *text, size_t length, size_t number) {
  bind_report(scan, kind, text, length, number);
  bind_error(scan->L, "the text can't be scanned: %s", kind);
}

static bind_found_text *cache_slot(const bind_scan *scan, size_t column, const pc_cell *cell) {
  if (!scan->found || cell->escaped || cell->length == 0)
    return NULL;
  const unsigned char *text = (const unsigned char *)cell->text;
  size_t last = cell->length - 1;
  uint64_t key =
      (uint64_t)column << 32 ^ last << 24 ^ (size_t)(text[0] << 16 | text[last / 2] << 8 | text[last]);
  return scan->found + (key * 0x9E3779B97F4A7C15U >> (64 - BIND_FOUND_BITS));
}

/* Looks up a text in the column's table. Making a string for that takes longer than all else, hence the
 * cache. */
static bool find_known(bind_scan *scan, size_t column, const pc_cell *cell, double *value) {
  lua_State *L = scan->L;
  bind_found_text *slot = cache_slot(scan, column, cell);
  if (slot && slot->length == cell->length && slot->column == column && slot->calls == scan->calls &&
      memcmp(slot->text, cell->text, cell->length) == 0) {
    *value = slot->value;
    return true;
  }
  if (lua_rawgeti(L, BIND_KNOWN, (lua_Integer)column + 1) != LUA_TTABLE) {
    lua_pop(L, 1);
    return false;
  }
  bind_push_cell(L, scan->scanner->dialect, cell);
  bool found = lua_rawget(L, -2) == LUA_TNUMBER;
  *value = lua_tonumber(L, -1);
  lua_pop(L, 2);
  if (found && slot)
    *slot = (bind_found_text){cell->text, cell->length, column, scan->calls, *value};
  return found;
}

static double resolve(bind_scan *scan, size_t column, const pc_cell *cell) {
  lua_State *L = scan->L;
  /* In ARFF, quotes make plain text of a question mark and of nothing. */
  bool literal = cell->quoted && scan->scanner->dialect.arff && cell->length <= (size_t)(*cell->text == '?');
  double value;
  if (!literal && find_known(scan, column, cell, &value))
    return value;
  lua_pushvalue(L, BIND_RESOLVE);
  bind_push_cell(L, scan->scanner->dialect, cell);
  lua_pushinteger(L, (lua_Integer)column + 1);
  lua_pushinteger(L, scan->line);
  lua_pushboolean(L, literal);
  scan->calls++;
  lua_call(L, 4, 1);
  value = lua_tonumber(L, -1);
  lua_pop(L, 1);
  return value;
}

void bind_capture(bind_scan *scan, size_t list) {
  lua_State *L = scan->L;
  if (lua_rawgeti(L, BIND_CAPTURES, (lua_Integer)list) != LUA_TTABLE) {
    lua_pop(L, 1);
    lua_newtable(L);
    lua_pushvalue(L, -1);
    lua_rawseti(L, BIND_CAPTURES, (lua_Integer)list);
  }
  lua_insert(L, -2);
  lua_rawseti(L, -2, (lua_Integer)scan->rows + 1);
  lua_pop(L, 1);
}

/* ARFF's mark of a missing cell is captured as an omitted cell is: not at all. */
static void capture(bind_scan *scan, size_t column, const pc_cell *cell) {
  if (scan->scanner->dialect.arff && !cell->quoted && cell->length == 1 && *cell->text == '?')
    return;
  if (cell->length > PC_LONGEST_TEXT)
    bind_report(scan, "long_text", "", 0, column + 1);
  bind_push_cell(scan->L, scan->scanner->dialect, cell);
  bind_capture(scan, column + 1);
}

double bind_cell_value(bind_scan *scan, size_t column, const pc_cell *cell) {
  char flags = scan->scanner->modes[column], mode = (char)(flags & ~(PC_CAPTURED | PC_REQUIRED));
  if (flags & PC_CAPTURED)
    capture(scan, column, cell);
  double value;
  if (mode == PC_MODE_SKIP)
    return 0;
  if (mode != PC_MODE_TEXT && pc_cell_value(cell, mode, scan->scanner->mark, &value))
    return value;
  value = resolve(scan, column, cell);
  scan->row_lacks_answer |= (flags & PC_REQUIRED) && pc_is_missing(value);
  return value;
}

void bind_end_row(bind_scan *scan) {
  lua_State *L = scan->L;
  if (!scan->row_lacks_answer) {
    scan->rows++;
    return;
  }
  scan->row_lacks_answer = false;
  if (pc_is_sparse(scan->out))
    scan->stored = scan->out->row_start[scan->rows];
  for (lua_pushnil(L); lua_next(L, BIND_CAPTURES); lua_pop(L, 1)) {
    lua_pushnil(L);
    lua_rawseti(L, -2, (lua_Integer)scan->rows + 1);
  }
  scan->line--;
  bind_report(scan, "no_answer", "", 0, 0);
  scan->line++;
}

/* Whether the line at p would be a whole row if quotes meant nothing. */
static bool has_row_of_cells(const bind_scan *scan, const char *p) {
  const bind_scanner *scanner = scan->scanner;
  return pc_count_byte(p, pc_line_end(p, scan->end), scanner->dialect.separator) + 1 == scanner->width;
}

/* Once a file has shown that its writer does not quote, no quote may join a whole row to the next. */
static bool is_stray_quote(const bind_scan *scan, pc_cell_status status, const pc_cell *cell) {
  if (status == PC_CELL_AFTER_QUOTE || (status == PC_CELL_OPEN_QUOTE && scan->is_last))
    return true;
  return scan->scanner->stray_quote_seen &&
         (status == PC_CELL_OPEN_QUOTE || memchr(cell->text, '\n', cell->length)) &&
         has_row_of_cells(scan, scan->row);
}

bool bind_next_cell(bind_scan *scan, pc_dialect dialect, pc_cell *cell) {
  pc_cell_status status = pc_read_cell(dialect, scan->p, scan->end, cell);
  if (!cell->quoted && !dialect.arff) {
    scan->p = cell->next;
    return true;
  }
  if (cell->quoted && scan->scanner->stray_quotes && is_stray_quote(scan, status, cell)) {
    dialect.unquoted = scan->scanner->stray_quote_seen = true;
    status = pc_read_cell(dialect, scan->p, scan->end, cell);
    bind_report(scan, "stray_quote", cell->text, cell->length, 0);
  }
  if (status == PC_CELL_OPEN_QUOTE && !dialect.arff)
    return false;
  if (status != PC_CELL_OK)
    bind_refuse(scan, status == PC_CELL_OPEN_QUOTE ? "open_quote" : "after_quote", scan->p,
                (size_t)(pc_line_end(scan->p, scan->end) - scan->p), 0);
  const char *after = cell->text + cell->length;
  if (dialect.tokens && !cell->quoted && cell->length > 0 && *after == '%' && pc_is_digit(after[-1]))
    bind_report(scan, "percent_comment", cell->text, cell->length, 0);
  scan->p = cell->next;
  return true;
}

/* Other writers than Weka leave spaces and percent signs bare, and then only their one separator counts. */
static void choose_arff_dialect(const bind_scan *scan, size_t columns_left, pc_dialect *dialect) {
  const char *line_end = pc_line_end(scan->p, scan->end);
  size_t length = (size_t)(line_end - scan->p), commas = pc_count_byte(scan->p, line_end, ',');
  bool plain =
      !memchr(scan->p, ' ', length) && !memchr(scan->p, '\t', length) && !memchr(scan->p, '%', length);
  if (plain && commas + 1 == columns_left && !memchr(scan->p, '{', length))
    return;
  dialect->tokens = scan->scanner->weka && pc_count_tokens(scan->p, scan->end) == columns_left;
  if (!dialect->tokens && columns_left > 1 && scan->p == scan->row && !pc_has_bare_comma(scan->p, scan->end))
    dialect->separator = ' ';
}

/* A row of several lines, each of which could be a row by itself, is more likely the work of a stray quote.
 */
static void report_merged_rows(bind_scan *scan, size_t further_lines) {
  for (const char *p = scan->row; p < scan->p; p = pc_line_end(p, scan->end) + 1)
    if (*p != '\n' && !has_row_of_cells(scan, p))
      return;
  bind_report(scan, "merged_rows", scan->row, (size_t)(scan->p - scan->row), further_lines);
}

static void report_extra_cell(bind_scan *scan, const char *text, size_t length, size_t column) {
  if (length > 0 || !scan->scanner->extra_cells_seen)
    bind_report(scan, "extra_cell", text, length, column + 1);
  scan->scanner->extra_cells_seen = true;
}

bool bind_scan_row(bind_scan *scan, double *row) {
  const bind_scanner *scanner = scan->scanner;
  pc_dialect dialect = scanner->dialect;
  size_t column = 0, width = scanner->width, further_lines = 0;
  bool undecided = dialect.arff && dialect.separator == ',';
  scan->row = scan->p;
  for (pc_cell cell = {.more = true}; cell.more; column++) {
    if (column < width && scanner->modes[column] <= PC_MODE_BINARY) {
      /* A bare cell can't hold a decimal mark that is also the separator. */
      char mark = (char)(scanner->mark == dialect.separator ? BIND_NO_MARK : scanner->mark);
      column =
          pc_read_numbers(&scan->p, scan->end, dialect.separator, mark, scanner->modes, column, width, row);
      if (column == width)
        break;
    }
    if (undecided)
      choose_arff_dialect(scan, width - column, &dialect);
    undecided = false;
    if (!bind_next_cell(scan, dialect, &cell))
      return false;
    if (column < width)
      row[column] = bind_cell_value(scan, column, &cell);
    else
      report_extra_cell(scan, cell.text, cell.length, column);
    if (cell.quoted && memchr(cell.text, '\n', cell.length)) {
      size_t lines = pc_count_byte(cell.text, cell.text + cell.length, '\n');
      further_lines += lines;
      scan->line += (lua_Integer)lines;
    }
    if (!cell.more && dialect.tokens && scan->p > scan->row && scan->p[-1] == ',')
      report_extra_cell(scan, "", 0, width);
    scan->p += !cell.more;
  }
  for (; scan->row_is_empty && column < width; column++)
    row[column] = bind_cell_value(scan, column, &(pc_cell){.text = scan->p - 1});
  if (column < width)
    bind_refuse(scan, "short_row", "", 0, column);
  if (further_lines > 0 && width > 1)
    report_merged_rows(scan, further_lines);
  scan->line++;
  return true;
}
