#include "core/read/cell.h"

#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "core/read/date.h"
#include "core/read/number.h"
#include "core/vector.h"

const char *pc_line_end(const char *p, const char *end) {
  return memchr(p, '\n', (size_t)(end - p));
}

const char *pc_whole_lines_end(const char *p, const char *end) {
  while (end > p && end[-1] != '\n')
    end--;
  return end;
}

size_t pc_count_byte(const char *p, const char *end, char byte) {
  enum { BLOCK = 64 }; /* a fixed count lets the compiler use vectors */
  size_t count = 0;
  for (; end - p >= BLOCK; p += BLOCK) {
    unsigned char found = 0;
    for (int k = 0; k < BLOCK; k++)
      found = (unsigned char)(found + (p[k] == byte));
    count += found;
  }
  for (; p < end; p++)
    count += *p == byte;
  return count;
}

size_t pc_unify_line_ends(const char *text, size_t length, char *out) {
  const char *end = text + length;
  size_t written = 0;
  while (text < end) {
    const char *found = memchr(text, '\r', (size_t)(end - text));
    size_t run = (size_t)((found ? found : end) - text);
    memmove(out + written, text, run);
    written += run;
    text += run + (found != NULL);
    if (found && (text == end || *text != '\n'))
      out[written++] = '\n';
  }
  return written;
}

static bool is_separator(pc_dialect dialect, char c) {
  return c == dialect.separator || ((dialect.separator == ' ' || dialect.tokens) && pc_is_blank(c));
}

static const char *skip_padding(pc_dialect dialect, const char *p) {
  while (dialect.tokens ? pc_is_blank(*p) || *p == ','
                        : pc_is_blank(*p) && (*p != dialect.separator || *p == ' '))
    p++;
  return p;
}

static bool ends_list(pc_dialect dialect, char c) {
  return c == '\n' || (dialect.braced && c == '}');
}

static bool starts_weight(const char *p) {
  return *p == '{' && pc_is_digit(*pc_skip_blanks(p + 1));
}

/* A percent sign inside a word is part of it. Among tokens, it is only that of a whole value such as 10%. */
static bool starts_comment(pc_dialect dialect, const char *first, const char *p) {
  if (p == first || pc_is_blank(p[-1]))
    return true;
  char next = *pc_skip_blanks(p + 1);
  return dialect.tokens &&
         !(pc_is_digit(p[-1]) && (next == '\n' || next == ',' || (next == '%' && p[1] != '%')));
}

static const char *bare_end(pc_dialect dialect, const char *first) {
  const char *p = first;
  for (; !is_separator(dialect, *p) && !ends_list(dialect, *p); p++) {
    if (dialect.arff && *p == '%' && starts_comment(dialect, first, p))
      break;
    if (dialect.tokens && p > first && starts_weight(p))
      break;
  }
  return p;
}

static const char *closing_csv_quote(const char *opening, const char *end, bool *escaped) {
  const char *p = memchr(opening + 1, '"', (size_t)(end - opening - 1));
  for (; p && p[1] == '"'; p = memchr(p + 2, '"', (size_t)(end - p - 2)))
    *escaped = true;
  return p;
}

static const char *closing_arff_quote(const char *opening, bool *escaped) {
  for (const char *p = opening + 1; *p != '\n'; p++) {
    if (*p == '\\' && p[1] != '\n') {
      *escaped = true;
      p++;
    } else if (*p == *opening) {
      return p;
    }
  }
  return NULL;
}

static pc_cell_status finish_cell(pc_dialect dialect, const char *p, const char *end, pc_cell *cell) {
  p = skip_padding(dialect, p);
  if (dialect.arff && *p == '%')
    p = pc_line_end(p, end);
  cell->more = !ends_list(dialect, *p);
  cell->next = p + (cell->more && *p == dialect.separator);
  bool separated = *p == dialect.separator || dialect.separator == ' ' || dialect.tokens;
  return cell->more && !separated ? PC_CELL_AFTER_QUOTE : PC_CELL_OK;
}

