-- Writes predict's lines, as CSV or JSON Lines.
local console = require "pacile.command.console"
local csv_line = require "pacile.support.csv_line"
local json = require "pacile.support.json"

local lines = {}

---A function from cells to their part of a line.
---@param names string[]
---@param as_json? boolean
---@param is_whole boolean the line has no other part
---@return fun(cells: any[]): string
local function formatter(names, as_json, is_whole)
  if not as_json then
    return function(cells)
      local text = csv_line(cells, #names)
      return (is_whole or text ~= '""') and text or ""
    end
  end
  local keys, members = {}, {}
  for index, name in ipairs(names) do
    keys[index] = json.encode(name) .. ":"
  end
  return function(cells)
    for index, key in ipairs(keys) do
      members[index] = key .. (cells[index] == nil and "null" or json.encode(cells[index]))
    end
    return table.concat(members, ",")
  end
end

---A copy of the true answer has the prediction's name, and a reader of JSON would keep only one of the two.
---@param copied string[]
---@param names string[]
---@return string[]
local function apart_from(copied, names)
  local taken, distinct = {}, {}
  for _, name in ipairs(names) do
    taken[name] = true
  end
  for index, given in ipairs(copied) do
    local name = given
    while taken[name] do
      name = "input_" .. name
    end
    distinct[index], taken[name] = name, true
  end
  return distinct
end

---Prints the header, and gives a function that prints a line for each row and sends them off at once.
---@param names string[]
---@param copied_names? string[] of the input's columns that come first
---@param as_json? boolean
---@return fun(rows: any[][], copied?: string[][])
function lines.writer(names, copied_names, as_json)
  local first = copied_names and apart_from(copied_names, names)
  local format, format_copied = formatter(names, as_json, not first), first and formatter(first, as_json, false)
  if not as_json then
    console.print((first and csv_line(first) .. "," or "") .. csv_line(names))
  end
  return function(rows, copied)
    local texts, known = {}, {}
    for row, cells in ipairs(rows) do
      local text = known[cells] or format(cells)
      known[cells] = text
      texts[row] = format_copied and copied and format_copied(copied[row]) .. "," .. text or text
    end
    console.print(as_json and "{" .. table.concat(texts, "}\n{") .. "}" or table.concat(texts, "\n"))
    console.flush()
  end
end

return lines
