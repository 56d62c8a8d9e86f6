#include "core/read/json.h"

#include <string.h>

#include "core/read/number.h"

/* lua-cjson writes 14 digits. */
enum { LONG_NUMBER = 15 };

/* At the closing quote, or at a line feed, which no string may hold. */
static const char *string_end(const char *p, const char *end) {
  while (p < end && *p != '"' && *p != '\n')
    p += *p == '\\' && p + 1 < end && p[1] != '\n' ? 2 : 1;
  return p;
}

static const char *number_end(const char *p, const char *end, bool *is_long) {
  const char *digits = p + (*p == '-');
  for (p = digits; p < end && pc_is_digit(*p);)
    p++;
  *is_long = p - digits >= LONG_NUMBER;
  for (; p < end && (pc_is_digit(*p) || *p == '.' || *p == 'e' || *p == 'E' || *p == '+' || *p == '-'); p++)
    *is_long = false;
  return p;
}

static char *append(char *copy, const char *first, const char *stop) {
  return copy ? (char *)memcpy(copy, first, (size_t)(stop - first)) + (stop - first) : NULL;
}

pc_json_object pc_find_json_object(const char *text, const char *end, char *copy) {
  static const char QUOTE[] = "\"";
  pc_json_object object = {0};
  const char *p = text, *copied = text;
  for (size_t depth = 0; p < end && !object.stop;) {
    const char *first = p++;
    bool is_long = false;
    if (*first == '"') {
      p = string_end(p, end);
      object.stop = p < end && *p == '\n' ? p : NULL;
      p += p < end;
    } else if (*first == '-' || pc_is_digit(*first)) {
      p = number_end(first, end, &is_long);
    } else if (*first == '{') {
      depth++;
    } else if (*first == '}') {
      object.stop = --depth == 0 ? p : NULL;
    } else if (*first == '\n') {
      object.stop = p < end && *p == '{' ? first : NULL;
      object.lines += !object.stop;
    }
    if (is_long) {
      copy =
          append(append(append(append(copy, copied, first), QUOTE, QUOTE + 1), first, p), QUOTE, QUOTE + 1);
      copied = p;
      object.long_numbers++;
    }
  }
  append(copy, copied, object.stop ? object.stop : copied);
  return object;
}
