/* Finds where each object of a JSON file ends, so that a parser can be given one at a time. */
#ifndef PACILE_CORE_READ_JSON_H
#define PACILE_CORE_READ_JSON_H

#include <stddef.h>

typedef struct {
  const char *stop; /* after the object, or NULL if it runs past the text */
  size_t lines;     /* the line feeds in it */
  size_t long_numbers;
} pc_json_object;

/*
 * `text` is at the opening brace. An object that is cut short ends with its line, where the next one starts.
 * A parser would round long whole numbers, and so merge identifiers. `copy`, unless it is NULL, gets the
 * object with quotes around those, and needs two more bytes for each.
 */
pc_json_object pc_find_json_object(const char *text, const char *end, char *copy);

#endif
