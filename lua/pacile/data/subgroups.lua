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
---@return pacile.Matrix
function subgroups.in_features(schema, raw)
  local x, names, first = inputs.cells(schema, raw), subgroups.names(schema)
  ---@cast names -?
  ---@cast first -?
  local places = core.matrix.range(1, #names)
  return core.matrix.look_up(x:select_columns(range(first, first + #names - 1)) * places, places, 0)
end

---The same for any subgroups.
---@param schema pacile.Schema
---@param data pacile.Data in those columns
---@param unseen? pacile.Unseen
---@return pacile.Matrix? nil if it has none
function subgroups.of(schema, data, unseen)
  local places = schema.by and (subgroups.are_classes(schema) and data.y:to_dense()
    or subgroups.in_features(schema, dataset.raw(data)))
  for row in next, subgroups.are_classes(schema) and unseen or {} do
    ---@cast places -?
    places:set(row, 1, 0)
  end
  return places
end

---Parts the values of some rows by subgroup.
---@param places pacile.Matrix
---@param count integer
---@param values pacile.Matrix
---@param rows? pacile.Matrix those that the values are of; by default all
---@return { values: pacile.Matrix, rows: pacile.Matrix }[]
function subgroups.split(places, count, values, rows)
  rows = rows or core.matrix.range(1, (values:shape()))
  local keys, parts = core.matrix.look_up(rows, places, 0), {}
  local rows_of = core.matrix.partition(rows, keys, count)
  for place, own in ipairs(core.matrix.partition(values, keys, count)) do
    parts[place] = { values = own, rows = rows_of[place] }
  end
  return parts
end

return subgroups
