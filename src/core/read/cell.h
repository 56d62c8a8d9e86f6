/* Splits lines of CSV and ARFF into cells. Every text here ends in a line feed, which stops each loop. */
#ifndef PACILE_CORE_READ_CELL_H
#define PACILE_CORE_READ_CELL_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
  char separator; /* a space stands for any run of spaces and tabs */
  bool arff;      /* either quote, escapes by backslash, comments after % */
  bool braced;    /* a closing brace ends the list */
  bool tokens; /* as in Weka: any run of commas and blanks separates, and % starts a comment even in a word */
  bool unquoted; /* quotes are ordinary text */
} pc_dialect;

typedef struct {
  const char *text; /* without padding and quotes */
  size_t length;
  bool quoted, escaped;
  bool more;        /* a separator follows */
  const char *next; /* the next cell, or else the line feed or brace that ends the list */
} pc_cell;

typedef enum { PC_CELL_OK, PC_CELL_OPEN_QUOTE, PC_CELL_AFTER_QUOTE } pc_cell_status;

/* How a column's cells are read without help. The flag PC_CAPTURED also keeps their text, and
 * PC_REQUIRED drops a row that lacks one. */
typedef enum { PC_MODE_NUMBER, PC_MODE_BINARY, PC_MODE_DATE, PC_MODE_TEXT, PC_MODE_SKIP } pc_mode;
enum { PC_CAPTURED = 8, PC_REQUIRED = 16 };

static inline bool pc_is_blank(char c) {
  return c == ' ' || c == '\t';
}

static inline const char *pc_skip_blanks(const char *p) {
  while (pc_is_blank(*p))
    p++;
  return p;
}

const char *pc_line_end(const char *p, const char *end);
/* The end of the last whole line. */
const char *pc_whole_lines_end(const char *p, const char *end);
size_t pc_count_byte(const char *p, const char *end, char byte);
/* Turns CRLF and CR into LF, and returns the length, which never grows. `out` may be the text itself. */
size_t pc_unify_line_ends(const char *text, size_t length, char *out);

/* Counts the values up to the end of a line or a row's weight, as Weka's tokenizer splits them. */
size_t pc_count_tokens(const char *p, const char *end);
/* Whether a line of ARFF has a comma outside its quotes and its comment. */
bool pc_has_bare_comma(const char *p, const char *end);
pc_cell_status pc_read_cell(pc_dialect dialect, const char *p, const char *end, pc_cell *cell);
/* Undoes the escapes of a quoted cell, and returns the length. out needs room for cell->length bytes. */
size_t pc_unescape(pc_dialect dialect, const pc_cell *cell, char *out);
/* Whether the cell is a number of this mode and nothing else. */
bool pc_cell_value(const pc_cell *cell, char mode, char mark, double *value);

/*
 * The fast path: reads bare numbers into row from `column` on, and moves *text past them. Returns the first
 * column that needs more care, or `width` once it has passed the line feed.
 */
size_t pc_read_numbers(const char **text, const char *end, char separator, char mark, const char *modes,
                       size_t column, size_t width, double *row);

#endif
