#include "core/text/characters.h"

#include <utf8proc.h>

#include "core/text/unicode.h"

/* clang-format off */
static const pc_character_rule KINDS[] = {
    {0x0, 0x20, 1, PC_BLANK},       {0x21, 0x2F, 1, PC_MARK},       {0x3A, 0x40, 1, PC_MARK},
    {0x5B, 0x60, 1, PC_MARK},       {0x7B, 0x7E, 1, PC_MARK},       {0x7F, 0xA0, 1, PC_BLANK},
    {0xA1, 0xA9, 1, PC_MARK},       {0xAB, 0xAC, 1, PC_MARK},       {0xAD, 0xAD, 1, PC_UNSEEN},
    {0xAE, 0xB1, 1, PC_MARK},       {0xB4, 0xB4, 1, PC_MARK},       {0xB6, 0xB8, 1, PC_MARK},
    {0xBB, 0xBF, 4, PC_MARK},       {0xD7, 0xF7, 32, PC_MARK},      {0x37E, 0x387, 9, PC_MARK},
    {0x589, 0x589, 1, PC_MARK},     {0x60C, 0x61B, 15, PC_MARK},    {0x61C, 0x61C, 1, PC_UNSEEN},
    {0x61F, 0x61F, 1, PC_MARK},     {0x6D4, 0x6D4, 1, PC_MARK},     {0x964, 0x965, 1, PC_MARK},
    {0x1680, 0x1680, 1, PC_BLANK},  {0x2000, 0x200B, 1, PC_BLANK},  {0x200C, 0x200F, 1, PC_UNSEEN},
    {0x2010, 0x2027, 1, PC_MARK},   {0x2028, 0x2029, 1, PC_BLANK},  {0x202A, 0x202E, 1, PC_UNSEEN},
    {0x202F, 0x202F, 1, PC_BLANK},  {0x2030, 0x205E, 1, PC_MARK},   {0x205F, 0x205F, 1, PC_BLANK},
    {0x2060, 0x206F, 1, PC_UNSEEN}, {0x20A0, 0x20CF, 1, PC_MARK},   {0x2190, 0x2BFF, 1, PC_MARK},
    {0x2E00, 0x2E7F, 1, PC_MARK},   {0x3000, 0x3000, 1, PC_BLANK},  {0x3001, 0x3004, 1, PC_MARK},
    {0x3008, 0x3020, 1, PC_MARK},   {0x30FB, 0x30FB, 1, PC_MARK},   {0xFE00, 0xFE0F, 1, PC_UNSEEN},
    {0xFEFF, 0xFEFF, 1, PC_UNSEEN}, {0xFF5F, 0xFF65, 1, PC_MARK},   {0x1F000, 0x1FAFF, 1, PC_MARK},
};
/* clang-format on */

const pc_character_table pc_character_kinds = {KINDS, sizeof KINDS / sizeof *KINDS};

pc_character_kind pc_character_kind_of(uint32_t code) {
  const pc_character_rule *rule = KINDS;
  for (size_t left = pc_character_kinds.count; left > 1; left -= left / 2)
    rule += rule[left / 2].first <= code ? left / 2 : 0;
  return code <= rule->last && (code - rule->first) % rule->step == 0 ? rule->kind : PC_LETTER;
}

pc_character pc_read_character(const char *text, size_t length) {
  int32_t code;
  ptrdiff_t bytes = utf8proc_iterate((const uint8_t *)text, (ptrdiff_t)length, &code);
  uint32_t folded = bytes > 0 ? pc_fold((uint32_t)code) : 0xFFFD;
  return (pc_character){folded, (uint16_t)pc_character_kind_of(folded), bytes > 0 ? (uint16_t)bytes : 1};
}

size_t pc_write_character(uint32_t code, char *out) {
  return (size_t)utf8proc_encode_char((int32_t)code, (uint8_t *)out);
}
