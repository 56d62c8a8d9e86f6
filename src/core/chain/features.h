/*
 * The features of a token. Each is a byte for its view, a byte for its template, and text. Saved models hold
 * these bytes, so their meaning can never change.
 */
#ifndef PACILE_CORE_CHAIN_FEATURES_H
#define PACILE_CORE_CHAIN_FEATURES_H

#include "core/chain/dictionary.h"
#include "core/chain/words.h"

/* Further columns follow the last of these. */
enum { PC_VIEW_PLACE = 'A', PC_VIEW_OWN, PC_VIEW_WORD, PC_VIEW_LOWER, PC_VIEW_SHAPE, PC_VIEW_COLUMN };

enum { PC_PLACE_KEYS = 3, PC_WORD_KEYS = 12, PC_WINDOW = 5, PC_WINDOW_KEYS = 9 };

/* One that every token has, one for the first and one for the last. */
void pc_place_keys(size_t t, size_t length, pc_key *keys);

/*
 * The word, and its prefixes and suffixes of one to four characters. Then, in lower case, up to five
 * characters from its start, and up to five and six from its end.
 */
void pc_word_keys(const char *word, size_t length, pc_key *keys);

/* A view of the tokens from −2 to +2, singly and in neighbouring pairs. Past either end a string is empty. */
void pc_window_keys(unsigned view, const pc_string *const window[PC_WINDOW], pc_key *keys);

/* A feature that the user named. */
void pc_own_key(const char *name, size_t length, pc_key *key);

#endif
