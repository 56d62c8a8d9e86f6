-- One pass over a source: its header, then its rows, scanned into parts.
local answer_forms = require "pacile.read.answers"
local catch = require "pacile.support.catch"
local cells = require "pacile.read.cells"
local check = require "pacile.support.check"
local collecting_garbage = require "pacile.support.collecting_garbage"
local core = require "pacile.core"
local formats = require "pacile.read.formats"
local giveaways = require "pacile.read.giveaways"
local given = require "pacile.read.given"
local limits = require "pacile.read.limits"
local line_faults = require "pacile.read.line_faults"
local markers = require "pacile.read.markers"
local new_parts = require "pacile.read.parts"
local new_sample = require "pacile.read.sample"
local numbers = require "pacile.read.numbers"
local progress = require "pacile.support.progress"
local quantities = require "pacile.read.quantities"
local queries = require "pacile.read.queries"
local roles = require "pacile.read.roles"
local spelling = require "pacile.data.spelling"
local token_columns = require "pacile.read.sequences.columns"
local units = require "pacile.read.units"

---What a format's `open` learns before the first row. The scanner splits the lines of CSV, ARFF and LIBSVM itself. Any
---other format gives its records through `next_records`.
---@class pacile.Header
---@field dialect "csv"|"arff"|"libsvm"|"fasttext"|"json"|"conll"
---@field separator string
---@field syntax? pacile.Syntax of a table
---@field line? string the header itself, which is passed over if it comes again
---@field sample? fun(column: pacile.Column, most?: integer): string[] its first cells, until the scan starts
---@field next_records? fun(most: integer): table[], integer[] and their lines; it moves past those in the window
---@field field_tree? (fun(reading: pacile.Reading): table, function)|false for `Scanner:take`, unless records are lists
---@field is_sparse? boolean all its rows are
---@field is_unordered? boolean columns have no positions
---@field decimal? string when the format fixes it
---@field columns pacile.Column[]
---@field named boolean
---@field group_column? pacile.Column where the format gives groups; the scanner captures it unasked
---@field width? integer of the scanned parts, when it is not the number of columns
---@field rows? integer as declared
---@field label_count? integer as declared
---@field features? table makes x: prepare, are_open, describe and moves
---@field assign_roles? fun(reading: pacile.Reading): pacile.AnswerColumns?, pacile.Column[]
---@field find_labels? fun(reading: pacile.Reading): pacile.AnswerColumns? those that the file or its XML names
---@field is_missing fun(text: string, column: pacile.Column, line: integer): any
---@field split_tags? fun(text: string, column: pacile.Column, line: integer): string[]
---@field all_tags? fun(reading: pacile.Reading, seen: string[]): string[] when labels are numbered
---Where each record is a token or a mark:
---@field marks? pacile.Column holds each record's `pacile.RecordMark`
---@field lines? pacile.Column holds its line
---@field words? pacile.Column the only input, unless the options add others
---@field tags? pacile.Column
---@field may_have_header? boolean
---@field rewrite? pacile.LineRewriter

---@class pacile.Reading
---@field source pacile.Source
---@field settings table<string, any>
---@field like? pacile.Schema
---@field header pacile.Header
---@field find fun(name: string): pacile.Column?
---@field scanner pacile.Scanner
---@field known table<integer, table<string, number>>
---@field numbers pacile.Numbers
---@field numeric_markers boolean
---@field answers? pacile.AnswerColumns
---@field features pacile.Column[]
---@field tokens? pacile.TokenColumns in place of those two
---@field unit pacile.Unit
---@field new_field? { path: string, line: integer } one of JSON that came after the columns were made
---@field package collect_garbage? function
---@field package fields? table
---@field package place_field? function
---@field sample? pacile.RowSample until the columns are settled
---@field giveaways table<integer, string> what a sample of sparse rows has shown, once the columns are settled
---@field unanswered integer the rows that were left out for lack of an answer
---@field sources? pacile.UsedColumn[] what each of the features becomes
---@field captured table<pacile.Column, boolean>
---@field copied? pacile.Column[]
---@field misjudged? { column: pacile.Column, line: integer, text: string } a word among what seemed a quantity
---@field has_stray_quotes? boolean
---@field first_unanswered? integer the line of the first of those
---@field last_unanswered? integer
---@field last_line? integer that has been scanned
---@field finished? boolean
---@field rows integer so far
---@field package first_part? { rows: integer, bytes: integer }
---@field declared_numeric pacile.Column[]
---@field sparse boolean some row so far was
local Reading = {}
Reading.__index = Reading

