-- Numbers and strings as Lua source that every version reads alike. runtime/unpack.lua reads the long lists.
local core = require "pacile.core"

local packing = {}

local ESCAPES = { ['"'] = '\\"', ["\\"] = "\\\\" }
for byte = 0, 255 do
  ESCAPES[string.char(byte)] = ESCAPES[string.char(byte)] or ("\\%03d"):format(byte)
end

---A literal on one line, in ASCII.
---@param text string
---@return string
function packing.string(text)
  return '"' .. text:gsub('[\0-\31"\\\127-\255]', ESCAPES) .. '"'
end

---@param value number
---@return string
function packing.number(value)
  if value - value ~= 0 then
    return value ~= value and "0/0" or value > 0 and "1/0" or "-1/0"
  end
  local text = core.format_number(value)
  return math.type(value) == "float" and not text:find("[.e]") and text .. ".0" or text
end

---@param list number[]
---@return string
local function literals(list)
  local texts = {}
  for index, value in ipairs(list) do
    texts[index] = packing.number(value)
  end
  return "{" .. table.concat(texts, ",") .. "}"
end

-- The digits are the 64 bytes after "=", so that none can close a long bracket.
local ZERO, BLOCK = 62, 4096

---@param list integer[]
---@return string
local function wholes(list)
  local lowest, highest, width = list[1], list[1], 1
  for _, value in ipairs(list) do
    lowest, highest = value < lowest and value or lowest, value > highest and value or highest
  end
  while (highest - lowest) >> (6 * width) > 0 do
    width = width + 1
  end
  local blocks, bytes, count = {}, {}, 0
  for index, value in ipairs(list) do
    for place = 1, width do
      bytes[count + place] = ZERO + ((value - lowest) >> (6 * place - 6) & 63)
    end
    count = count + width
    if count >= BLOCK or index == #list then
      blocks[#blocks + 1], count = string.char(table.unpack(bytes, 1, count)), 0
    end
  end
  return ("unpack.wholes(%d,%d,%d,[=[%s>>>>>>>>]=])"):format(#list, width, lowest, table.concat(blocks))
end

---@param list number[]
---@return integer[]?
local function as_integers(list)
  local integers = {}
  for index, value in ipairs(list) do
    integers[index] = math.abs(value + 0.0) < 2 ^ 31 and math.tointeger(value) or nil
    if not integers[index] then
      return nil
    end
  end
  return integers
end

---@param list number[]
---@param most number
---@return number[]? values nil if there are more than `most`
---@return integer[] places
local function distinct(list, most)
  local values, places, place_of = {}, {}, {}
  for index, value in ipairs(list) do
    local key = value ~= value and "nan" or value
    if not place_of[key] then
      if #values >= most then
        return nil, places
      end
      values[#values + 1] = value
      place_of[key] = #values
    end
    places[index] = place_of[key]
  end
  return values, places
end

---Each double is a whole significand times a signed power of two. Low bits that none uses are left out.
---@param list number[]
---@return string
local function doubles(list)
  local significands, scales, used = {}, {}, 1 << 52
  for index, value in ipairs(list) do
    local bits = string.unpack("<i8", string.pack("<d", value))
    local exponent = bits >> 52 & 0x7ff
    significands[index] = bits & (1 << 52) - 1 | (exponent > 0 and 1 << 52 or 0)
    scales[index] = exponent == 0x7ff and value or (bits < 0 and -1 or 1) * 2.0 ^ (math.max(exponent, 1) - 1075)
    used = used | significands[index]
  end
  local unit = used & -used
  for index = 1, unit > 1 and #list or 0 do
    significands[index], scales[index] = significands[index] // unit, scales[index] * unit
  end
  local powers, places = distinct(scales, math.huge)
  return ("unpack.scaled(%s,%s,(function() return %s end)())"):format(wholes(significands), wholes(places),
    literals(powers --[[@as number[] ]]))
end

---Small whole numbers come back as integers, where Lua has those.
---@param list number[] not empty
---@return string
function packing.numbers(list)
  local integers = as_integers(list)
  if integers then
    return wholes(integers)
  end
  local values, places = distinct(list, #list // 2)
  return values and ("unpack.picked(%s,%s)"):format(wholes(places), doubles(values)) or doubles(list)
end

---@param list string[] not empty
---@return string
function packing.strings(list)
  local lengths = {}
  for index, text in ipairs(list) do
    lengths[index] = #text
  end
  return ("unpack.strings(%s,%s)"):format(wholes(lengths), packing.string(table.concat(list)))
end

return packing
