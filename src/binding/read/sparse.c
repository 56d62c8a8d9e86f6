/* The sparse rows of ARFF and LIBSVM. */
#include <string.h>

#include "binding/read/read.h"
#include "core/read/assemble.h"
#include "core/read/number.h"

static void store(bind_scan *scan, size_t column, double value) {
  if (scan->stored == scan->capacity)
    bind_refuse(scan, "bad_pair", "", 0, 0);
  scan->out->column[scan->stored] = (uint32_t)column;
  scan->out->values[scan->stored++] = value;
}

/* `shift` is how far a column is from its index in the file. */
static void close_row(bind_scan *scan, size_t shift) {
  pc_matrix *out = scan->out;
  size_t first = out->row_start[scan->rows], repeated;
  if (!pc_sort_row(out->column + first, out->values + first, scan->stored - first, &repeated))
    bind_refuse(scan, "repeated_index", "", 0, repeated - shift);
  out->row_start[scan->rows + 1] = scan->stored;
}

static size_t word_length(const char *p) {
  size_t length = 0;
  while (!pc_is_blank(p[length]) && p[length] != '\n')
    length++;
  return length;
}

static size_t read_index(bind_scan *scan, size_t limit) {
  const char *first = scan->p;
  uint64_t index = 0;
  scan->p = pc_append_digits(first, &index);
  size_t length = (size_t)(scan->p - first);
  if (length == 0)
    bind_refuse(scan, "bad_pair", first, word_length(first), 0);
  if (length > PC_WORD_DIGITS || index >= limit)
    bind_refuse(scan, "large_index", first, length, limit - 1);
  return (size_t)index;
}

/* Whether a token is followed by a comma, a brace or another pair. If not, the value has bare spaces in it.
 */
static bool ends_pair(const pc_cell *token) {
  uint64_t index = 0;
  const char *next = pc_skip_blanks(token->text + token->length + token->quoted);
  const char *after = pc_append_digits(next, &index);
  return *next == ',' || *next == '}' || (after > next && pc_is_blank(*after));
}

/* Reads "index value" and the comma after it, if there is one. */
static void read_arff_pair(bind_scan *scan) {
  const char *first = scan->p;
  size_t column = read_index(scan, scan->scanner->width);
  const char *p = scan->p;
  if (!pc_is_blank(*p) && *p != ',')
    bind_refuse(scan, "bad_pair", first, word_length(first), 0);
  if (p[1] == '1' && (p[2] == ',' || p[2] == '}') && scan->scanner->modes[column] == PC_MODE_BINARY) {
    store(scan, column, 1);
    scan->p += 2 + (p[2] == ',');
    return;
  }
  pc_dialect dialect = {.separator = ',', .arff = true, .braced = true, .tokens = true};
  pc_cell cell;
  /* "index ," lacks its value, where Weka would take the next index for it. */
  bool is_empty = *p != ',' && *pc_skip_blanks(p) == ',';
  if (!is_empty && pc_read_cell(dialect, p, scan->end, &cell) == PC_CELL_OK && ends_pair(&cell)) {
    scan->p = cell.next;
  } else {
    dialect.tokens = false;
    bind_next_cell(scan, dialect, &cell);
  }
  store(scan, column, bind_cell_value(scan, column, &cell));
}

static void read_braced_row(bind_scan *scan) {
  for (scan->p = pc_skip_blanks(scan->p + 1); *scan->p != '}'; scan->p = pc_skip_blanks(scan->p)) {
    if (*scan->p == '\n')
      bind_refuse(scan, "open_brace", "", 0, 0);
    read_arff_pair(scan);
  }
  close_row(scan, 0);
  const char *rest = pc_skip_blanks(scan->p + 1), *line_end = pc_line_end(rest, scan->end);
  if (rest < line_end && *rest != '%') {
    rest = pc_skip_blanks(rest + (*rest == ','));
    bind_report(scan, "extra_cell", rest, (size_t)(line_end - rest), scan->scanner->width + 1);
  }
  scan->p = line_end + 1;
  scan->line++;
}

void bind_scan_sparse_arff(bind_scan *scan, double *spare_row) {
  if (*pc_skip_blanks(scan->p) == '{') {
    scan->p = pc_skip_blanks(scan->p);
    read_braced_row(scan);
    return;
  }
  bind_scan_row(scan, spare_row);
  for (size_t column = 0; column < scan->scanner->width; column++)
    if (spare_row[column] != 0)
      store(scan, column, spare_row[column]);
  close_row(scan, 0);
}

/* The labels are whatever comes before the first word with a colon. */
static void read_libsvm_labels(bind_scan *scan) {
  const char *first = pc_skip_blanks(scan->p), *p = first;
  while (*p != ':' && *p != '#' && *p != '\n')
    p++;
  if (*p == ':')
    while (p > first && !pc_is_blank(p[-1]))
      p--;
  pc_cell cell = {.text = first, .length = (size_t)(p - first)};
  while (cell.length > 0 && pc_is_blank(first[cell.length - 1]))
    cell.length--;
  store(scan, 0, bind_cell_value(scan, 0, &cell));
  scan->p = p;
}

static bool ends_word(const char *p) {
  return pc_is_blank(*p) || *p == '\n' || *p == '#';
}

static void read_libsvm_pair(bind_scan *scan) {
  bind_scanner *scanner = scan->scanner;
  const char *first = scan->p;
  size_t index = read_index(scan, scanner->width - 1);
  if (*scan->p != ':')
    bind_refuse(scan, "bad_pair", first, word_length(first), 0);
  double value;
  const char *stop = pc_scan_number(scan->p + 1, scan->end, '.', &value);
  if (!stop || !ends_word(stop)) {
    bind_report(scan, "not_a_number", scan->p + 1, word_length(scan->p + 1), index);
    stop = scan->p + word_length(scan->p);
    value = pc_missing();
  }
  store(scan, index + 1, value);
  scanner->lowest = pc_min_size(scanner->lowest, index);
  scanner->highest = index > scanner->highest ? index : scanner->highest;
  scan->p = stop;
}

static void read_query(bind_scan *scan) {
  const char *name = scan->p + strlen("qid:");
  for (scan->p = name; !ends_word(scan->p);)
    scan->p++;
  lua_pushlstring(scan->L, name, (size_t)(scan->p - name));
  bind_capture(scan, 2);
  if (!scan->scanner->query_seen)
    bind_report(scan, "query", "", 0, 0);
  scan->scanner->query_seen = true;
}

void bind_scan_libsvm(bind_scan *scan) {
  read_libsvm_labels(scan);
  for (; *scan->p != '\n' && *scan->p != '#'; scan->p = pc_skip_blanks(scan->p)) {
    if (*scan->p == 'q' && strncmp(scan->p, "qid:", 4) == 0) {
      read_query(scan);
    } else {
      read_libsvm_pair(scan);
    }
  }
  close_row(scan, 1);
  scan->p = pc_line_end(scan->p, scan->end) + 1;
  scan->line++;
}
