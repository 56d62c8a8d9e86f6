/* The scanner type, and its loop over lines. */
#include <string.h>

#include "binding/read/read.h"

static const char SCANNER[] = "pacile.scanner";
enum { USER_VALUES = 4 }; /* known, resolve, report and header */

/* scanner(separator, format, width, known, resolve, report [, header]). Every column starts as text. */
static int scanner_new(lua_State *L) {
  pc_dialect dialect = bind_check_dialect(L, 1);
  bool libsvm = strcmp(lua_tostring(L, 2), "libsvm") == 0;
  size_t width = bind_check_size(L, 3, 1, PC_MAX_SIDE, "the width"), modes = libsvm ? 1 : width;
  luaL_argcheck(L, !dialect.braced, 2, "the format of a file expected");
  luaL_checktype(L, 4, LUA_TTABLE);
  luaL_checktype(L, 5, LUA_TFUNCTION);
  luaL_checktype(L, 6, LUA_TFUNCTION);
  lua_settop(L, 3 + USER_VALUES);
  bind_scanner *scanner = bind_new_object(L, sizeof *scanner + modes, USER_VALUES, SCANNER);
  scanner->dialect = dialect;
  scanner->libsvm = scanner->sparse = libsvm;
  scanner->mark = BIND_NO_MARK;
  scanner->width = scanner->lowest = width;
  memset(scanner->modes, PC_MODE_TEXT, modes);
  for (int k = 1; k <= USER_VALUES; k++) {
    lua_pushvalue(L, 3 + k);
    lua_setiuservalue(L, -2, k);
  }
  return 1;
}

static int scanner_set_mode(lua_State *L) {
  static const char *const MODES[] = {"number", "binary", "date", "text", "skip", NULL};
  bind_scanner *scanner = luaL_checkudata(L, 1, SCANNER);
  size_t column = bind_check_size(L, 2, 1, scanner->libsvm ? 1 : scanner->width, "the column");
  scanner->modes[column - 1] =
      (char)(luaL_checkoption(L, 3, NULL, MODES) | (lua_toboolean(L, 4) ? PC_CAPTURED : 0) |
             (lua_toboolean(L, 5) ? PC_REQUIRED : 0));
  return 0;
}

static int scanner_allow(lua_State *L) {
  static const char *const LIBERTIES[] = {"weka", "stray_quotes", "unquoted_rows", NULL};
  enum { WEKA, STRAY_QUOTES, UNQUOTED_ROWS };
  bind_scanner *scanner = luaL_checkudata(L, 1, SCANNER);
  int liberty = luaL_checkoption(L, 2, NULL, LIBERTIES);
  scanner->weka |= liberty == WEKA && scanner->dialect.arff && scanner->dialect.separator == ',';
  scanner->stray_quotes |= liberty == STRAY_QUOTES && !scanner->dialect.arff;
  scanner->stray_quote_seen |= liberty == UNQUOTED_ROWS;
  return 0;
}

static int scanner_capture_lines(lua_State *L) {
  bind_scanner *scanner = luaL_checkudata(L, 1, SCANNER);
  scanner->captures_lines = true;
  return 0;
}

static int scanner_set_mark(lua_State *L) {
  static const char *const MARKS[] = {".", ",", NULL};
  bind_scanner *scanner = luaL_checkudata(L, 1, SCANNER);
  scanner->mark = MARKS[luaL_checkoption(L, 2, NULL, MARKS)][0];
  return 0;
}

static int scanner_new_block(lua_State *L) {
  const bind_scanner *scanner = luaL_checkudata(L, 1, SCANNER);
  size_t capacity = bind_check_size(L, 2, 1, PC_MAX_SIDE, "the count of rows");
  if (scanner->sparse)
    lua_pushnil(L);
  else
    bind_push_row_block(L, capacity, scanner->width);
  return 1;
}

