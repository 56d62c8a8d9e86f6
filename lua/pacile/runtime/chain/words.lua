-- The features of words, byte for byte as src/core/chain/words.c and features.c make them.
local utf8 = require "pacile.runtime.data.utf8"

local byte, char, concat, sub = string.byte, string.char, table.concat, string.sub

local words = {}

local MOST_BYTES, OTHER_CODE = 64, 0x10000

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

local function kind_of(code, small_letters)
  if small_letters[code] then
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

---Gives the function that puts a word in lower case.
function words.lowering(small_letters)
  local spellings = {}
  for code, small in pairs(small_letters) do
    spellings[code] = utf8.encode(small)
  end
  local function small_letter(character)
    return spellings[code_of(character)]
  end
  return function(text)
    return (words.plain(text):gsub(CHARACTER, small_letter))
  end
end

function words.shape(text, small_letters)
  local kinds = {}
  for character in words.plain(text):gmatch(CHARACTER) do
    local kind = kind_of(code_of(character), small_letters)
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

---The keys of a word and of its affixes. The word's own is the first.
function words.own_keys(word, lower)
  if word == "" then
    return {}
  end
  local keys, starts = { "Ca" .. words.plain(word) }, starts_of(word)
  for size = 1, math.min(4, #starts - 1) do
    keys[2 * size] = PREFIXES[size] .. words.plain(sub(word, 1, starts[size + 1] - 1))
    keys[2 * size + 1] = SUFFIXES[size] .. words.plain(sub(word, starts[#starts - size]))
  end
  starts = starts_of(lower)
  keys[#keys + 1] = "Cj" .. sub(lower, 1, (starts[6] or 0) - 1)
  keys[#keys + 1] = "Ck" .. sub(lower, starts[#starts - 5] or 1)
  keys[#keys + 1] = "Cl" .. sub(lower, starts[#starts - 6] or 1)
  return keys
end

-- A token has a key for each text from two before it to two after, and for each pair that starts at one of these.
words.SINGLES, words.PAIRS = { "a", "c", "e", "g", "i" }, { "b", "d", "f", "h" }

return words
