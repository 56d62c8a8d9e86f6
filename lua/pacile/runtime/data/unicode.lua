-- NFC and case folding in an exported model, as in src/core/text/unicode.c, for the characters that the model needs.
local utf8 = require "pacile.runtime.data.utf8"

local decode, encode = utf8.decode, utf8.encode

local CODE_POINTS, MOST_MARKS, REPLACEMENT = 0x110000, 30, 0xFFFD
-- Hangul composes by arithmetic: a syllable is one of 19 leads, 21 vowels and 28 tails, of which the first is none.
local LEAD, VOWEL, TAIL, SYLLABLE = 0x1100, 0x1161, 0x11A7, 0xAC00

local function hangul(first, second)
  if first >= LEAD and first < LEAD + 19 and second >= VOWEL and second < VOWEL + 21 then
    return SYLLABLE + ((first - LEAD) * 21 + second - VOWEL) * 28
  end
  return second > TAIL and second < TAIL + 28 and first >= SYLLABLE and first < SYLLABLE + 19 * 21 * 28
    and (first - SYLLABLE) % 28 == 0 and first + second - TAIL or nil
end

---@class pacile.UnicodeTables
---@field decompositions table<integer, integer[]>
---@field composites table<integer, integer> by the first code point times 0x110000, plus the second
---@field classes table<integer, integer> the combining classes that are not 0
---@field folds table<integer, integer>

---The code points without which a text is in NFC.
---@param tables pacile.UnicodeTables
local function unstable_codes(tables)
  local unstable = {}
  for code in pairs(tables.decompositions) do
    unstable[code] = true
  end
  for pair, code in pairs(tables.composites) do
    unstable[code], unstable[pair % CODE_POINTS] = nil, true
  end
  for code in pairs(tables.classes) do
    unstable[code] = true
  end
  for code = VOWEL, TAIL + 27 do
    unstable[code] = true
  end
  return unstable
end

local function add_in_order(codes, code, classes)
  local place, own = #codes + 1, classes[code]
  local earliest = math.max(place - MOST_MARKS, 1)
  while own and place > earliest and (classes[codes[place - 1]] or 0) > own do
    codes[place], place = codes[place - 1], place - 1
  end
  codes[place] = code
end

---@param tables pacile.UnicodeTables
local function decomposed(text, tables)
  local codes, place = {}, 1
  while place <= #text do
    local code, bytes = decode(text, place)
    for _, part in ipairs(tables.decompositions[code] or { code }) do
      add_in_order(codes, part, tables.classes)
    end
    place = place + bytes
  end
  return codes
end

---A code point joins the last of class 0, unless one between them has a class as high as its own.
---@param tables pacile.UnicodeTables
local function composed(codes, tables)
  local kept, starter, highest = {}, nil, -1
  for _, code in ipairs(codes) do
    local class = tables.classes[code] or 0
    local joined = starter and class > highest and code > 0
      and (tables.composites[kept[starter] * CODE_POINTS + code] or hangul(kept[starter], code))
    kept[joined and starter or #kept + 1] = joined or code
    if not joined then
      starter, highest = class == 0 and #kept or starter, class == 0 and -1 or math.max(class, highest)
    end
  end
  for place, code in ipairs(kept) do
    kept[place] = encode(code)
  end
  return table.concat(kept)
end

---@param tables pacile.UnicodeTables
return function(tables)
  local unicode, unstable, folds = {}, unstable_codes(tables), tables.folds

  function unicode.compose(text)
    local place = text:find("[\204-\244]") or #text + 1
    while place <= #text do
      local code, bytes = decode(text, place)
      if unstable[code] then
        return composed(decomposed(text, tables), tables)
      end
      place = place + bytes
    end
    return text
  end

  ---The folded code point at a place, and its bytes in the text.
  function unicode.folded_at(text, place)
    local code, bytes = decode(text, place)
    return code < 0 and REPLACEMENT or folds[code] or code, bytes
  end

  function unicode.fold(text)
    local characters, place = {}, 1
    while place <= #text do
      local code, bytes = unicode.folded_at(text, place)
      characters[#characters + 1], place = encode(code), place + bytes
    end
    return table.concat(characters)
  end

  return unicode
end
