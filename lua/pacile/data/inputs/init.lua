-- A row's inputs that are not numbers, kept beside x. To add a kind, write its module and list it here.
local batch = require "pacile.math.batch"
local check = require "pacile.support.check"

---@alias pacile.InputColumns any[][] each column has an entry for each row

---Each kind's columns, under its name.
---@alias pacile.Inputs table<string, pacile.InputColumns>

---Rows as they came: what every step and scorer may read besides the features before it.
---@class pacile.Raw
---@field x pacile.Matrix with its missing cells; it may have no columns
---@field texts? string[][]
---@field [string] pacile.InputColumns

---A schema describes such inputs in the field of the kind's name.
---@class pacile.InputKind
---@field name string
---@field fields string[] those of a data set, and of `data.new`, that hold them; the first holds the inputs
---Checks a user's fields and describes them in the schema. It may give the answers too.
---@field take fun(value: table, schema: pacile.Schema, what: string): pacile.InputColumns, any?
---@field expose fun(parts: pacile.DataParts): table<string, any> the fields, as users see them
---Inputs that hold rows of their own get, as the last argument here and below, what does the same for those.
---@field align fun(columns: pacile.InputColumns?, wanted: pacile.Schema, present: pacile.Schema, inner?: function): any
---Whether the description from an untrusted file can be used.
---@field is_valid fun(schema: table, inner: function): boolean
---@field text_of? fun(entry: any): string equal for equal entries, unless they are strings already
---@field size_of? fun(entry: any): integer in proportion to its memory, if its text is not
---@field bytes { stored: number, learning: number } what each unit of that size takes
---@field length fun(entry: any): integer
---@field counted fun(schema: pacile.Schema, column: integer): string what that is the number of
---@field column_names? fun(schema: pacile.Schema): string[] if a column can be shuffled apart from the answers
---
---The rest are for a kind that is a whole row, so that x has no columns.
---All that `model:answer` is given, as columns of one entry.
---@field of_row? fun(schema: pacile.Schema, row: any, inner: function): pacile.InputColumns, string? and any warning
---@field is_row? fun(value: any): any whether a value is one such row, and not a list of them
---`of_row` in an export, which gives the raw row. Its field `inner` is the raw row of what `cells` gives.
---@field export? fun(schema: pacile.Schema, inner: function): pacile.RuntimeModule
---@field usage? fun(schema: pacile.Schema, inner: function, quoted: function): string[] an export's lines on its rows
---@field example? fun(schema: pacile.Schema): any, any an entry and an answer of the right form
---@field inner? string the field of the schema that describes the named columns in an entry, as if they were x's
---@field cells? fun(schema: pacile.Schema, column: any[]): pacile.Matrix a row of those for each entry
---@field stack? fun(column: any[]): pacile.Raw the rows that the entries hold, if they hold several
---@field flatten? fun(parts: pacile.DataParts): pacile.DataParts the same, for a loss or a model of such rows
---@field given? fun(schema: pacile.Schema, entry: any): any another model's output, if an entry holds it
---@field export_given? fun(schema: pacile.Schema): pacile.RuntimeModule the same, of an export's raw row

local inputs = {}

---@type pacile.InputKind[]
inputs.kinds = {
  (require "pacile.data.inputs.texts"),
  (require "pacile.data.inputs.sequences"),
  (require "pacile.data.inputs.items"),
}

---The kinds that a schema describes.
---@param schema pacile.Schema
---@return pacile.InputKind[]
function inputs.kinds_in(schema)
  local kinds = {}
  for _, kind in ipairs(inputs.kinds) do
    kinds[#kinds + 1] = schema[kind.name] and kind or nil
  end
  return kinds
end

local NONE = {}

---The first of those, or else a kind with nothing.
---@param schema pacile.Schema
---@return pacile.InputKind
function inputs.of(schema)
  return inputs.kinds_in(schema)[1] or NONE
end

---What describes a row's named columns: those of x, unless another input holds them.
---@param schema pacile.Schema
---@return pacile.Schema
function inputs.columns(schema)
  return schema[inputs.of(schema).inner] or schema
end

---Each row's cells in those columns.
---@param schema pacile.Schema
---@param raw pacile.Raw
---@return pacile.Matrix
function inputs.cells(schema, raw)
  local kind = inputs.of(schema)
  return schema[kind.inner] and kind.cells(schema, raw[kind.name][1]) or raw.x
end

---@param given pacile.Inputs|pacile.Raw
---@param change fun(column: any[], name: string, index: integer): any[]
---@return table
function inputs.map(given, change)
  local changed = {}
  for _, kind in ipairs(inputs.kinds) do
    for index, column in ipairs(given[kind.name] or {}) do
      changed[kind.name] = changed[kind.name] or {}
      changed[kind.name][index] = change(column, kind.name, index)
    end
  end
  return changed
end

---@param raw pacile.Raw
---@param first integer
---@param last integer
---@param slice_x? fun(x: pacile.Matrix, first: integer, last: integer): pacile.Matrix by default a copy
---@return pacile.Raw
function inputs.slice(raw, first, last, slice_x)
  local sliced = inputs.map(raw, function(column)
    return batch.slice(column, first, last)
  end)
  sliced.x = (slice_x or batch.slice)(raw.x, first, last)
  return sliced
end

---@param list pacile.Inputs[] with the same columns
---@return pacile.Inputs
function inputs.stack(list)
  return inputs.map(list[1], function(_, name, index)
    local columns = {}
    for place, part in ipairs(list) do
      columns[place] = part[name][index]
    end
    return batch.stack(columns)
  end)
end

---The inputs among a user's fields. Those that a data set was made with are not checked again.
---@param value table
---@param schema pacile.Schema it is changed to describe them
---@param origin { inputs?: pacile.Inputs, exposed?: table }
---@param what string
---@return pacile.Inputs
---@return integer? rows
---@return any? y
function inputs.take(value, schema, origin, what)
  local taken, rows, y = {}, nil, nil
  for _, kind in ipairs(inputs.kinds) do
    local is_own = origin.exposed ~= nil
    for _, field in ipairs(kind.fields) do
      is_own = is_own and rawget(value, field) == origin.exposed[field]
    end
    if is_own then
      taken[kind.name] = origin.inputs[kind.name]
    elseif rawget(value, kind.fields[1]) == nil then
      schema[kind.name] = nil
    else
      local columns, answers = kind.take(value, schema, what)
      taken[kind.name], y = columns, answers or y
    end
    for _, column in ipairs(taken[kind.name] or {}) do
      rows = rows or #column
      if #column ~= rows then
        check.fail("%s: %s has %d entries for %d rows", what, kind.fields[1], #column, rows)
      end
    end
  end
  return taken, rows, y
end

---Whether a table has any such field.
---@param value table
---@return boolean
function inputs.are_in(value)
  for _, kind in ipairs(inputs.kinds) do
    if rawget(value, kind.fields[1]) ~= nil then
      return true
    end
  end
  return false
end

return inputs
