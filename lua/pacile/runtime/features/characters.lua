-- What each character of a text counts as, in an exported model. It mirrors src/core/text/characters.c.
local utf8 = require "pacile.runtime.data.utf8"

local floor = math.floor

local LETTER, MARK, BLANK = 0, 1, 2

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

---Gives the function that folds a text, and puts spaces around its marks and in place of its blanks.
return function(unicode, rules)
  local function spelt(characters)
    local parts, place = {}, 1
    while place <= #characters do
      local code, bytes = unicode.folded_at(characters, place)
      local kind, spelling = kind_of(rules, code), utf8.encode(code)
      parts[#parts + 1] = kind == LETTER and spelling or kind == MARK and " " .. spelling .. " "
        or kind == BLANK and " " or ""
      place = place + bytes
    end
    return table.concat(parts)
  end
  local ascii = {}
  for code = 0, 0x7F do
    ascii[string.char(code)] = spelt(string.char(code))
  end
  return function(text)
    return (text:gsub("[\128-\255]+", spelt):gsub("[^a-z0-9 \128-\255]", ascii))
  end
end
