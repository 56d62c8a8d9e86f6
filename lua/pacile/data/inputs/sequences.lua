-- Sequences of tokens, one for each row. Users see them as `tokens`, and their answers as `tags`.
local check = require "pacile.support.check"
local core = require "pacile.core"
local given_tokens = require "pacile.runtime.data.given_tokens"
local layout = require "pacile.data.layout"
local runtime_module = require "pacile.support.runtime_module"
local sequence_fields = require "pacile.runtime.data.sequence_fields"
local token_lists = require "pacile.runtime.data.token_lists"
local trees = require "pacile.data.trees"

---The list of its words, which is empty if its tokens are only numbers.
---@class pacile.Sequence
---@field [integer] string
---@field columns? string[][] further text about the tokens, a list for each column
---@field numbers? pacile.Matrix a row for each token
---@field fields? table<string, any> what is said of it as a whole: its subgroup, or another model's score

---@class pacile.SequenceColumns
---@field texts string[] the names of the column of words and of the further ones
---@field numbers string[]
---@field file? string[] all the columns of the CoNLL file that they came from
---@field key? string or the column that joined the rows of their table
---@field lists? true or they are the paths of lists in a record of JSON

---@class pacile.Raw
---@field sequences? pacile.Sequence[][]

---@class pacile.Schema
---@field sequences? pacile.SequenceColumns
---@field sequence_fields? pacile.Schema the `fields` that are read: any score, and then any subgroup
---@field trees? true the answers are dependency trees over the tokens

local sequences = { name = "sequences", fields = { "tokens", "tags", "trees" }, inner = "sequence_fields",
  bytes = { stored = 20, learning = 40 } }

---@param sequence pacile.Sequence
---@return integer
function sequences.length(sequence)
  return sequence.numbers and sequence.numbers:shape() or #sequence
end

function sequences.counted()
  return "tokens"
end

function sequences.is_row(value)
  return type(value) == "table" and (type(value[1]) == "string" or rawget(value, "numbers"))
end

---A copy of a list of strings. It names the list only when it has to, as there may be very many.
---@param name fun(): string
local function strings(list, length, name)
  if type(list) ~= "table" then
    check.fail("%s must be a list of strings, not %s", name(), check.show(list))
  elseif length and rawlen(list) ~= length then
    check.fail("%s has %d entries for %d tokens", name(), rawlen(list), length)
  end
  local copy = {}
  for place = 1, rawlen(list) do
    copy[place] = rawget(list, place)
    if type(copy[place]) ~= "string" then
      check.fail("%s[%d] must be a string, not %s", name(), place, check.show(copy[place]))
    end
  end
  return copy
end

local function checked_numbers(given, words, what)
  local numbers = check.value(what, given, check.matrix):to_dense()
  core.matrix.check_cells(numbers, what, true)
  if words > 0 and numbers:shape() ~= words then
    check.fail("%s has %d rows for %d tokens", what, numbers:shape(), words)
  end
  return numbers
end

