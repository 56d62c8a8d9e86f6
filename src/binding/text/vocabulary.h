/* A vocabulary as a program's method uses it, on one text and with no allocation. */
#ifndef PACILE_BINDING_TEXT_VOCABULARY_H
#define PACILE_BINDING_TEXT_VOCABULARY_H

#include "binding/binding.h"

typedef struct bind_vocabulary bind_vocabulary;

/* The vocabulary at index, which must have this many terms. */
bind_vocabulary *bind_check_vocabulary(lua_State *L, int index, size_t terms);
/* Writes the one row of a sparse x. False if the text must be composed, or has over `capacity` terms or
 * bytes. */
bool bind_weigh_text(bind_vocabulary *self, const char *text, size_t length, pc_matrix *x, size_t capacity);

#endif
