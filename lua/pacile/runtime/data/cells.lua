-- What the text of a cell means, as far as ASCII settles that. The library uses this too.
local cells = {}

local LOWER = {}
for byte = ("A"):byte(), ("Z"):byte() do
  LOWER[string.char(byte)] = string.char(byte + 32)
end

---Lower case for ASCII letters only. `string.lower` follows the locale.
---@param text string
---@return string
function cells.lower(text)
  return (text:gsub("[A-Z]", LOWER))
end

---@param text string
---@return string
function cells.trim(text)
  local first = text:find("[^ \t\n]")
  return first and text:match(".*[^ \t\n]", first) or ""
end

local TRUTH = { ["true"] = 1, ["false"] = 0, yes = 1, no = 0 }
local INITIALS = { t = 1, f = 0, y = 1, n = 0 }

---1 or 0 for yes, no, true, false and their initials, in any case.
---@param text string
---@return integer?
function cells.truth(text)
  local lower = #text <= 5 and cells.lower(text)
  return TRUTH[lower] or INITIALS[lower]
end

---The name of an inferred category. Spreadsheets change the case of truth values, so those are folded.
---@param text string
---@return string
function cells.category(text)
  local lower = #text <= 5 and cells.lower(text)
  return TRUTH[lower] and lower or text
end

local DECIMALS = { ["."] = "^([-+]?)([0-9]*)%.?([0-9]*)(.*)$", [","] = "^([-+]?)([0-9]*),?([0-9]*)(.*)$" }

---A finite number. `tonumber` follows the locale, so it gets the digits without their decimal mark.
---@param text string
---@param mark string
---@return number?
function cells.number(text, mark)
  local sign, whole, fraction, rest = text:match(DECIMALS[mark])
  local exponent = rest == "" and 0 or tonumber(rest:match("^[eE]([-+]?[0-9]+)$") or "")
  local value = exponent and #whole + #fraction > 0
    and tonumber(("%s%s%se%d"):format(sign, whole, fraction, math.max(math.min(exponent, 1e5), -1e5) - #fraction))
  return value and value - value == 0 and value or nil
end

return cells
