-- Subgroups: the rows that share a value of the column `by`, which is a categorical feature or the class.
local check = require "pacile.support.check"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local inputs = require "pacile.data.inputs"
local layout = require "pacile.data.layout"
local range = require("pacile.math.batch").range

local subgroups = {}

local MOST = 1000

---@param schema pacile.Schema
---@return boolean
function subgroups.are_classes(schema)
  return schema.by ~= nil and schema.by == schema.target
end

---@param schema pacile.Schema
---@return string[]? names nil if it has no subgroups
---@return integer? first the first of their indicator columns, unless they are the classes
function subgroups.names(schema)
  if not schema.by or subgroups.are_classes(schema) then
    return schema.by and schema.classes
  end
  for _, name, first, categories in layout.features(inputs.columns(schema)) do
    if name == schema.by and categories and not categories.list then
      return #categories.values <= MOST and categories.values
        or check.fail("by names the column %s, which has over %d different values", check.show(name), MOST), first
    end
  end
  return check.fail("by names the column %s, which the model does not have as a category", check.show(schema.by))
end

---Each row's place among the names, or 0 if its value is new or missing.
---@param schema pacile.Schema whose subgroups are not the classes
---@param raw pacile.Raw
---@return number[]
function subgroups.in_features(schema, raw)
  local x, names, first = inputs.cells(schema, raw), subgroups.names(schema)
  ---@cast names -?
  ---@cast first -?
  local places = (x:select_columns(range(first, first + #names - 1)) * core.matrix.column(range(1, #names))):column(1)
  for row, place in ipairs(places) do
    places[row] = names[place] and place or 0
  end
  return places
end

---The same for any subgroups.
---@param schema pacile.Schema
---@param data pacile.Data in those columns
---@param unseen? pacile.Unseen
---@return number[]? nil if it has none
function subgroups.of(schema, data, unseen)
  local places = schema.by and (subgroups.are_classes(schema) and data.y:column(1)
    or subgroups.in_features(schema, dataset.raw(data)))
  for row in next, subgroups.are_classes(schema) and unseen or {} do
    places[row] = 0
  end
  return places
end

---Parts the values of some rows by subgroup.
---@param places number[]
---@param count integer
---@param values number[]
---@param rows? integer[] those that the values are of; by default all
---@return { values: number[], rows: integer[] }[]
function subgroups.split(places, count, values, rows)
  local parts = {}
  for place = 1, count do
    parts[place] = { values = {}, rows = {} }
  end
  for index, value in ipairs(values) do
    local row = rows and rows[index] or index
    local part = parts[places[row]]
    if part then
      part.values[#part.values + 1], part.rows[#part.rows + 1] = value, row
    end
  end
  return parts
end

return subgroups
