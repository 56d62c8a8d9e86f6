-- Writes one line of CSV that a spreadsheet opens safely.
local core = require "pacile.core"

---@param value any
---@return string
local function cell(value)
  if type(value) == "number" then
    return core.format_number(value)
  end
  local text = value == nil and "" or tostring(value)
  -- A spreadsheet runs text that starts like a formula, unless an apostrophe marks it as text.
  local is_plain_number = text:find("^[+-]%d+%.?%d*$") or text:find("^[+-]%d+%.?%d*[eE][+-]?%d+$")
  if (text:find("^%s*[=+@-]") or text:find("^[\t\r]")) and not is_plain_number then
    text = "'" .. text
  end
  if text:find('[",;\t\r\n]') or text:find("^ ") or text:find(" $") then
    return '"' .. text:gsub('"', '""') .. '"'
  end
  return text
end

---@param values any[]
---@param count? integer the number of cells, when some are nil
---@return string line without its newline
return function(values, count)
  local cells = {}
  for index = 1, count or #values do
    cells[index] = cell(values[index])
  end
  -- An empty line would read as no row at all.
  return #cells == 1 and cells[1] == "" and '""' or table.concat(cells, ",")
end
