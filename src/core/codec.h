/* Base64 (RFC 4648, padded) and a checksum, for saved files. */
#ifndef PACILE_CORE_CODEC_H
#define PACILE_CORE_CODEC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Writes 4 characters for each 3 bytes or part of them, and returns their number. */
size_t pc_base64_encode(const unsigned char *bytes, size_t count, char *text);

/* Writes at most 3 bytes for each 4 characters, and their number. Returns false for text that is not base64.
 */
bool pc_base64_decode(const char *text, size_t length, unsigned char *bytes, size_t *count);

/* 64-bit FNV-1a. It detects damage, not forgery. */
uint64_t pc_checksum(const unsigned char *bytes, size_t count);

#endif