static int scanner_index_range(lua_State *L) {
  const bind_scanner *scanner = luaL_checkudata(L, 1, SCANNER);
  if (scanner->lowest > scanner->highest)
    return 0;
  lua_pushinteger(L, (lua_Integer)scanner->lowest);
  lua_pushinteger(L, (lua_Integer)scanner->highest);
  return 2;
}

/* In CSV a line that starts with # is a row all the same, if it has a row's cells. */
static bool is_csv_comment(const bind_scan *scan) {
  const char *line_end = pc_line_end(scan->p, scan->end);
  return pc_count_byte(scan->p, line_end, scan->scanner->dialect.separator) + 1 < scan->scanner->width;
}

/* Spreadsheets save an empty row as separators, and some writers quote each empty cell. */
static const char *skip_empty_cells(const bind_scanner *scanner, const char *p) {
  for (;; p++) {
    if (p[0] == '"' && p[1] == '"' && scanner->width > 1 && !scanner->dialect.unquoted)
      p++;
    else if (!pc_is_blank(*p) && *p != scanner->dialect.separator)
      return p;
  }
}

static const char *skip_decoration(const char *p) {
  while (*p == '"' || *p == ' ' || strncmp(p, "\xEF\xBB\xBF", 3) == 0)
    p += *p == '\xEF' ? 3 : 1;
  return p;
}

/* Files that were joined may differ in quotes, padding and a byte-order mark. */
static bool repeats_header(const char *p, const char *header) {
  for (;; p++, header++) {
    if (*p != *header) {
      p = skip_decoration(p);
      header = skip_decoration(header);
    }
    if (*p != *header || *p == '\n' || !*p)
      return *p == *header;
  }
}

/* Lua decides about a line of empty cells. */
static bool holds_no_csv_row(bind_scan *scan) {
  const bind_scanner *scanner = scan->scanner;
  const char *line_end = skip_empty_cells(scanner, scan->p);
  scan->row_is_empty = *line_end == '\n';
  if (scan->row_is_empty) {
    size_t cells = pc_count_byte(scan->p, line_end, scanner->dialect.separator) + 1;
    bool is_blank = cells == 1 || scanner->dialect.separator == ' ';
    return (is_blank && scanner->width > 1) || !bind_report(scan, "empty_row", "", 0, 0);
  }
  if (scan->header && repeats_header(scan->p, scan->header))
    return !bind_report(scan, "header_again", "", 0, 0);
  return *pc_skip_blanks(scan->p) == '#' && is_csv_comment(scan) && !bind_report(scan, "comment", "", 0, 0);
}

static bool holds_no_row(bind_scan *scan) {
  const bind_scanner *scanner = scan->scanner;
  char first = *pc_skip_blanks(scan->p);
  if (scanner->libsvm && scan->p[0] == ' ' && scan->p[1] == '\n')
    return !bind_report(scan, "lone_space", "", 0, 0);
  if (scanner->libsvm || scanner->dialect.arff)
    return first == '\n' || first == (scanner->libsvm ? '#' : '%');
  return holds_no_csv_row(scan);
}

static void capture_line(bind_scan *scan) {
  if (scan->scanner->captures_lines) {
    lua_pushinteger(scan->L, scan->line);
    bind_capture(scan, 0);
  }
}

/* Moves to the next row. False at the end of the text. */
static bool find_row(bind_scan *scan) {
  for (; scan->p < scan->end && holds_no_row(scan); scan->line++)
    scan->p = pc_line_end(scan->p, scan->end) + 1;
  capture_line(scan);
  return scan->p < scan->end;
}

static bool at_braced_row(const bind_scan *scan) {
  return scan->scanner->dialect.arff && *pc_skip_blanks(scan->p) == '{';
}

/* Counts up to `most` lines, and sets *stop after them. */
static size_t count_lines(const bind_scan *scan, size_t most, const char **stop) {
  size_t lines = 0;
  for (*stop = scan->p; *stop < scan->end && lines < most; lines++)
    *stop = pc_line_end(*stop, scan->end) + 1;
  return lines;
}

