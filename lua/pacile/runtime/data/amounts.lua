-- Numbers as spreadsheets show them: with grouped digits, an accountant's minus or a unit. The library uses this too.
local amounts = {}

local LONGEST = 200

-- What may stand around the digits once the unit is gone, and the sign that it gives.
local SIGNS = { ["#"] = "", ["+#"] = "", ["-#"] = "-", ["#-"] = "-", ["(#)"] = "-" }

---@param shape string
---@return string
---@return string? unit
local function without_unit(shape)
  -- Letters before a currency's sign tell whose it is, as in R$ and HK$.
  local rest, count = shape:gsub("[A-Z]?[A-Z]?[A-Z]?%$", "")
  if count == 1 then
    return rest, "$"
  end
  rest, count = shape:gsub("([#)])%%", "%1", 1)
  return rest, count == 1 and "%" or nil
end

---An amount as a sign and digits, with its decimal and grouping marks. Any other text stays no number.
---@param text string
---@param stand_ins table<string, string|false> ASCII for the other characters that an amount may have
---@return string
---@return string? unit "$" for any currency, or "%"
function amounts.plain(text, stand_ins)
  local ascii = #text <= LONGEST and text:gsub("[\194-\244][\128-\191]+", stand_ins) or ""
  local first, last = ascii:find("[.,]?[0-9]"), ascii:match("^.*[0-9]()")
  if not first then
    -- The accounting format shows zero as a dash.
    local rest, unit = without_unit((ascii:gsub(" ", "")))
    return rest == "-" and unit and "0" or text, unit
  end
  -- In prices such as 5,- the dash stands for no cents.
  local mark, after = ascii:match("^([.,])%-?%-?(.*)", last)
  local around = ascii:sub(1, first - 1) .. "#" .. (after or ascii:sub(last))
  local shape, unit = without_unit((around:gsub(" ", "")))
  local sign = SIGNS[(unit or shape == "(#)") and shape or around]
  return sign and sign .. ascii:sub(first, last - 1) .. (mark or "") or text, unit
end

---A plain amount without its grouping marks, if they part it in threes, or as in India in twos before the last three.
---@param text string
---@param mark string the decimal mark
---@return string
function amounts.ungrouped(text, mark)
  local sign, head, group = text:match("^([+-]?)([1-9][0-9]?[0-9]?)([., '])")
  if not head or group == mark then
    return text
  end
  local groups, tail = text:match("^([0-9" .. group .. "]*)(.*)$", #sign + #head + 1)
  local sizes = groups:gsub("[0-9]", "0"):gsub("[^0]", ",")
  local is_grouped = sizes:gsub(",000", "") == ""
    or group == "," and #head < 3 and sizes:sub(-4) == ",000" and sizes:sub(1, -5):gsub(",00", "") == ""
  return is_grouped and (tail == "" or tail:sub(1, 1) == mark) and sign .. head .. groups:gsub("[^0-9]", "") .. tail
    or text
end

return amounts
