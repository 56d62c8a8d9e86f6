/* UTF-8, case and canonical composition, by utf8proc. */
#ifndef PACILE_CORE_TEXT_UNICODE_H
#define PACILE_CORE_TEXT_UNICODE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/*
 * The offset of the first zero byte or ill-formed character, or else the length. The text before `checked`
 * has passed. A character that the end may have cut is left for the next call.
 */
size_t pc_find_fault(const char *text, size_t checked, size_t length);

/* Unicode's simple case folding. Besides, İ becomes i, curly apostrophes straight, and full-width forms and
 * spaces ASCII. */
uint32_t pc_fold(uint32_t code);

/* A character has at most this many in its canonical decomposition. */
enum { PC_MOST_PARTS = 4 };
size_t pc_decompose(int32_t code, int32_t parts[PC_MOST_PARTS]);

/* A quick test. If it is false, the text is in NFC. */
bool pc_may_compose(const char *text, size_t length);

/* The room that pc_compose needs for each byte of a text, and once more: code points of work, and bytes out.
 */
enum { PC_COMPOSE_WORK = 2, PC_COMPOSE_GROWTH = 3 };
/* Writes a text in NFC, and returns its bytes. Those that are not UTF-8 pass through unchanged. */
size_t pc_compose(const char *text, size_t length, int32_t *work, char *out);

#endif
