/* Rewrites text as UTF-8 with line feeds. Each function returns the length that it wrote. */
#ifndef PACILE_CORE_READ_ENCODING_H
#define PACILE_CORE_READ_ENCODING_H

#include <stdbool.h>
#include <stddef.h>

/* The most bytes that one byte of input becomes. */
enum { PC_MAX_GROWTH = 3 };

/* Turns CRLF and CR into LF. The text never grows. */
size_t pc_unify_line_ends(const char *text, size_t length, char *out);
size_t pc_from_windows_1252(const char *text, size_t length, char *out);
/* Half of a surrogate pair becomes U+FFFD. An odd last byte is left out. */
size_t pc_from_utf16(const char *text, size_t length, bool big_endian, char *out);

#endif
