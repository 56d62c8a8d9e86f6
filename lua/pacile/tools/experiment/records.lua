-- Records are flat tables of named cells: what an experiment returns, and what a heat map takes.
local check = require "pacile.support.check"
local csv_line = require "pacile.support.csv_line"

local records = {}

---@alias pacile.Cell number|string|boolean
---@alias pacile.TrialRecord table<string, pacile.Cell>

records.CELL = check.validator("a finite number, a string or a boolean", function(value)
  return check.number.accepts(value) or type(value) == "string" or type(value) == "boolean"
end)

records.LIST = check.list_of(check.table)

---A validator for tables with names as keys, which it copies.
---@param item pacile.Validator
---@return pacile.Validator
function records.named(item)
  return check.validator("a table of names, each for " .. item.expects, check.table.accepts, function(given, what)
    local copy = {}
    for name, value in next, given do
      copy[name] = check.value(what .. "." .. check.value(what .. ": a key", name, check.string), value, item)
    end
    return copy
  end)
end

---@param list pacile.TrialRecord[]
---@param columns string[]
---@return string
function records.to_csv(list, columns)
  local lines = { csv_line(columns) }
  for _, record in ipairs(list) do
    local cells = {}
    for index, name in ipairs(columns) do
      cells[index] = record[name]
    end
    lines[#lines + 1] = csv_line(cells, #columns)
  end
  return table.concat(lines, "\n") .. "\n"
end

---Raises unless some record has this cell. Any one of them may lack it.
---@param what string
---@param list pacile.TrialRecord[]
---@param name string
function records.check_name(what, list, name)
  local names = {}
  for _, record in ipairs(list) do
    for key in next, record do
      names[key] = type(key) == "string" or nil
    end
  end
  if not names[name] then
    check.fail("%s: no record has %s%s", what, check.show(name), check.suggest(name, check.sorted_keys(names)))
  end
end

return records