---@param name fun(): string
---@return pacile.Sequence
local function checked_sequence(given, name)
  local sequence = strings(given, nil, name)
  for key in next, given do
    if sequence[key] == nil and key ~= "columns" and key ~= "numbers" and key ~= "fields" then
      check.fail("%s has the key %s, but it may hold only words, columns, numbers and fields", name(), check.show(key))
    end
  end
  local fields = rawget(given, "fields")
  sequence.fields = fields ~= nil and check.merge(check.value(name() .. ".fields", fields, check.table)) or nil
  local columns, numbers = rawget(given, "columns"), rawget(given, "numbers")
  if columns ~= nil and not check.is_list(columns) then
    check.fail("%s.columns must be a list of columns, each a list of strings", name())
  end
  sequence.columns = columns and #sequence > 0 and {} or nil
  for index = 1, columns and rawlen(columns) or 0 do
    local column = strings(rawget(columns, index), #sequence, function()
      return ("%s.columns[%d]"):format(name(), index)
    end)
    table.insert(sequence.columns or {}, column)
  end
  sequence.numbers = numbers ~= nil and checked_numbers(numbers, #sequence, name() .. ".numbers") or nil
  return sequence
end

---@param sequence pacile.Sequence
---@return integer texts
---@return integer numbers
local function widths(sequence)
  local texts = sequence[1] and 1 + #(sequence.columns or {}) or 0
  return texts, sequence.numbers and select(2, sequence.numbers:shape()) or 0
end

local function in_words(texts, numbers)
  local words = texts == 0 and "no words" or texts == 1 and "words"
    or ("words with %d further column%s"):format(texts - 1, texts > 2 and "s" or "")
  return words .. (numbers > 0 and (" and %d numbers each"):format(numbers) or "")
end

---@param columns pacile.SequenceColumns
local function require_widths(columns, texts, numbers, name)
  if texts ~= #columns.texts or numbers ~= #columns.numbers then
    check.fail("%s has %s, but should have %s", name(), in_words(texts, numbers),
      in_words(#columns.texts, #columns.numbers))
  end
end

---@param known? pacile.SequenceColumns
---@param sequence pacile.Sequence
---@return pacile.SequenceColumns
local function describe(known, sequence)
  local texts, numbers = widths(sequence)
  if known and #known.texts == texts and #known.numbers == numbers then
    return known
  end
  local columns = { texts = {}, numbers = {} }
  for index = 1, texts + numbers do
    table.insert(index <= texts and columns.texts or columns.numbers, tostring(index))
  end
  return columns
end

function sequences.take(value, schema, what)
  local given, own_trees = rawget(value, "tokens"), rawget(value, "trees")
  local tags = own_trees or rawget(value, "tags") or rawget(value, "y")
  schema.trees = (own_trees ~= nil or schema.trees and not rawget(value, "tags")) or nil
  local column, y, row = {}, tags and {}, 0
  if not check.is_list(given) or rawlen(given) == 0 then
    check.fail("%s: tokens must be a list of one or more sequences, each a list of strings", what)
  elseif tags and not (check.is_list(tags) and rawlen(tags) == rawlen(given)) then
    check.fail("%s: tags must have a list for each of the %d sequences", what, rawlen(given))
  elseif core.matrix.is_matrix(rawget(value, "x")) and select(2, value.x:shape()) > 0 or type(value.x) == "table" then
    check.fail("%s: x does not go with tokens; give each sequence its numbers, a row for each token", what)
  end
  local function tokens_name()
    return ("%s: tokens[%d]"):format(what, row)
  end
  local function tags_name()
    return ("%s: tags[%d]"):format(what, row)
  end
  while row < rawlen(given) do
    row = row + 1
    local sequence = checked_sequence(rawget(given, row), tokens_name)
    local length, texts, numbers = sequences.length(sequence), widths(sequence)
    if length == 0 or texts + numbers == 0 then
      check.fail("%s is empty", tokens_name())
    end
    schema.sequences = row == 1 and describe(schema.sequences, sequence) or schema.sequences
    require_widths(schema.sequences, texts, numbers, tokens_name)
    column[row] = sequence
    if y and schema.trees then
      local fault = trees.fault(rawget(tags, row), length)
      y[row] = fault and check.fail("%s: trees[%d] is no tree: %s", what, row, fault) or trees.copy(tags[row])
    elseif y then
      y[row] = strings(rawget(tags, row), length, tags_name)
    end
  end
  return { column }, y
end

function sequences.expose(parts)
  return { tokens = parts.inputs.sequences[1], [parts.schema.trees and "trees" or "tags"] = parts.y }
end

---Where each wanted name stands among those present, if they are all there.
local function places_of(wanted, present)
  local positions, places = layout.positions(present), {}
  for index, name in ipairs(wanted) do
    places[index] = positions[name]
    if not places[index] then
      check.fail("the tokens have no column %s; read the file with the option like", check.show(name))
    end
  end
  return places
end

---@param sequence pacile.Sequence
local function rearranged(sequence, texts, numbers)
  local lists = { sequence, table.unpack(sequence.columns or {}) }
  local moved = texts[1] and table.move(lists[texts[1]], 1, #sequence, 1, {}) or {}
  moved.columns, moved.numbers = texts[2] and {}, numbers[1] and sequence.numbers:select_columns(numbers)
  moved.fields = sequence.fields
  for index = 2, #texts do
    moved.columns[index - 1] = lists[texts[index]]
  end
  return moved
end

local function spelt(columns)
  return table.concat(columns.texts, "\0") .. "\1" .. table.concat(columns.numbers, "\0")
end

-- The columns of two tables are matched by name, and any others by position.
function sequences.align(columns, wanted, present)
  if not columns then
    check.fail("the data has no tokens; read the file with the option like")
  end
  local own, theirs = wanted.sequences, present.sequences
  if not (own.key and theirs.key) or spelt(own) == spelt(theirs) then
    require_widths(own, #theirs.texts, #theirs.numbers, function()
      return "the data"
    end)
    return columns
  end
  local texts, numbers, aligned = places_of(own.texts, theirs.texts), places_of(own.numbers, theirs.numbers), {}
  for row, sequence in ipairs(columns[1]) do
    aligned[row] = rearranged(sequence, texts, numbers)
  end
  return { aligned }
end

local function row_name()
  return "the sequence"
end

function sequences.of_row(schema, row)
  local columns = schema.sequences
  row = columns.lists and token_lists.sequence({ texts = columns.texts, numbers = columns.numbers,
    missing = core.matrix.missing, show = check.show, fail = check.fail }, row) or row
  local sequence = checked_sequence(row, row_name)
  local texts, numbers = widths(sequence)
  if sequences.length(sequence) > 0 then
    require_widths(columns, texts, numbers, row_name)
  end
  return { { sequence } }
end

---Their own bytes would tell apart two missing cells, or two zeros.
---@param numbers pacile.Matrix
---@return string
local function digest_of(numbers)
  return core.digest.of_rows(numbers):pack()
end

---@param sequence pacile.Sequence
---@return string
function sequences.text_of(sequence)
  local parts = { table.concat(sequence, "\0") }
  for _, column in ipairs(sequence.columns or {}) do
    parts[#parts + 1] = table.concat(column, "\0")
  end
  parts[#parts + 1] = sequence.numbers and digest_of(sequence.numbers)
  return table.concat(parts, "\1")
end

---@param columns pacile.Schema
---@return pacile.SequenceFields
local function fields_in(columns)
  return { score = columns.given and (columns.given.score or {})[1], by = columns.by,
    places = layout.positions(columns.by and columns.categories[1].values or {}), width = layout.x_columns(columns) }
end

function sequences.cells(schema, column)
  local wanted, rows = fields_in(schema.sequence_fields), {}
  for row, sequence in ipairs(column) do
    rows[row] = sequence_fields(wanted, sequence.fields, core.matrix.missing)
  end
  return core.matrix.sparse(rows, wanted.width)
end

---@param schema pacile.Schema
---@return pacile.GivenTokens
local function given_in(schema)
  return { count = #schema.given.predicted, are_trees = schema.trees }
end

function sequences.given(schema, sequence)
  return given_tokens(given_in(schema)) { sequences = sequence }
end

function sequences.export_given(schema)
  return runtime_module.new("pacile.runtime.data.given_tokens", given_in(schema))
end

function sequences.example(schema)
  return { "a" }, schema.trees and { 0, labels = { "root" } } or { "O" }
end

function sequences.export(schema)
  local columns = schema.sequences
  return runtime_module.new("pacile.runtime.data.sequences", { texts = #columns.texts, numbers = #columns.numbers,
    lists = columns.lists and columns, fields = schema.sequence_fields and fields_in(schema.sequence_fields) })
end

function sequences.usage(schema, _, quoted)
  local columns, names = schema.sequences, (schema.sequence_fields or {}).names or {}
  local texts, numbers = #columns.texts, #columns.numbers
  if columns.lists then
    return { "The row is a table with these lists, which have an entry for each token: "
      .. quoted(table.move(columns.numbers, 1, numbers, texts + 1, check.merge(columns.texts))),
      names[1] and "  It also has " .. quoted(names) .. "." }
  end
  local lines = { texts > 0 and "The row is a list of tokens." or "The row is a table." }
  lines[#lines + 1] = texts > 1 and ("  Its field columns has %d more such lists."):format(texts - 1) or nil
  lines[#lines + 1] = numbers > 0 and ("  Its field numbers has a list of %d for each token."):format(numbers) or nil
  lines[#lines + 1] = names[1] and "  Its field fields is a table with " .. quoted(names) .. "."
  return lines
end

---@param schema table with valid `sequences`
---@param validate function
local function has_valid_fields(schema, validate)
  local own, predicted = schema.sequence_fields, schema.given and schema.given.predicted or {}
  if own == nil then
    return not (schema.by or schema.given)
  end
  return type(own) == "table" and not (own.sequences or own.items) and validate(own) == true and own.by == schema.by
    and #own.categories == (own.by and 1 or 0) and own.width == #own.categories + (fields_in(own).score and 1 or 0)
    and (own.given == nil) == (schema.given == nil) and #predicted <= #schema.sequences.texts
    and (not schema.given or #predicted == 1 or #predicted == 2 and schema.trees)
    and (not schema.given or (schema.given.score or {})[1] == fields_in(own).score)
end

function sequences.is_valid(schema, validate)
  local columns = schema.sequences
  return type(columns) == "table" and layout.are_names(columns.texts) and layout.are_names(columns.numbers)
    and #columns.texts + #columns.numbers > 0 and (columns.file == nil or layout.are_names(columns.file))
    and (columns.key == nil or type(columns.key) == "string") and schema.width == 0 and schema.outputs <= 1
    and (schema.trees == nil or schema.trees == true) and has_valid_fields(schema, validate)
end

return sequences