/* The commonest cell: bare, in CSV with a separator of its own. */
static void read_plain_cell(char separator, const char *first, pc_cell *cell) {
  const char *stop = first;
  while (*stop != separator && *stop != '\n')
    stop++;
  bool more = *stop != '\n';
  *cell = (pc_cell){.text = first, .length = (size_t)(stop - first), .more = more, .next = stop + more};
  while (cell->length > 0 && pc_is_blank(first[cell->length - 1]))
    cell->length--;
}

pc_cell_status pc_read_cell(pc_dialect dialect, const char *p, const char *end, pc_cell *cell) {
  p = skip_padding(dialect, p);
  if (!dialect.arff && dialect.separator != ' ' && (*p != '"' || dialect.unquoted)) {
    read_plain_cell(dialect.separator, p, cell);
    return PC_CELL_OK;
  }
  *cell = (pc_cell){.text = p, .quoted = !dialect.unquoted && (*p == '"' || (dialect.arff && *p == '\''))};
  if (cell->quoted) {
    const char *closing =
        dialect.arff ? closing_arff_quote(p, &cell->escaped) : closing_csv_quote(p, end, &cell->escaped);
    if (!closing)
      return PC_CELL_OPEN_QUOTE;
    cell->text++;
    cell->length = (size_t)(closing - cell->text);
    return finish_cell(dialect, closing + 1, end, cell);
  }
  const char *stop = bare_end(dialect, p);
  cell->length = (size_t)(stop - p);
  while (cell->length > 0 && pc_is_blank(p[cell->length - 1]))
    cell->length--;
  return finish_cell(dialect, stop, end, cell);
}

size_t pc_count_tokens(const char *p, const char *end) {
  const pc_dialect dialect = {.separator = ',', .arff = true, .tokens = true};
  size_t count = 0;
  for (pc_cell cell = {.more = true}; cell.more && !starts_weight(p); p = cell.next) {
    if (pc_read_cell(dialect, p, end, &cell) != PC_CELL_OK)
      return 0;
    count += cell.quoted || cell.length > 0;
  }
  return count;
}

bool pc_has_bare_comma(const char *p, const char *end) {
  const pc_dialect dialect = {.separator = ' ', .arff = true};
  for (pc_cell cell = {.more = true}; cell.more; p = cell.next) {
    if (pc_read_cell(dialect, p, end, &cell) != PC_CELL_OK)
      return memchr(p, ',', (size_t)(pc_line_end(p, end) - p));
    if (!cell.quoted && memchr(cell.text, ',', cell.length))
      return true;
  }
  return false;
}

/* The byte that a backslash and this letter stand for, or 0 if they are no escape. */
static char escaped_byte(char letter) {
  static const char LETTERS[] = "nrt\\'\"%", BYTES[] = "\n\r\t\\'\"%";
  const char *found = strchr(LETTERS, letter);
  return BYTES[found ? (size_t)(found - LETTERS) : sizeof BYTES - 1];
}

size_t pc_unescape(pc_dialect dialect, const pc_cell *cell, char *out) {
  size_t length = 0;
  for (size_t k = 0; k < cell->length; k++) {
    char c = cell->text[k];
    if (dialect.arff && c == '\\' && escaped_byte(cell->text[k + 1]))
      c = escaped_byte(cell->text[++k]);
    else if (!dialect.arff && c == '"')
      k++;
    out[length++] = c;
  }
  return length;
}

__attribute__((always_inline)) static inline const char *scan_value(const char *p, const char *end, char mode,
                                                                    char mark, double *value) {
  if (mode == PC_MODE_NUMBER)
    return pc_scan_number(p, end, mark, value);
  if (mode != PC_MODE_BINARY || (*p | 1) != '1')
    return NULL;
  *value = *p & 1;
  return p + 1;
}

bool pc_cell_value(const pc_cell *cell, char mode, char mark, double *value) {
  const char *end = cell->text + cell->length;
  if (mode == PC_MODE_DATE)
    return pc_parse_date(cell->text, end, value);
  return scan_value(cell->text, end, mode, mark, value) == end;
}

