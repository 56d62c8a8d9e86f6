-- The columns of JSON records: a column for each path that leads to a value or to a list of values.
local core = require "pacile.core"
local limits = require "pacile.read.limits"
local spelling = require "pacile.data.spelling"

local SAMPLE_VALUES = 200

---What the records have shown at one path.
---@class pacile.JsonField
---@field path string
---@field keys (string|integer)[] that lead to it
---@field children table<string|integer, pacile.JsonField>
---@field sample string[]
---@field lengths string[] of its lists in the first records
---@field has_values? boolean
---@field has_other_than_booleans? boolean
---@field length? integer of its last list
---@field varies? boolean in that length
---@field has_words? boolean in a list
---@field has_fractions? boolean
---@field has_tables? boolean
---@field has_repeats? boolean

---@class pacile.JsonFields
---@field root pacile.JsonField
---@field by_path table<string, pacile.JsonField>
---@field records integer
---@field package source pacile.Source
---@field package count integer
---@field package ignored table<string, any>
local Fields = {}
Fields.__index = Fields

local function new_field(path, keys)
  return { path = path, keys = keys, children = {}, sample = {}, lengths = {} }
end

---@param parent string?
---@param key string|integer
---@return string
function Fields.path(parent, key)
  return (parent and parent .. "." or "") .. spelling.clean(tostring(key))
end

---A value as the text of a cell.
---@param value string|number|boolean
---@return string
function Fields.spelling(value)
  return type(value) == "number" and value - value == 0 and core.format_number(value) or tostring(value)
end

---A key with dots in it and the same path in nested objects are one field.
---@param self pacile.JsonFields
---@param parent pacile.JsonField
local function child_of(self, parent, key)
  local path = Fields.path(parent ~= self.root and parent.path or nil, key)
  if not self.by_path[path] then
    self.by_path[path], self.count = new_field(path, { table.unpack(parent.keys) }), self.count + 1
    table.insert(self.by_path[path].keys, key)
    if self.count > limits.fields then
      self.source:refuse(nil, "there are more than %d different fields; if the keys in %s are data, list it in ignore",
        limits.fields, parent == self.root and "an object" or '"' .. parent.path:sub(1, 100) .. '"')
    end
  end
  parent.children[key] = self.by_path[path]
  return parent.children[key]
end

---Whether the items may have a meaning by their position.
---@param field pacile.JsonField
local function note_list(field, list)
  local seen, is_plain = {}, true
  field.varies, field.length = field.varies or (field.length or #list) ~= #list, #list
  for _, item in ipairs(list) do
    local kind = type(item)
    if kind == "table" then
      field.has_tables = true
    elseif kind == "number" and item % 1 ~= 0 then
      field.has_fractions = true
    elseif kind == "string" then
      field.has_words = true
    else
      field.has_repeats, seen[item] = field.has_repeats or seen[item], true
    end
    is_plain = is_plain and kind == "string"
  end
  return not is_plain
end

---@param self pacile.JsonFields
---@param field pacile.JsonField
local function note(self, field, value)
  local kind = type(value)
  if kind == "userdata" or value ~= value or self.ignored[field.path] and field ~= self.root then
    return
  elseif kind ~= "table" then
    field.has_values, field.has_other_than_booleans = true, field.has_other_than_booleans or kind ~= "boolean"
    if #field.sample < SAMPLE_VALUES then
      table.insert(field.sample, Fields.spelling(value))
    end
    return
  elseif value[1] ~= nil and self.records <= SAMPLE_VALUES then
    table.insert(field.lengths, self.records .. ":" .. #value)
  end
  if value[1] == nil or note_list(field, value) then
    for key, item in next, value do
      note(self, field.children[key] or child_of(self, field, key), item)
    end
  end
end

---@param record table
function Fields:add(record)
  self.records = self.records + 1
  note(self, self.root, record)
end

---Lists of fractions or of objects, and vectors such as pixels, are read by position. Any other list is a set.
---@param field pacile.JsonField
local function is_by_position(field)
  return field.has_tables or field.has_fractions or field.has_repeats and not (field.varies or field.has_words)
end

---The fields that are columns.
---@param wanted table<string, any> paths that are columns whatever they hold
---@param parents table<string, any> paths under which such a column lies
---@return table<string, pacile.JsonField>
---@return table<pacile.JsonField, boolean> lists those that are read as a whole
function Fields:columns(wanted, parents)
  local columns, lists, visited = {}, {}, {}
  local function visit(parent)
    for key, field in next, parent.children do
      if not (visited[field] or lists[parent] and type(key) == "number") then
        visited[field] = true
        lists[field] = field.length and (wanted[field.path] or not (parents[field.path] or is_by_position(field)))
        columns[field.path] = (field.has_values or lists[field] or not next(field.children)) and field or nil
        visit(field)
      end
    end
  end
  visit(self.root)
  return columns, lists
end

---@param source pacile.Source
---@param ignored table<string, any> paths that are not looked into
---@return pacile.JsonFields
function Fields.new(source, ignored)
  return setmetatable({ source = source, ignored = ignored, root = new_field("", {}), by_path = {}, count = 0,
    records = 0 }, Fields)
end

return Fields