static void scan_dense(bind_scan *scan, size_t most) {
  const char *stop;
  size_t width = scan->scanner->width;
  /* A whole row has a byte for each cell, so blank lines can't inflate the matrix. */
  size_t capacity = count_lines(scan, pc_min_size(most, (size_t)(scan->end - scan->p) / width + 1), &stop);
  if (!scan->out)
    scan->out = bind_new_dense(scan->L, capacity, width);
  for (; scan->rows < capacity && find_row(scan) && !at_braced_row(scan); bind_end_row(scan)) {
    bind_scan before = *scan;
    if (!bind_scan_row(scan, scan->out->values + scan->rows * width)) {
      *scan = before;
      return;
    }
  }
}

/* The length of the line at scan->p bounds its cells. */
static size_t line_length(const bind_scan *scan) {
  return (size_t)(pc_line_end(scan->p, scan->end) - scan->p) + 1;
}

/* Each cell but a row's first comes with one of these bytes. ARFF that mixes them takes several scans. */
static size_t count_sparse_cells(const bind_scan *scan) {
  if (scan->scanner->libsvm)
    return pc_count_byte(scan->p, scan->end, ':');
  size_t marks = pc_count_byte(scan->p, scan->end, scan->scanner->dialect.separator);
  size_t blanks = pc_count_byte(scan->p, scan->end, ' ') + pc_count_byte(scan->p, scan->end, '\t');
  return (marks > blanks ? marks : blanks) + pc_min_size(line_length(scan), scan->scanner->width);
}

static void scan_sparse(bind_scan *scan, size_t most) {
  const bind_scanner *scanner = scan->scanner;
  const char *stop;
  size_t capacity = count_lines(scan, most, &stop);
  scan->end = stop;
  scan->capacity = count_sparse_cells(scan) + capacity;
  double *spare_row = bind_scratch(scan->L, scanner->libsvm ? 1 : scanner->width, sizeof(double));
  scan->out = bind_new_sparse(scan->L, capacity, scanner->width, scan->capacity);
  for (; scan->rows < capacity && find_row(scan); bind_end_row(scan)) {
    if (scanner->libsvm)
      bind_scan_libsvm(scan);
    else if (scan->capacity - scan->stored >= scanner->width ||
             scan->capacity - scan->stored >= line_length(scan))
      bind_scan_sparse_arff(scan, spare_row);
    else
      break;
  }
}

static void scan_into_block(bind_scan *scan, bind_row_block *block, size_t most) {
  pc_matrix *filled = &block->filled;
  pc_matrix rest =
      pc_dense(block->capacity - filled->rows, filled->columns, filled->values + pc_stored(filled));
  block->in_use = true;
  scan->out = &rest;
  scan_dense(scan, pc_min_size(most, rest.rows));
  scan->out = NULL;
  filled->rows += scan->rows;
  block->in_use = false;
  lua_pushvalue(scan->L, BIND_BLOCK);
}

/* Pushes a new matrix of the rows, or the block, if they went there. */
static void scan_rows(bind_scan *scan, size_t most) {
  bind_scanner *scanner = scan->scanner;
  bind_row_block *block = bind_test_row_block(scan->L, BIND_BLOCK);
  scanner->sparse |= at_braced_row(scan);
  if (block && !scanner->sparse && block->filled.columns == scanner->width &&
      block->filled.rows < block->capacity) {
    scan_into_block(scan, block, most);
  } else {
    (scanner->sparse ? scan_sparse : scan_dense)(scan, most);
    scan->out->rows = scan->rows; /* no script has seen this matrix yet */
  }
}

