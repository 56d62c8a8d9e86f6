-- The features of words, byte for byte as src/core/chain/words.c and features.c make them.
local byte, char, concat, floor, sub = string.byte, string.char, table.concat, math.floor, string.sub

local words = {}

local MOST_BYTES, OTHER_CODE = 64, 0x10000

-- Capitals from the first to the last, at every step, whose small letters lie so much further on.
local CAPITALS = {
  { 0x41, 0x5A, 1, 32 }, { 0xC0, 0xD6, 1, 32 }, { 0xD8, 0xDE, 1, 32 }, { 0x100, 0x12E, 2, 1 },
  { 0x130, 0x130, 1, -199 }, { 0x132, 0x136, 2, 1 }, { 0x139, 0x147, 2, 1 }, { 0x14A, 0x176, 2, 1 },
  { 0x179, 0x17D, 2, 1 }, { 0x218, 0x21A, 2, 1 }, { 0x386, 0x386, 1, 38 }, { 0x388, 0x38A, 1, 37 },
  { 0x38C, 0x38C, 1, 64 }, { 0x38E, 0x38F, 1, 63 }, { 0x391, 0x3AB, 1, 32 }, { 0x400, 0x40F, 1, 80 },
  { 0x410, 0x42F, 1, 32 }, { 0x460, 0x480, 2, 1 }, { 0x48A, 0x4BE, 2, 1 }, { 0x4D0, 0x52E, 2, 1 },
  { 0x531, 0x556, 1, 48 }, { 0x1E00, 0x1E94, 2, 1 }, { 0x1EA0, 0x1EFE, 2, 1 },
}

local function spell(code)
  if code < 0x80 then
    return char(code)
  elseif code < 0x800 then
    return char(0xC0 + floor(code / 64), 0x80 + code % 64)
  end
  return char(0xE0 + floor(code / 4096), 0x80 + floor(code / 64) % 64, 0x80 + code % 64)
end

local SMALL = {}
for _, range in ipairs(CAPITALS) do
  for code = range[1], range[2], range[3] do
    SMALL[code] = spell(code + range[4])
  end
end

-- A byte and the continuation bytes after it.
local CHARACTER = ".[\128-\191]*"

local function code_of(character)
  local first, second, third = byte(character, 1, 3)
  if #character == 1 and first < 0x80 then
    return first
  elseif #character == 2 and first >= 0xC2 and first < 0xE0 then
    return first % 32 * 64 + second % 64
  elseif #character == 3 and first >= 0xE0 and first < 0xF0 then
    return (first % 16 * 64 + second % 64) * 64 + third % 64
  end
  return OTHER_CODE
end

local function small_letter(character)
  return SMALL[code_of(character)]
end

local function kind_of(code)
  if SMALL[code] then
    return "X"
  elseif code < 0x80 then
    return code >= 97 and code <= 122 and "x" or code >= 48 and code <= 57 and "d" or char(code)
  elseif code < 0xC0 or code >= 0x2000 and code < 0x3040 then
    return "p"
  elseif code >= 0x3040 and code < 0x3100 then
    return code < 0x30A0 and "h" or "k"
  end
  return code < 0x2000 and "x" or code < OTHER_CODE and "c" or "e"
end

function words.plain(text)
  return sub(text, 1, MOST_BYTES)
end

function words.lower(text)
  return (words.plain(text):gsub(CHARACTER, small_letter))
end

function words.shape(text)
  local kinds = {}
  for character in words.plain(text):gmatch(CHARACTER) do
    local kind = kind_of(code_of(character))
    kinds[#kinds + 1] = kind ~= kinds[#kinds] and kind or nil
  end
  return concat(kinds)
end

---Where each character starts, and then where another would.
local function starts_of(text)
  local starts = {}
  for start in text:gmatch("()" .. CHARACTER) do
    starts[#starts + 1] = start
  end
  starts[#starts + 1] = #text + 1
  return starts
end

local PREFIXES, SUFFIXES = { "Cb", "Cd", "Cf", "Ch" }, { "Cc", "Ce", "Cg", "Ci" }

---Calls `add` with the keys of a word and of its affixes.
function words.own_keys(word, lower, add)
  if word == "" then
    return
  end
  add("Ca" .. words.plain(word))
  local starts = starts_of(word)
  for size = 1, math.min(4, #starts - 1) do
    add(PREFIXES[size] .. words.plain(sub(word, 1, starts[size + 1] - 1)))
    add(SUFFIXES[size] .. words.plain(sub(word, starts[#starts - size])))
  end
  starts = starts_of(lower)
  add("Cj" .. sub(lower, 1, (starts[6] or 0) - 1))
  add("Ck" .. sub(lower, starts[#starts - 5] or 1))
  add("Cl" .. sub(lower, starts[#starts - 6] or 1))
end

local SINGLES, PAIRS = { "a", "c", "e", "g", "i" }, { "b", "d", "f", "h" }

---Calls `add` with the keys of one view of the tokens around a position.
function words.window_keys(view, texts, position, add)
  for place = 1, 5 do
    local text = texts[position + place - 3] or ""
    add(view .. SINGLES[place] .. text)
    if place < 5 then
      add(view .. PAIRS[place] .. text .. "\t" .. (texts[position + place - 2] or ""))
    end
  end
end

return words