enum { SPAN = 64 };

/* A bit for each of the SPAN bytes from p on that is this one. */
static inline uint64_t find_bytes(const char *p, char byte) {
  typedef signed char run __attribute__((vector_size(16)));
  uint64_t found = 0;
#pragma GCC unroll 4
  for (size_t first = 0; first < SPAN; first += sizeof(run)) {
    run bytes;
    memcpy(&bytes, p + first, sizeof bytes);
#ifdef __SSE2__
    found |= (uint64_t)_mm_movemask_epi8((__m128i)(bytes == (signed char)byte)) << first;
#else
    bytes =
        (run)(bytes == (signed char)byte) & (run){1, 2, 4, 8, 16, 32, 64, -128, 1, 2, 4, 8, 16, 32, 64, -128};
    uint64_t halves[2];
    memcpy(halves, &bytes, sizeof halves);
    found |= (halves[0] * PC_EACH_BYTE >> 56 | halves[1] * PC_EACH_BYTE >> 56 << 8) << first;
#endif
  }
  return found;
}

/* Stops at the first cell that is long, empty or a word. With the separators known, one cell
 * need not wait for the one before. */
__attribute__((noinline)) static size_t take_short_cells(const char **text, const char *end, char separator,
                                                         const char *modes, size_t most,
                                                         pc_short_cells *cells) {
  size_t count = 0;
  const char *p = *text;
  for (const char *span = p; end - span >= SPAN + 8 && span - p < SPAN; span += SPAN) {
    for (uint64_t stops = find_bytes(span, separator); stops; stops &= stops - 1, count++) {
      const char *stop = span + __builtin_ctzll(stops);
      char first = *p;
      uint64_t negative = first == '-';
      size_t length = (size_t)(stop - p) - negative;
      if (length - 1 >= 8 || first > '9' || count == most || modes[count] != PC_MODE_NUMBER) {
        *text = p;
        return count;
      }
      memcpy(cells->words + count, p + negative, 8);
      cells->lengths[count] = length;
      cells->signs[count] = negative;
      p = stop + 1;
    }
  }
  *text = p;
  return count;
}

/* Reads up to `most` short plain decimals, several at a time, and counts them. It may spoil the other values.
 */
static size_t read_short_numbers(const char **text, const char *end, char separator, char mark,
                                 const char *modes, size_t most, double *values) {
  size_t total = 0;
  for (size_t read = PC_SHORT_CELLS; read == PC_SHORT_CELLS; total += read) {
    pc_short_cells cells;
    size_t taken = take_short_cells(text, end, separator, modes + total,
                                    pc_min_size(most - total, PC_SHORT_CELLS), &cells);
    for (size_t k = taken; k % 8 > 0; k++)
      cells.words[k] = '0', cells.lengths[k] = 1, cells.signs[k] = 0;
    read = pc_vector()->read_decimals(&cells, taken, mark, values + total);
    for (size_t k = read; k < taken; k++)
      *text -= cells.signs[k] + cells.lengths[k] + 1;
  }
  return total;
}

size_t pc_read_numbers(const char **text, const char *end, char separator, char mark, const char *modes,
                       size_t column, size_t width, double *row) {
  static const char FOUR_NUMBERS[] = {PC_MODE_NUMBER, PC_MODE_NUMBER, PC_MODE_NUMBER, PC_MODE_NUMBER};
  if (pc_is_digit((*text)[**text == '-']) && column + 4 < width &&
      memcmp(modes + column, FOUR_NUMBERS, 4) == 0 && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ &&
      FLT_EVAL_METHOD == 0)
    column +=
        read_short_numbers(text, end, separator, mark, modes + column, width - 1 - column, row + column);
  const char *p = *text;
  for (; column < width; column++) {
    const char *stop = scan_value(p, end, modes[column], mark, row + column);
    if (!stop || *stop != (column + 1 < width ? separator : '\n'))
      break;
    p = stop + 1;
  }
  *text = p;
  return column;
}
