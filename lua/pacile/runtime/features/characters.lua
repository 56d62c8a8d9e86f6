-- What each character of a text counts as, in an exported model. It mirrors src/core/text/characters.c.
local utf8 = require "pacile.runtime.data.utf8"

local byte, floor = string.byte, math.floor

---@param rules integer[] four numbers each: first, last, step and kind
---@param code integer
---@return integer
local function kind_of(rules, code)
  local low, high = 0, #rules / 4 - 1
  while low < high do
    local middle = floor((low + high + 1) / 2)
    if rules[4 * middle + 1] <= code then
      low = middle
    else
      high = middle - 1
    end
  end
  local first, last, step = rules[4 * low + 1], rules[4 * low + 2], rules[4 * low + 3]
  return code <= last and (code - first) % step == 0 and rules[4 * low + 4] or 0
end

---Gives the function that reads the character at a place: its folded spelling, its kind, and its bytes in the text.
return function(unicode, rules)
  local function read(text, place)
    local code, bytes = unicode.folded_at(text, place)
    return utf8.encode(code), kind_of(rules, code), bytes
  end
  local spellings, kinds = {}, {}
  for code = 0, 0x7F do
    spellings[code], kinds[code] = read(string.char(code), 1)
  end
  return function(text, place)
    local lead = byte(text, place)
    if lead < 0x80 then
      return spellings[lead], kinds[lead], 1
    end
    return read(text, place)
  end
end
