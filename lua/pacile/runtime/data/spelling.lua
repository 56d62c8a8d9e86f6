-- The meanings of a cell's text, as spelling.lua has them, in an exported model.
local spelling = {}

local TRUTH = { ["true"] = 1, ["false"] = 0, yes = 1, no = 0 }
local INITIALS = { t = 1, f = 0, y = 1, n = 0 }

local function lower_letter(letter)
  return string.char(letter:byte() + 32)
end

---@param text string
---@return string|false lower case, if it is short enough to be a word with a meaning
function spelling.short_lower(text)
  return #text <= 5 and (text:gsub("[A-Z]", lower_letter))
end

---@param text string
---@return string
function spelling.trim(text)
  local first = text:find("[^ \t\n]")
  return first and text:match(".*[^ \t\n]", first) or ""
end

---@param text string
---@return integer?
function spelling.truth(text)
  local lower = spelling.short_lower(text)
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
  text = spelling.trim(text)
  local lower = spelling.short_lower(text)
  return spelling.number(text) or TRUTH[lower] and lower or text
end

local function truth_of(text)
  local value = meaning(text)
  return (value == 0 or value == 1) and value or spelling.truth(text)
end

---@param values string[]
---@param truths table<integer, integer> the places of false and true, at 0 and 1, if the values are those
---@return fun(text: string): integer?
function spelling.finder(values, truths)
  local exact, loose = {}, {}
  for index = #values, 1, -1 do
    exact[values[index]], loose[meaning(values[index])] = index, index
  end
  return function(text)
    return exact[text] or loose[meaning(text)] or truths[next(truths) and truth_of(text)]
  end
end

return spelling
