-- Groups: rows that depend on each other, such as those of one patient. A group stays whole, and counts once.
local check = require "pacile.support.check"
local core = require "pacile.core"

local groups = {}

---@alias pacile.Groups (string|number)[] each row's group

groups.validator = check.list_of(check.either(check.string, check.number))

---The rows of each group, in order of first appearance.
---@param names pacile.Groups
---@return integer[][]
function groups.members(names)
  local members, rows_of = {}, {}
  for row, name in ipairs(names) do
    if not rows_of[name] then
      rows_of[name] = {}
      members[#members + 1] = rows_of[name]
    end
    table.insert(rows_of[name], row)
  end
  return members
end

---Each group's mean of the rows of a matrix. Without groups, each row is one.
---@param values pacile.Matrix
---@param names? pacile.Groups it may go on past the last row
---@return pacile.Matrix
function groups.means(values, names)
  if not names then
    return values
  end
  local rows, sums, sizes = values:shape(), {}, {}
  for group, members in ipairs(groups.members(table.move(names, 1, rows, 1, {}))) do
    sums[group], sizes[group] = {}, #members
    for _, row in ipairs(members) do
      sums[group][row] = 1
    end
  end
  local totals = core.matrix.sparse(sums, rows) * values
  return core.features.rescale(totals:transpose(), nil, core.matrix.new { sizes }):transpose()
end

---Adds up a list by group, in order of first appearance.
---@param values number[]
---@param names pacile.Groups
---@param rows? integer[] those that the values are of; by default all
---@return pacile.Groups names
---@return number[] sums
---@return integer[] counts
function groups.totals(values, names, rows)
  local found, sums, counts, place_of = {}, {}, {}, {}
  for index, value in ipairs(values) do
    local name = names[rows and rows[index] or index]
    local place = place_of[name] or #found + 1
    found[place], sums[place], counts[place] = name, (sums[place] or 0) + value, (counts[place] or 0) + 1
    place_of[name] = place
  end
  return found, sums, counts
end

---Each row's weight in a mean over groups, up to a factor.
---@param names? pacile.Groups
---@param rows integer
---@return pacile.Matrix
function groups.weights(names, rows)
  local weights = core.matrix.zeros(rows, 1) + 1
  for _, members in ipairs(groups.members(names or {})) do
    for _, row in ipairs(members) do
      weights:set(row, 1, 1 / #members)
    end
  end
  return weights
end

return groups