-- Records are taken so many cells at a time. They are garbage at once, which in a long file is worth collecting.
local CELLS_AT_A_TIME, LONG_FILE_BYTES = 1 << 18, 1 << 22
-- A sample of sparse rows is sized as if they had this many cells.
local USUAL_SPARSE_CELLS = 32

---@param self pacile.Reading
local function new_scanner(self)
  local header, known = self.header, self.known
  local function resolve(text, index, line, literal)
    local value, lasting = cells.read(self, header.columns[index], text, line, literal)
    if lasting and not literal then
      known[index] = known[index] or {}
      known[index][text] = value
    end
    return value
  end
  local function report(kind, line, text, number)
    return line_faults[kind](self, { line = line }, kind == "merged_rows" and text or spelling.clean(text), number)
  end
  local syntax = header.syntax or { format = header.next_records and "unquoted" or header.dialect }
  local scanner = core.read.scanner(header.separator, syntax.format, header.width or #header.columns, known, resolve,
    report, header.line)
  for index = #header.columns + 1, header.next_records and header.width or 0 do
    scanner:set_mode(index, "skip")
  end
  for _, liberty in ipairs { "weka", "stray_quotes" } do
    if syntax[liberty] then
      scanner:allow(liberty)
    end
  end
  return scanner
end