/* Lays out the stack of a scan, after its arguments. */
static void push_user_values(bind_scan *scan) {
  lua_State *L = scan->L;
  lua_settop(L, BIND_KNOWN - 1);
  for (int k = 1; k <= USER_VALUES; k++)
    lua_getiuservalue(L, 1, k);
  luaL_checktype(L, BIND_KNOWN, LUA_TTABLE);
  scan->header = lua_type(L, BIND_HEADER) == LUA_TSTRING ? lua_tostring(L, BIND_HEADER) : NULL;
  lua_newtable(L);
}

/*
 * scan(window, position, line, most, is_last [, block]): up to `most` rows or nil, the next position, its
 * line, and the texts of the captured columns.
 */
static int scanner_scan(lua_State *L) {
  bind_found_text found[1 << BIND_FOUND_BITS] = {0};
  bind_scan scan = {.L = L, .scanner = luaL_checkudata(L, 1, SCANNER), .found = found};
  bind_window *window = bind_check_window(L, 2);
  scan.p = window->text + bind_check_size(L, 3, 1, window->length + 1, "the position") - 1;
  scan.end = pc_whole_lines_end(scan.p, window->text + window->length);
  scan.line = (lua_Integer)bind_check_size(L, 4, 1, SIZE_MAX >> 2, "the line");
  size_t most = bind_check_size(L, 5, 1, PC_MAX_SIDE, "the count of rows");
  scan.is_last = lua_toboolean(L, 6);
  push_user_values(&scan);
  window->in_use = true;
  if (find_row(&scan))
    scan_rows(&scan, most);
  window->in_use = false;
  if (scan.rows == 0)
    lua_pushnil(L);
  lua_pushinteger(L, scan.p - window->text + 1);
  lua_pushinteger(L, scan.line);
  lua_pushvalue(L, BIND_CAPTURES);
  return 4;
}

/* take(records, lines, fields, place_field): their rows or nil, and the texts of the captured columns. */
static int scanner_take(lua_State *L) {
  enum { RECORDS = 2, LINES };
  bind_scan scan = {.L = L, .scanner = luaL_checkudata(L, 1, SCANNER)};
  luaL_argcheck(L, !scan.scanner->libsvm, 1, "a scanner of tables expected");
  luaL_checktype(L, RECORDS, LUA_TTABLE);
  luaL_checktype(L, LINES, LUA_TTABLE);
  size_t count = lua_rawlen(L, RECORDS), width = scan.scanner->width;
  push_user_values(&scan);
  bool *seen = bind_scratch(L, width, sizeof *seen);
  scan.out = bind_new_dense(L, count, width);
  for (size_t k = 0; k < count; k++, bind_end_row(&scan)) {
    lua_rawgeti(L, LINES, (lua_Integer)k + 1);
    scan.line = (lua_Integer)bind_check_size(L, lua_gettop(L), 1, SIZE_MAX >> 2, "a line");
    lua_pop(L, 1);
    capture_line(&scan);
    luaL_argcheck(L, lua_rawgeti(L, RECORDS, (lua_Integer)k + 1) == LUA_TTABLE, RECORDS, "tables expected");
    bind_read_record(&scan, scan.out->values + scan.rows * width, seen);
    scan.line++;
  }
  scan.out->rows = scan.rows; /* no script has seen this matrix yet */
  if (scan.rows == 0)
    lua_pushnil(L);
  lua_pushvalue(L, BIND_CAPTURES);
  return 2;
}

void bind_add_scanner(lua_State *L) {
  static const luaL_Reg METHODS[] = {{"set_mode", scanner_set_mode},
                                     {"set_mark", scanner_set_mark},
                                     {"allow", scanner_allow},
                                     {"index_range", scanner_index_range},
                                     {"capture_lines", scanner_capture_lines},
                                     {"new_block", scanner_new_block},
                                     {"scan", scanner_scan},
                                     {"take", scanner_take},
                                     {NULL, NULL}};
  bind_register_type(L, SCANNER, METHODS);
  lua_pushcfunction(L, scanner_new);
  lua_setfield(L, -2, "scanner");
}
