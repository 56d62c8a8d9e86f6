-- The meanings of a cell's text, as spelling.lua has them, in an exported model.
local spelling = {}

local TRUTH = { ["true"] = 1, ["false"] = 0, yes = 1, no = 0 }
local INITIALS = { t = 1, f = 0, y = 1, n = 0 }

local function lower_letter(letter)
  return string.char(letter:byte() + 32)
end

local function short_lower(text)
  return #text <= 5 and (text:gsub("[A-Z]", lower_letter))
end

---@param text string
---@return integer?
function spelling.truth(text)
  local lower = short_lower(text)
  return TRUTH[lower] or INITIALS[lower]
end

---A decimal number. `tonumber` follows the locale, so it gets the digits without their point.
---@param text string
---@return number?
function spelling.number(text)
  local sign, whole, fraction, rest = text:match("^([-+]?)([0-9]*)%.?([0-9]*)(.*)$")
  local exponent = rest == "" and 0 or tonumber(rest:match("^[eE]([-+]?[0-9]+)$") or "")
  local value = exponent and #whole + #fraction > 0
    and tonumber(("%s%s%se%d"):format(sign, whole, fraction, math.max(math.min(exponent, 1e5), -1e5) - #fraction))
  return value and value - value == 0 and value or nil
end

local function meaning(text)
  local lower = short_lower(text)
  return spelling.number(text) or TRUTH[lower] and lower or text
end

---@param values string[]
---@return fun(text: string): integer?
function spelling.finder(values)
  local exact, loose = {}, {}
  for index = #values, 1, -1 do
    exact[values[index]], loose[meaning(values[index])] = index, index
  end
  return function(text)
    return exact[text] or loose[meaning(text)]
  end
end

return spelling
