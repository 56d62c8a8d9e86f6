#include "core/read/encoding.h"

#include <stdint.h>
#include <string.h>

size_t pc_unify_line_ends(const char *text, size_t length, char *out) {
  const char *end = text + length;
  size_t written = 0;
  while (text < end) {
    const char *found = memchr(text, '\r', (size_t)(end - text));
    size_t run = (size_t)((found ? found : end) - text);
    memcpy(out + written, text, run);
    written += run;
    text += run + (found != NULL);
    if (found && (text == end || *text != '\n'))
      out[written++] = '\n';
  }
  return written;
}

static size_t put_utf8(uint32_t code, char *out) {
  static const unsigned char LEADS[] = {0x00, 0xC0, 0xE0, 0xF0};
  size_t trailing = (size_t)(code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  for (size_t k = trailing; k > 0; k--, code >>= 6)
    out[k] = (char)(0x80 | (code & 0x3F));
  out[0] = (char)(LEADS[trailing] | code);
  return trailing + 1;
}

size_t pc_from_windows_1252(const char *text, size_t length, char *out) {
  /* Bytes 0x80 to 0x9F. All others are their own code points. */
  static const uint16_t CODES[] = {0x20AC, 0x0081, 0x201A, 0x0192, 0x201E, 0x2026, 0x2020, 0x2021,
                                   0x02C6, 0x2030, 0x0160, 0x2039, 0x0152, 0x008D, 0x017D, 0x008F,
                                   0x0090, 0x2018, 0x2019, 0x201C, 0x201D, 0x2022, 0x2013, 0x2014,
                                   0x02DC, 0x2122, 0x0161, 0x203A, 0x0153, 0x009D, 0x017E, 0x0178};
  size_t written = 0;
  for (size_t k = 0; k < length; k++) {
    unsigned char byte = (unsigned char)text[k];
    written += put_utf8(byte >= 0x80 && byte < 0xA0 ? CODES[byte - 0x80] : byte, out + written);
  }
  return written;
}

static uint32_t unit_at(const char *text, bool big_endian) {
  return (uint32_t)(unsigned char)text[!big_endian] << 8 | (unsigned char)text[big_endian];
}

size_t pc_from_utf16(const char *text, size_t length, bool big_endian, char *out) {
  enum { HIGH = 0xD800, LOW = 0xDC00, HALF = 0x400, REPLACEMENT = 0xFFFD };
  size_t written = 0;
  for (size_t k = 0; k + 1 < length; k += 2) {
    uint32_t code = unit_at(text + k, big_endian),
             next = k + 3 < length ? unit_at(text + k + 2, big_endian) : 0;
    if (code - HIGH < HALF && next - LOW < HALF) {
      code = 0x10000 + (code - HIGH) * HALF + (next - LOW);
      k += 2;
    } else if (code - HIGH < 2 * HALF) {
      code = REPLACEMENT;
    }
    written += put_utf8(code, out + written);
  }
  return written;
}
