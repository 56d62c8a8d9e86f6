-- A data set's unit is what is drawn anew: a row, a group of rows, or the next step in time.
local batch = require "pacile.math.batch"
local check = require "pacile.support.check"
local dataset = require "pacile.data.dataset"
local groups = require "pacile.data.groups"
local layout = require "pacile.data.layout"

local units = {}

---@alias pacile.UnitKind "row"|"group"|"period"

---The settings that say how rows depend on each other.
units.validators = {
  groups = check.either(check.one_of("duplicates"), groups.validator),
  copies = check.one_of("independent"),
}

---@class pacile.UnitOptions
---Each row's group, in place of the data set's own groups or time. "duplicates" says that equal rows are copies.
---@field groups? pacile.Groups|"duplicates"
---@field copies? "independent" says that rows which repeat were drawn again by chance

---@param data pacile.Data
---@return pacile.UnitKind
function units.of(data)
  return data.groups and "group" or data.time and "period" or "row"
end

---@param data pacile.Data
---@param source { groups?: pacile.Groups, time?: number[], schema: table }
---@return pacile.Data
local function with_unit(data, source)
  local parts = dataset.parts(data)
  parts.groups, parts.time, parts.schema = source.groups, source.time, check.merge(parts.schema)
  for _, field in ipairs(layout.unit_fields) do
    parts.schema[field] = source.schema[field]
  end
  return dataset.wrap(parts)
end

---A data set with the unit of another reading of the same rows.
---@param data pacile.Data
---@param other pacile.Data
---@return pacile.Data
function units.like(data, other)
  return with_unit(data, dataset.parts(other))
end

---The data set with the groups that the settings list, if they list any.
---@param data pacile.Data
---@param settings pacile.UnitOptions
---@return pacile.Data
function units.as_set(data, settings)
  local names = settings.groups
  if type(names) == "table" and #names ~= data:size() then
    check.fail("groups has %d entries for %d rows", #names, data:size())
  end
  return type(names) == "table" and with_unit(data, { groups = names, schema = {} }) or data
end

---Whether a group's name means the same in other data. A reader numbers the groups that have no name.
---@param schema pacile.Schema
---@param name string|number
---@return boolean
function units.is_named(schema, name)
  return type(name) == "string" or not (schema.groups or schema.group_noun)
end

---Those of some rows whose group has such a name.
---@param data pacile.Data
---@param rows? integer[] by default all
---@return integer[]
function units.named_rows(data, rows)
  local schema, names, named = dataset.schema(data), data.groups or {}, {}
  for _, row in ipairs(rows or batch.range(1, #names)) do
    named[#named + 1] = units.is_named(schema, names[row]) and row or nil
  end
  return named
end

---What a group is called: "customer" for the column customer_id.
---@param schema pacile.Schema
---@return string
function units.noun(schema)
  local words = (schema.groups or ""):gsub("([a-z])([A-Z])", "%1 %2"):gsub("[_.-]+", " "):gsub("[A-Z]", function(letter)
    return string.char(letter:byte() + 32)
  end):gsub(" ?%f[a-z]id$", "")
  return schema.group_noun or #words > 2 and words:find("^[a-z ]+$") and words or "group"
end

return units
