-- Makes a data set of scanned rows.
local answer_forms = require "pacile.read.answers"
local batch = require "pacile.math.batch"
local cells = require "pacile.read.cells"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local layout = require "pacile.data.layout"
local units = require "pacile.read.units"

-- With more indicator columns than this, x is sparse.
local MAX_DENSE_INDICATORS = 256
-- So many cells, of which indicators make up two in three, are not expanded before something asks for x.
local COMPACT_CELLS = 1 << 21

---It may use up the parts.
---@param reading pacile.Reading
---@return pacile.Matrix
---@return boolean is_compact
local function assemble_x(reading, parts, rows, schema)
  local list, columns, coded = reading.header.features.moves(reading, schema), layout.x_columns(schema), 0
  for _, move in ipairs(list) do
    coded = coded + ((move.codes or move.values or { 0 })[1] ~= 0 and 1 or 0)
  end
  reading:check_implied(rows * coded, "the omitted nominal cells")
  local is_sparse = columns > 0 and (reading.sparse or columns - schema.width > MAX_DENSE_INDICATORS)
  local is_compact = not is_sparse and columns > 3 * schema.width and rows * columns > COMPACT_CELLS
  return core.read.assemble(parts, list, columns, is_sparse or is_compact, true), is_compact
end

---With `like`, label columns that are empty throughout are as good as absent.
---@param reading pacile.Reading
local function unless_missing(reading, y, rows, schema)
  local first
  for _, column in ipairs(reading.answers.columns) do
    first = column.missing_line and (not first or column.missing_line < first.missing_line) and column or first
  end
  local missing = first and core.matrix.check_cells(y, "y", true) or 0
  if missing > 0 and missing < rows * schema.outputs then
    cells.refuse_missing_label(reading, first, first.missing_line)
  end
  return missing == 0 and y or nil
end

---@param reading pacile.Reading
local function assemble_y(reading, parts, rows, schema)
  if not reading.answers or schema.outputs == 0 then
    return nil
  end
  local form = answer_forms[reading.answers.form]
  local is_sparse = reading.answers.form == "tags" and schema.outputs > batch.MOST_DENSE_LABELS
  reading:check_implied(rows * schema.outputs, ("%d rows of %d labels"):format(rows, schema.outputs))
  local moves = form.moves(reading, reading.answers, schema)
  local y = (form.assemble or core.read.assemble)(parts, moves, schema.outputs, is_sparse)
  if form.check then
    form.check(reading, reading.answers, schema, parts, y)
  end
  return unless_missing(reading, y, rows, schema)
end

---@param reading pacile.Reading
---@param parts pacile.ScannedRows
---@return pacile.Inputs?
local function assemble_texts(reading, parts)
  local columns = {}
  for index, source in ipairs(reading.sources or {}) do
    columns[source.text or 0] = source.text and parts.texts[reading.features[index]]
  end
  return columns[1] and { texts = columns }
end

---@param reading pacile.Reading
---@param parts pacile.ScannedRows
local function add_copies(reading, data, parts, rows)
  data.copied, data.copied_names = {}, {}
  for place, column in ipairs(reading.copied) do
    data.copied_names[place] = column.name
    for row = 1, rows do
      data.copied[row] = data.copied[row] or {}
      data.copied[row][place] = parts.texts[column][row]
    end
  end
end

---@param reading pacile.Reading
---@param parts pacile.ScannedRows
---@param schema pacile.Schema
---@return pacile.Data
return function(reading, parts, schema)
  local rows = parts.rows
  reading:confirm()
  reading.numbers:confirm()
  local form = reading.answers and schema.outputs > 0 and answer_forms[reading.answers.form] or {}
  if form.extend and reading:follows_like() and not reading.settings.order then
    schema = form.extend(reading, reading.answers, schema, parts)
  end
  local y = assemble_y(reading, parts, rows, schema)
  local groups, time = units.assemble(reading, parts)
  local unseen = y and form.unseen and form.unseen(reading.answers, parts)
  local x, is_compact = assemble_x(reading, parts, rows, schema)
  local data = dataset.wrap {
    x = x,
    is_compact = is_compact,
    inputs = assemble_texts(reading, parts),
    y = y,
    schema = schema,
    groups = groups,
    time = time,
    unseen = unseen,
    warnings = reading.source.warnings,
    topics = reading.source.topics,
  }
  if reading.copied then
    add_copies(reading, data, parts, rows)
  end
  return data
end
