-- Reads the long lists that packing.lua writes. As strings they are exact, short, and one constant each.
local byte, sub = string.byte, string.sub

local unpack = {}

---Whole numbers of `width` digits in base 64, lowest digit first.
---@param count integer
---@param width integer
---@param lowest integer
---@param digits string it has eight more at its end
---@return integer[]
function unpack.wholes(count, width, lowest, digits)
  local worth, list, at = { 1 }, {}, 1
  for place = 2, 9 do
    worth[place] = place <= width and worth[place - 1] * 64 or 0
  end
  local w2, w3, w4, w5, w6, w7, w8, w9 = worth[2], worth[3], worth[4], worth[5], worth[6], worth[7], worth[8], worth[9]
  for index = 1, count do
    local a, b, c, d, e, f, g, h, i = byte(digits, at, at + 8)
    list[index] = (a - 62) + (b - 62) * w2 + (c - 62) * w3 + (d - 62) * w4 + (e - 62) * w5 + (f - 62) * w6
      + (g - 62) * w7 + (h - 62) * w8 + (i - 62) * w9 + lowest
    at = at + width
  end
  return list
end

---@param places integer[] it is overwritten
---@param values any[]
---@return any[]
function unpack.picked(places, values)
  for index = 1, #places do
    places[index] = values[places[index]]
  end
  return places
end

---@param significands number[] it is overwritten
---@param places integer[] of each one's scale
---@param scales number[]
---@return number[]
function unpack.scaled(significands, places, scales)
  for index = 1, #significands do
    significands[index] = significands[index] * scales[places[index]]
  end
  return significands
end

---@param lengths any[] it is overwritten
---@param text string
---@return string[]
function unpack.strings(lengths, text)
  local last = 0
  for index = 1, #lengths do
    local first = last + 1
    last = last + lengths[index]
    lengths[index] = sub(text, first, last)
  end
  return lengths
end

---@param keys any[]
---@param values any[]
---@return table
function unpack.map(keys, values)
  local map = {}
  for index = 1, #keys do
    map[keys[index]] = values[index]
  end
  return map
end

---@param parts (fun(): any[])[]
---@return any[]
function unpack.joined(parts)
  local list, count = {}, 0
  for _, part in ipairs(parts) do
    for _, item in ipairs(part()) do
      count = count + 1
      list[count] = item
    end
  end
  return list
end

return unpack