---@param self pacile.Reading
local function prepare_rows(self)
  local settings, answers, candidates = self.settings, self.header.assign_roles(self)
  answers = settings.answers ~= false and not settings.unanswered and answers or nil
  for _, column in ipairs(answers and answers.columns or {}) do
    answer_forms[answers and answers.form].prepare(self, column)
  end
  if settings.order and not (answers and answers.form == "target") and not self.like then
    self.source:refuse(nil, "order lists the classes of a column, so it needs target")
  end
  self.answers = answers
  given.prepare(self, candidates)
  self.features = self.header.features.prepare(self, candidates)
  -- A sample can show an order in time, and what the answers depend on.
  local is_useful = answers ~= nil
  for _, column in ipairs(self.features) do
    is_useful = is_useful or column.kind.is_date == true
  end
  self.sample = is_useful and not self.like and (self.header.sample or self.header.is_sparse)
    and new_sample(self.header.is_sparse and USUAL_SPARSE_CELLS or self.header.width or #self.header.columns) or nil
end

---@param self pacile.Reading
local function prepare_columns(self)
  for _, column in ipairs(self.header.columns) do
    cells.assign(self, column, cells.skipped)
  end
  queries.prepare(self)
  local settings = self.settings
  for _, key in ipairs(settings.categorical or {}) do
    -- With `like`, the column need not be there.
    local column = self.like and (self.find(tostring(key)) or {}) or roles.column(self, "categorical", key)
    column.categorical = true
  end
  self.copied = settings.copy and {}
  for place = 1, #(settings.copy == true and self.header.columns or settings.copy or {}) do
    self.copied[place] = roles.column(self, "copy", settings.copy == true and place or settings.copy[place])
    cells.capture(self, self.copied[place])
  end
  self.unit = units.named(self)
  if token_columns.are_tokens(self) then
    self.tokens = token_columns.assign(self)
    token_columns.prepare(self, self.tokens)
  else
    prepare_rows(self)
  end
  self.unit = settings.answers == false and {} or self.unit
  units.prepare(self)
  if self.header.field_tree then
    self.fields, self.place_field = self.header.field_tree(self)
  end
end

---Reads the header, and settles what each column is for.
---@param source pacile.Source
---@param settings table<string, any>
---@return pacile.Reading
local function open(source, settings)
  local header = formats.open(source, settings)
  local self = setmetatable({ source = source, settings = settings, like = settings.like, header = header }, Reading)
  -- Some work on each chunk is per column, which must not outgrow the work per byte.
  source.chunk = math.max(source.chunk, 16 * #header.columns)
  self.known, self.captured, self.rows, self.sparse, self.find = {}, {}, 0, false, roles.finder(header.columns)
  self.declared_numeric = {}
  for _, column in ipairs(header.columns) do
    self.declared_numeric[#self.declared_numeric + 1] = column.type == "numeric" and column or nil
  end
  self.unanswered, self.collect_garbage = 0, collecting_garbage()
  self.numeric_markers, self.scanner = numbers.any(markers.listed(settings) or {}), new_scanner(self)
  self.numbers = numbers.new(source, header.separator, header.decimal or settings.decimal, function(mark)
    self.scanner:set_mark(mark)
  end, settings.remembered.decimal)
  prepare_columns(self)
  if settings.from then
    source:resume(settings.from)
    if settings.from.has_stray_quotes then
      self.scanner:allow("unquoted_rows")
    end
  end
  return self
end

---A numeric cell that a sparse row omits is 0, also where it names a class or a category.
---@param self pacile.Reading
local function note_omitted_zeros(self, part)
  for _, column in ipairs(self.declared_numeric) do
    if column.kind.coded and column.kind ~= cells.tags and not column.entries[1] then
      local codes = part:select_columns { column.index }
      column.entries[1] = codes:count_nonzero() < codes:shape() and "0"
    end
  end
end

---@param self pacile.Reading
local function check_ending(self)
  local source, declared = self.source, not self.settings.from and self.header.rows
  if source.position <= source.window:length() then
    source:refuse({ line = source.line }, "a quote is never closed; if quotes are plain text, set quote to false")
  elseif self.rows == 0 and not self.settings.from and not (self.unanswered > 0 and self.like and source.size) then
    source:refuse(nil, self.unanswered > 0 and "no row has an answer" or "there are no rows")
  elseif declared and declared ~= self.rows + self.unanswered then
    source:refuse(nil, "the first line declares %d rows, but there are %d", declared, self.rows + self.unanswered)
  elseif self.unanswered > 0 and self.rows > 0 and not (self.settings.from or self.settings.surveyed) then
    source:warn_about("claim", { line = self.first_unanswered }, "%d of the %d rows, such as this one, have no answer "
      .. "and are left out, so results are about rows that have one", self.unanswered, self.rows + self.unanswered)
  end
end

---Refuses more cells than the file could stand for.
---@param count integer
---@param what string
function Reading:check_implied(count, what)
  if count > math.max(limits.implied_cells, limits.implied_cells_per_byte * self.source.bytes) then
    self.source:refuse(nil, "%s would take %d cells, more than %d for each byte of the file", what, count,
      limits.implied_cells_per_byte)
  elseif not catch(core.check_memory, 8 * count, what) then
    self.source:refuse(nil, "%s would take %d cells, more than this machine can hold; read it in batches", what, count)
  end
end

---The rest of a file is taken to be like what has followed its first part. Of a pipe, as much again may come.
---@param self pacile.Reading
local function rows_to_come(self)
  local source, first = self.source, self.first_part or { rows = self.rows, bytes = self.source.bytes }
  self.first_part = first
  if not source.size then
    return self.rows
  end
  return source.bytes > first.bytes and (self.rows - first.rows) * (source.size - source.bytes + 0.0)
    / (source.bytes - first.bytes) or 0
end

---@param self pacile.Reading
---@param parts pacile.ScannedRows
local function add_part(self, parts, part, captures, most)
  self.sparse = self.sparse or part ~= parts.block and part:is_sparse()
  self.rows = self.rows + parts:add(part, self.captured, captures)
  if self.header.next_records then
    self:check_implied(parts.rows * select(2, part:shape()), "the absent fields")
  else
    parts:expect(self.scanner, math.min(rows_to_come(self), most - parts.rows), self.source.size ~= nil)
  end
  if self.sparse then
    note_omitted_zeros(self, part)
  end
  quantities.update(self, parts)
end

---Scans the whole rows that the window has, up to `most`.
---@param self pacile.Reading
---@return pacile.Matrix|pacile.RowBlock|nil
---@return table<integer, string[]> captures
local function scan_window(self, most, block)
  local source, header = self.source, self.header
  if header.next_records then
    if self.collect_garbage and source.bytes > LONG_FILE_BYTES then
      self.collect_garbage()
    end
    local records, lines = header.next_records(math.min(most, CELLS_AT_A_TIME // #header.columns + 1))
    return self.scanner:take(records, lines, self.fields, self.place_field)
  end
  local part, position, line, captures =
    self.scanner:scan(source.window, source.position, source.line, most, source.ended, block)
  source.position, source.line = position, line
  return part, captures
end

---Scans up to `most` rows. There are fewer only at the end, or when no more of a stream has arrived.
---@param most integer
---@return pacile.ScannedRows parts
---@return integer rows
function Reading:scan(most)
  local source, parts = self.source, new_parts()
  while parts.rows < most and not (self.finished or self.misjudged or self.new_field) do
    local position = source.position
    local part, captures = scan_window(self, most - parts.rows, parts.block)
    local moved = source.position > position
    if part then
      add_part(self, parts, part, captures, most)
    elseif source.live and parts.rows > 0 and not (source.ended or moved) then
      break
    elseif not moved then
      progress(self.settings.progress, "reading", source.bytes, source.size)
      self.finished = not source:more()
    end
  end
  if self.finished then
    check_ending(self)
  end
  self.last_line = source.line - 1
  if self.sample then
    self.sample:add(parts, self.answers)
  end
  return parts, parts.rows
end

---Whether the answers are to be those of `like`.
---@return any
function Reading:follows_like()
  local like, answers = self.like, self.answers
  return like and like.outputs > 0 and (not answers or answer_forms[answers.form].follows(like))
end

---Whether rows yet to come could change the schema.
---@return boolean
function Reading:is_open()
  return self.header.features.are_open(self) or self.sample ~= nil and self.source.size ~= nil
    or (self.answers ~= nil and not self:follows_like() and answer_forms[self.answers.form].is_open(self))
end

---The schema that `like` and the rows so far give. Call it once.
---@return pacile.Schema
function Reading:describe()
  if self.answers and self.answers.form == "tags" and not self:follows_like() then
    answer_forms.tags.settle(self, self.answers.columns[1])
  end
  local are_quantities = self.answers ~= nil and self.answers.form == "quantity"
  for row, answer in ipairs(are_quantities and self.sample and self.sample.answers or {}) do
    self.sample.answers[row] = type(answer) == "string" and self.answers.columns[1].value_of[answer] or answer
  end
  self.giveaways = self.sparse and self.sample and giveaways.find_sparse(self.sample, are_quantities) or {}
  self.sample = not self.sparse and self.sample or nil
  local schema, like, answers = self.header.features.describe(self), self.like, self.answers
  schema, self.sample = check.merge(schema, units.describe(self)), nil
  local stated = self.settings.given_cell_options
  local cell_options = check.merge(self.settings.remembered, stated)
  schema.cell_options = next(cell_options) and cell_options
  schema.missing_numbers = not stated.missing and like and like.missing_numbers
    or markers.numbers(self.settings, self.header.dialect)
  if like and self:follows_like() then
    for _, field in ipairs { "outputs", "labels", "parents", "tags", "target", "classes", "sorted_classes",
      "quantities", "label_side" } do
      schema[field] = like[field]
    end
    return given.describe(self, schema)
  end
  local side = answers and self.header.syntax and roles.side(answers.columns, self.features) or nil
  return given.describe(self, check.merge(schema, { outputs = 0, label_side = side },
    answers and answer_forms[answers.form].describe(self, answers)))
end

---The settings with which to read the file again, if it showed something too late.
---@return table?
function Reading:correction()
  return self.new_field and { all_fields = true } or self.misjudged and { only_classes = true }
end

---Refuses what came too late, as a word in a column that has been read as a quantity.
function Reading:confirm()
  local cell, field = self.misjudged, self.new_field
  if field then
    self.source:refuse({ line = field.line }, "the field %s is new here, and a pipe can't be read twice; read a file, "
      .. "or give the columns with like", check.show(field.path))
  elseif cell then
    self.source:refuse(cell, "%s is not a number, but the rows above it were read as a quantity; "
      .. "list the column in categorical for classes", check.show(cell.text))
  end
end

---Drops tables of codes, so that a stream takes bounded memory.
---@param only_tags? boolean keep those that a schema is still to be made from
function Reading:forget(only_tags)
  for _, column in ipairs(self.header.columns) do
    if column.kind == cells.tags or column.kind.coded and (column == self.unit.groups or not only_tags) then
      local omitted = column.entries[1]
      cells.forget(self, column)
      column.entries[1] = omitted
    end
  end
end

return open
