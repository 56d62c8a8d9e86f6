-- What each character of a text counts as, in an exported model. It mirrors src/core/text/characters.c.
local byte, char, floor = string.byte, string.char, math.floor

local REPLACEMENT = 0xFFFD
local LEAST_OF_LENGTH, LEAD_OF_LENGTH = { 0, 0x80, 0x800, 0x10000 }, { 0, 0xC0, 0xE0, 0xF0 }

---@param rules integer[] four numbers each: first, last, step and value
---@param code integer
---@return integer
local function look_up(rules, code)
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
  return code >= first and code <= last and (code - first) % step == 0 and rules[4 * low + 4] or 0
end

---@return integer code
---@return integer bytes
local function decode(text, place, lead)
  local count = lead < 0xE0 and 2 or lead < 0xF0 and 3 or 4
  if lead < 0xC0 or lead >= 0xF8 then
    return REPLACEMENT, 1
  end
  local code = lead - LEAD_OF_LENGTH[count]
  for offset = 1, count - 1 do
    local following = byte(text, place + offset)
    if not following or following < 0x80 or following >= 0xC0 then
      return REPLACEMENT, 1
    end
    code = code * 64 + following - 0x80
  end
  if code < LEAST_OF_LENGTH[count] or code > 0x10FFFF or code >= 0xD800 and code <= 0xDFFF then
    return REPLACEMENT, 1
  end
  return code, count
end

local function encode(code)
  local count, tail = code < 0x80 and 1 or code < 0x800 and 2 or code < 0x10000 and 3 or 4, ""
  for _ = 2, count do
    tail, code = char(0x80 + code % 64) .. tail, floor(code / 64)
  end
  return char(LEAD_OF_LENGTH[count] + code) .. tail
end

---Gives the function that reads the character at a place: its folded spelling, its kind, and its bytes in the text.
return function(rules)
  local function fold(code)
    code = code + look_up(rules.folds, code)
    return encode(code), look_up(rules.kinds, code)
  end
  local spellings, kinds = {}, {}
  for code = 0, 0x7F do
    spellings[code], kinds[code] = fold(code)
  end
  return function(text, place)
    local lead = byte(text, place)
    if lead < 0x80 then
      return spellings[lead], kinds[lead], 1
    end
    local code, bytes = decode(text, place, lead)
    local spelling, kind = fold(code)
    return spelling, kind, bytes
  end
end
