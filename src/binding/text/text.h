/* What the files of pacile.core.text share. */
#ifndef PACILE_BINDING_TEXT_TEXT_H
#define PACILE_BINDING_TEXT_TEXT_H

#include "binding/binding.h"
#include "core/text/tokenizer.h"

enum { BIND_MOST_TERMS = 1 << 22 };

/* The tokenizer for the two settings at index and index + 1. */
pc_tokenizer bind_check_tokenizer(lua_State *L, int index);

/* Item `row` of the list at index. It is left on the stack, which keeps it alive. */
const char *bind_push_text(lua_State *L, int index, size_t row, size_t *length);

/* Moves a trie to memory for at least `capacity` nodes, held as the first user value of the object at
 * `owner`. */
void bind_reserve_nodes(lua_State *L, int owner, pc_trie *trie, size_t capacity);

/* These add to the table on top of the stack. */
void bind_add_unicode(lua_State *L);
void bind_add_counter(lua_State *L);
void bind_add_vocabulary(lua_State *L);

#endif
