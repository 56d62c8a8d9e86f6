/* The little-endian numbers of saved trees. */
#ifndef PACILE_CORE_TREES_BYTES_H
#define PACILE_CORE_TREES_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Reading past the end gives zeros, and marks the bytes as damaged. */
typedef struct {
  const uint8_t *next, *end;
  bool damaged;
} pc_bytes;

static inline bool pc_has_more(const pc_bytes *bytes) {
  return !bytes->damaged && bytes->next < bytes->end;
}

static inline void pc_expect(pc_bytes *bytes, bool condition) {
  bytes->damaged |= !condition;
}

static inline uint64_t pc_read_fixed(pc_bytes *bytes, size_t size) {
  uint64_t value = 0;
  pc_expect(bytes, (size_t)(bytes->end - bytes->next) >= size);
  for (size_t k = 0; k < size && !bytes->damaged; k++)
    value |= (uint64_t)*bytes->next++ << 8 * k;
  return value;
}

static inline uint8_t *pc_write_fixed(uint8_t *out, uint64_t value, size_t size) {
  for (size_t k = 0; k < size; k++)
    *out++ = (uint8_t)(value >> 8 * k);
  return out;
}

/* A varint has seven bits in each byte, and the top bit set in all but the last. */
enum { PC_VARINT_SIZE = 3 };

static inline size_t pc_read_varint(pc_bytes *bytes) {
  size_t value = 0, byte = 0x80;
  for (size_t k = 0; k < PC_VARINT_SIZE && byte >= 0x80; k++) {
    byte = (size_t)pc_read_fixed(bytes, 1);
    value |= (byte & 0x7F) << 7 * k;
  }
  pc_expect(bytes, byte < 0x80);
  return value;
}

static inline uint8_t *pc_write_varint(uint8_t *out, size_t value) {
  for (; value >= 0x80; value >>= 7)
    *out++ = (uint8_t)(value | 0x80);
  return pc_write_fixed(out, value, 1);
}

#endif
