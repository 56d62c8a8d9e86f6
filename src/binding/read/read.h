/*
 * Scanners turn lines of text into matrices with one column for each column of the file. They read plain
 * numbers themselves. Every other cell is looked up in a table, or else given to Lua, which decides what it
 * means.
 */
#ifndef PACILE_BINDING_READ_READ_H
#define PACILE_BINDING_READ_READ_H

#include "binding/binding.h"
#include "core/read/cell.h"

/* Until the decimal mark is known only whole numbers are read: a digit is never met where a mark would be. */
enum { BIND_NO_MARK = '0' };

typedef struct {
  pc_dialect dialect;
  bool libsvm;
  bool sparse;           /* the matrices are sparse from here on */
  bool extra_cells_seen; /* empty cells past the last column are reported once */
  bool weka;             /* rows of ARFF are split as Weka does, where that gives every column a value */
  bool stray_quotes;     /* a quote that can't be a cell's own is text */
  bool stray_quote_seen, query_seen;
  bool captures_lines;    /* list 0 of the captures gets the line on which each row starts */
  char mark;              /* the decimal mark, or BIND_NO_MARK */
  size_t width;           /* the columns of the matrices */
  size_t lowest, highest; /* among the LIBSVM indices so far */
  char modes[];           /* a pc_mode for each column; LIBSVM has one, for its labels */
} bind_scanner;

/* A scan calls Lua while it holds a window and a block. They are then in use, and an error leaves them so. */
typedef struct {
  char *text; /* in its user value, with a zero byte after it */
  size_t length, capacity;
  bool in_use;
} bind_window;

typedef struct {
  pc_matrix filled; /* in its user value */
  size_t capacity;  /* in rows */
  bool in_use;
} bind_row_block;

/* Each raises if it is in use. The second is NULL for another type. */
bind_window *bind_check_window(lua_State *L, int index);
bind_row_block *bind_test_row_block(lua_State *L, int index);
void bind_push_row_block(lua_State *L, size_t capacity, size_t width);

/* Bytes on their way from one window to the end of another. A converter lowers `unread` and advances `to`. */
typedef struct {
  bind_window *input, *output;
  char *from, *to;
  size_t unread, space;
} bind_transfer;

/* Takes the two windows and a number of bytes from three arguments. Allocate nothing until the end. */
bind_transfer bind_begin_transfer(lua_State *L, int index, size_t spare);
void bind_end_transfer(const bind_transfer *move);

/* A text of the window that has been found in its column's table, while Lua had been called so often. */
typedef struct {
  const char *text;
  size_t length, column, calls;
  double value;
} bind_found_text;

enum { BIND_FOUND_BITS = 9 };

/* One call of scan. */
typedef struct {
  lua_State *L;
  bind_scanner *scanner;
  const char *p, *end; /* end follows a line feed */
  bool is_last;        /* no text follows */
  bool row_is_empty;   /* it may then have too few cells */
  bool row_lacks_answer;
  const char *row;    /* where the current row starts */
  const char *header; /* a line that is passed over, or NULL */
  lua_Integer line;
  pc_matrix *out;
  size_t rows, stored, capacity; /* of out, so far */
  size_t calls;                  /* of Lua, each of which may change the tables */
  bind_found_text *found;        /* a cache with 2^BIND_FOUND_BITS slots, if the cells lie in a window */
} bind_scan;

/* The stack during a scan. */
enum {
  BIND_FIELDS = 4,
  BIND_PLACE_FIELD,
  BIND_BLOCK = 7,
  BIND_KNOWN,
  BIND_RESOLVE,
  BIND_REPORT,
  BIND_HEADER,
  BIND_CAPTURES
};

/* Tells Lua of something odd in the current line. Lua raises if the file can't be read, or else answers. */
bool bind_report(bind_scan *scan, const char *kind, const char *text, size_t length, size_t number);
/* The same for what can never be read. */
_Noreturn void bind_refuse(bind_scan *scan, const char *kind, const char *text, size_t length, size_t number);
/* Pops a value, and keeps it for the current row in a list of the captures. */
void bind_capture(bind_scan *scan, size_t list);
/* The number or code that a cell stands for. */
double bind_cell_value(bind_scan *scan, size_t column, const pc_cell *cell);
/* Counts the row that has been read, or takes it back if it lacks a required cell. */
void bind_end_row(bind_scan *scan);
/* Reads the cell at scan->p and moves on. False if a quote runs past the text, so that more is needed. */
bool bind_next_cell(bind_scan *scan, pc_dialect dialect, pc_cell *cell);
/* Reads a row of separated cells, up to and past its line feed. False as above. */
bool bind_scan_row(bind_scan *scan, double *row);
/* Each reads the line at scan->p as the next row of a sparse scan->out. */
void bind_scan_sparse_arff(bind_scan *scan, double *spare_row);
void bind_scan_libsvm(bind_scan *scan);
/*
 * Pops a record and reads it: a list of cells or, with a tree at BIND_FIELDS, a table of fields. The tree
 * leads from a key to a column, to a further tree, or to false. The function at BIND_PLACE_FIELD is asked
 * about any other key or value. `seen` has room for a row.
 */
void bind_read_record(bind_scan *scan, double *row, bool *seen);

/* Reads text and a position from two arguments. *end follows the last line feed, or equals the result. */
const char *bind_check_lines(lua_State *L, int index, const char **end);
/* Reads a separator and a format's name from two arguments. */
pc_dialect bind_check_dialect(lua_State *L, int index);
void bind_push_cell(lua_State *L, pc_dialect dialect, const pc_cell *cell);

void bind_register_row_block(lua_State *L);
/* These add to the table on top of the stack. */
void bind_add_text_functions(lua_State *L);
void bind_add_text_decoder(lua_State *L);
void bind_add_inflater(lua_State *L);
void bind_add_window(lua_State *L);
void bind_add_scanner(lua_State *L);
void bind_add_assemble(lua_State *L);
void bind_add_ties(lua_State *L);
void bind_add_json_objects(lua_State *L);

#endif
