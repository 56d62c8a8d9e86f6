/*
 * What a character of a text counts as. Saved and exported models rely on these rules, so they never change.
 */
#ifndef PACILE_CORE_TEXT_CHARACTERS_H
#define PACILE_CORE_TEXT_CHARACTERS_H

#include <stddef.h>
#include <stdint.h>

typedef enum {
  PC_LETTER, /* joins its neighbours in a word; so do digits, and whatever no rule names */
  PC_MARK,   /* punctuation or a symbol, which is a word by itself */
  PC_BLANK,  /* ends a word */
  PC_UNSEEN  /* has no shape, and is skipped */
} pc_character_kind;

/* Every step-th code point from first to last is of this kind. A table's rules rise, and don't overlap. */
typedef struct {
  uint32_t first, last, step;
  pc_character_kind kind;
} pc_character_rule;

typedef struct {
  const pc_character_rule *rules;
  size_t count;
} pc_character_table;

/* The kind of each folded code point. */
extern const pc_character_table pc_character_kinds;
pc_character_kind pc_character_kind_of(uint32_t code);

typedef struct {
  uint32_t code; /* folded */
  uint16_t kind, bytes;
} pc_character;

enum { PC_LONGEST_CHARACTER = 4, PC_CODE_POINTS = 0x110000 };

/* The first character of a text that is not empty. A byte that starts no well-formed one is U+FFFD. */
pc_character pc_read_character(const char *text, size_t length);

/* Writes a code point as UTF-8, and returns its bytes. */
size_t pc_write_character(uint32_t code, char *out);

#endif
