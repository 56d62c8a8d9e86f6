-- What a file says of each sequence as a whole: its subgroup, and another model's score. Each is in a column, or in
-- CoNLL in a comment such as "# genre = news".
local check = require "pacile.support.check"
local roles = require "pacile.read.roles"
local spelling = require "pacile.data.spelling"

local fields = {}

---@class pacile.SequenceField
---@field name string
---@field column? pacile.Column without one, it is in the comments
---@field is_score boolean
---@field seen table<string, true> the subgroups so far

---@param reading pacile.Reading
---@param find_again fun(name: string): pacile.Column? finds a column of `like`
---@return pacile.SequenceField[] any score comes first
function fields.find(reading, find_again)
  local settings, like, found = reading.settings, reading.like or {}, {}
  local scores = settings.score or {}
  if scores[2] or scores[1] and not (settings.predicted or like.given) then
    reading.source:refuse(nil, "a sequence takes one score, which says how sure the outputs in predicted are")
  end
  local keys = { score = scores[1], by = settings.by }
  local remembered = { score = like.given and (like.given.score or {})[1], by = like.by }
  for _, option in ipairs { "score", "by" } do
    local key = keys[option]
    local may_be_comment = reading.header.lines and type(key) == "string" and not tonumber(key)
    local column = key and (may_be_comment and reading.find(key) or not may_be_comment
      and roles.column(reading, option, key)) or not key and remembered[option] and find_again(remembered[option])
    local name = key and (column and column.name or key) or remembered[option]
    found[#found + 1] = name and { name = name, column = column or nil, is_score = option == "score", seen = {} }
  end
  return found
end

---The cells that a sequence has for a field.
---@param field pacile.SequenceField
---@param read pacile.ReadSequence
---@return string[]
local function cells_of(field, read)
  local cells = {}
  for _, text in ipairs(read.cells[field.column] or read.notes) do
    local name, value = text:match("^# *([^=\t]*[^= \t]) *=([^\t\n]*)")
    value = spelling.clean(field.column and text or name == field.name and value or "")
    cells[#cells + 1] = value ~= "" and value ~= "_" and value or nil
  end
  return cells
end

---A sequence's `fields`. The score is the mean of its tokens', and they must agree on the subgroup.
---@param reading pacile.Reading
---@param found pacile.SequenceField[]
---@param read pacile.ReadSequence
---@return table<string, any>?
function fields.of(reading, found, read)
  local values = found[1] and {}
  for _, field in ipairs(found) do
    local cells, sum, place = cells_of(field, read), 0, { line = read.line, column = field.column }
    for _, cell in ipairs(cells) do
      if field.is_score then
        sum = sum + (reading.numbers:peek(cell)
          or reading.source:refuse(place, "the score %s is not a number", check.show(cell)))
      elseif cell ~= cells[1] then
        reading.source:refuse(place, "by must be the same for all of a sequence's tokens")
      end
      field.seen[field.is_score and "" or cell] = true
    end
    values[field.name] = cells[1] and (field.is_score and sum / #cells or cells[1])
  end
  return values
end

---The schema, with the fields and the subgroups that have been seen so far. It keeps the subgroups of `like`.
---@param reading pacile.Reading
---@param found pacile.SequenceField[]
---@param schema pacile.Schema
---@return pacile.Schema
function fields.described(reading, found, schema)
  local like = reading.like and reading.like.sequence_fields or {}
  local own = { names = {}, width = #found, categories = {}, outputs = 0, given = schema.given and {} }
  for column, field in ipairs(found) do
    local is_known = (like.names or {})[column] == field.name
    if not (is_known or next(field.seen)) then
      reading.source:refuse(nil, "no sequence has %s, in a column or in a comment", check.show(field.name))
    end
    own.names[column] = field.name
    if field.is_score then
      own.given.score = { field.name }
    else
      own.by, own.categories[1] = field.name, is_known and like.categories[1]
        or { column = column, values = check.sorted_keys(field.seen), inferred = true }
    end
  end
  return (own.given or own.by) and check.merge(schema, { sequence_fields = own, by = own.by,
    given = own.given and check.merge(schema.given, own.given) }) or schema
end

return fields
