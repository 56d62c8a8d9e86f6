-- How the columns of a table become x.
--
-- A certificate learns on some rows and is measured on the others, so no row may change another's features.
-- Hence categories are sorted and all get a column, and a mixture of numbers and text is refused, never guessed.
local cells = require "pacile.read.cells"
local check = require "pacile.support.check"
local coded_columns = require "pacile.read.coded_columns"
local column_moves = require "pacile.data.column_moves"
local core = require "pacile.core"
local dates = require "pacile.data.dates"
local free_text = require "pacile.read.free_text"
local layout = require "pacile.data.layout"
local roles = require "pacile.read.roles"
local spelling = require "pacile.data.spelling"

local features = {}

local IDENTIFIER_NAMES = layout.positions {
  "id", "index", "idx", "uuid", "guid", "row", "rowid", "row_number", "rownum", "rownames", "#", "no.", "unnamed: 0",
}
local LONGEST_IDENTIFIER_NAME = 10

-- A few different words are more likely categories than names.
local FEWEST_IDENTIFIERS = 6
-- In a stream, this many texts without a repeat show an identifier; waiting longer would take memory without bound.
local ENOUGH_IDENTIFIERS = 10000
local FIRST_LOOK = 10

local function has_identifier_name(column)
  local name = column.name
  return #name <= LONGEST_IDENTIFIER_NAME and IDENTIFIER_NAMES[spelling.lower(name)]
    or name:find("^[Ii][Dd]", -2) and (name:find("^[ _.-]..", -3) or name:find("^[a-z]I.", -3))
    or (column.unnamed and column.index == 1)
end

local function is_truth_pair(declared)
  local function truth(text)
    return text == "1" and 1 or text == "0" and 0 or #text > 1 and spelling.truth(text)
  end
  local first, second = truth(declared[1]), #declared == 2 and truth(declared[2])
  return first and second and first ~= second
end

local function leave_out(reading, column, why)
  cells.assign(reading, column, cells.skipped)
  column.entries, column.codes, column.lines = nil, nil, nil
  reading.source:warn({ column = column }, "left out, because " .. why)
end

local BY_NAME = "its name is that of an identifier; list it in keep to use it"
local BY_VALUES = "no two rows have the same text, as with an identifier; list it in keep to use it"

local function use_as_text(reading, column)
  column.kind, column.entries, column.codes, column.lines = cells.free_text, nil, nil, nil
  cells.capture(reading, column)
end

local function use_as_dates(reading, column)
  if column.pattern and not dates.is_pattern(column.pattern) then
    reading.source:refuse({ column = column }, "dates like %s can't be read: a pattern may have the letters "
      .. "y M d E H h a m s S z Z X", check.show(column.pattern))
  end
  cells.assign(reading, column, column.pattern and cells.patterned_date or cells.date)
end

local function has_times(reading, column)
  if column.type == "date" then
    return (column.pattern or "H"):gsub("'[^']*'", ""):find("[Hh]") ~= nil
  end
  return table.concat(reading.header.sample(column), "\n"):find("[0-9][Tt ][0-9]") ~= nil
end

---It is read both as categories and as text, until the other columns show which is wanted.
local function is_prose(reading, column)
  local sample = reading.header.sample
  return (column.type or "string") == "string" and not core.read.number(sample(column, 1)[1] or "", ".")
    and free_text.may_suit(sample(column, FIRST_LOOK)) and free_text.suits(sample(column))
end

---@param listed table<string, table<pacile.Column, boolean>> the columns that each option lists
local function prepare_own(reading, column, listed)
  local categorical = column.categorical
  column.kept = listed.keep[column] or categorical
  local suspect = not (column.kept or column.declared) and reading.header.named and has_identifier_name(column)
  if listed.text[column] or column.type == "text" then
    use_as_text(reading, column)
  elseif listed.dates[column] then
    column.date_parts = has_times(reading, column) and #dates.parts or #dates.parts - 1
    use_as_dates(reading, column)
  elseif column.declared then
    if categorical or not (is_truth_pair(column.declared) and cells.assign_declared_numbers(reading, column)) then
      cells.assign(reading, column, cells.declared)
    end
  elseif not (column.kept or suspect) and is_prose(reading, column) then
    column.is_prose, column.kind = true, cells.category
    cells.capture(reading, column)
  elseif categorical or column.type == "string" then
    cells.assign(reading, column, cells.category)
  elseif column.type == "date" then
    leave_out(reading, column, "it holds dates; list it in dates to use them as numbers")
  elseif column.type == "numeric" and suspect then
    leave_out(reading, column, BY_NAME)
  else
    cells.assign(reading, column, column.type and cells.number or suspect and cells.identifier or cells.undecided)
  end
end

---@param source pacile.UsedColumn
local function prepare_like(reading, column, source)
  if source.text then
    use_as_text(reading, column)
  elseif source.date then
    column.pattern = column.type ~= "date" and source.date.pattern or column.pattern
    use_as_dates(reading, column)
  elseif source.categories then
    cells.assign(reading, column, column.declared and cells.declared or cells.category)
  elseif not column.declared then
    cells.assign(reading, column, cells.number)
  elseif not cells.assign_declared_numbers(reading, column) then
    reading.source:refuse({ column = column }, "this feature must hold numbers, but it is declared as categories")
  end
end

local function matched_by_name(reading, candidates, sources)
  local find, matched, used = roles.finder(candidates), {}, {}
  for index, source in ipairs(sources) do
    local name = source.name
    local column = find(name) or source.text and #sources == 1 and #candidates == 1 and candidates[1]
    if not column or used[column] then
      reading.source:refuse(nil, "the %s %s is not there%s", source.text and "text" or "feature", check.show(name),
        roles.suggest(name, candidates))
    end
    ---@cast column pacile.Column
    matched[index], used[column] = column, true
  end
  local expected = layout.positions(reading.like.ignored or {})
  for _, column in ipairs(roles.without(candidates, used)) do
    if not (expected[column.name] or column.captured) then
      leave_out(reading, column, "it is not among the expected features")
    end
  end
  return matched
end

---Free text that is all there is to learn from needs no option.
local function use_lone_prose(reading, columns)
  for _, column in ipairs(columns) do
    if column.kind ~= cells.skipped and not column.is_prose then
      return
    end
  end
  for _, column in ipairs(columns) do
    if column.is_prose then
      use_as_text(reading, column)
    end
  end
end

---Gives each feature column its kind, and returns those that are used, in the order of `like` if there is one.
---@param reading pacile.Reading
---@param candidates pacile.Column[]
---@return pacile.Column[]
function features.prepare(reading, candidates)
  if not reading.like then
    local listed = {}
    for _, option in ipairs { "keep", "text", "dates" } do
      listed[option] = roles.listed(reading, option)
    end
    for _, column in ipairs(candidates) do
      prepare_own(reading, column, listed)
    end
    use_lone_prose(reading, candidates)
    return candidates
  end
  local sources = layout.sources(reading.like)
  if roles.go_by_name(reading) then
    candidates = matched_by_name(reading, candidates, sources)
  elseif #candidates ~= #sources then
    reading.source:refuse(nil, "there are %d columns for %d features, and no names to match them by; "
      .. "say which are not features with labels, tags, target or ignore", #candidates, #sources)
  end
  for index, source in ipairs(sources) do
    prepare_like(reading, candidates[index], source)
  end
  return candidates
end

---What a column of texts would better be read as, if anything.
local function advice_on(column)
  if column.is_prose then
    return "it looks like free text; list it in text to learn from its words"
  elseif column.kind ~= cells.text and column.type ~= "string" or column.kept then
    return nil
  end
  local are_iso = true
  for code = 2, math.min(#column.entries, 100) do
    local text = column.entries[code]
    are_iso = are_iso and (text == "NaT" or text:find("^[0-9]+[-/]") and core.read.date(text)) ~= nil
    if not (are_iso or text:find("^[0-9][0-9]?[-/.][0-9A-Za-z]+[-/.][0-9][0-9]") or core.read.date(text)) then
      return nil
    end
  end
  return column.entries[2] and ("it holds dates; %s it in dates to use them as numbers")
    :format(are_iso and "list" or "write them as 2024-01-31, and list")
end

local function is_unique(column, fewest)
  return not column.repeats and not column.kept and #column.entries > fewest
end

---Whether rows yet to come could change the columns of x. It drops what is by now plainly an identifier.
---@param reading pacile.Reading
---@return boolean
function features.are_open(reading)
  local open = false
  for _, column in ipairs(reading.like and {} or reading.features) do
    if column.kind == cells.identifier and column.first_number and #column.entries == 1 then
      leave_out(reading, column, BY_NAME)
    elseif column.kind.coded and is_unique(column, ENOUGH_IDENTIFIERS) and not column.is_prose then
      leave_out(reading, column, advice_on(column) or BY_VALUES)
    end
  end
  use_lone_prose(reading, reading.features)
  for _, column in ipairs(reading.like and {} or reading.features) do
    if column.is_prose and column.kind.coded and is_unique(column, ENOUGH_IDENTIFIERS) then
      -- It comes back if the other columns are left out too.
      cells.assign(reading, column, cells.skipped)
      column.entries, column.codes, column.lines = nil, nil, nil
    end
    open = open or column.kind.coded or column.kind == cells.undecided
  end
  return open
end

local TOTALS = layout.positions { "total", "totals", "grand total", "sum" }

local function warn_of_total(reading, column)
  local last = column.entries[#column.entries]
  if last and TOTALS[spelling.lower(last):gsub(":$", "")] then
    reading.source:warn_about("claim", { column = column, line = column.lines[#column.entries] },
      "%s is read as a row like any other; remove it if it sums the rows above", check.show(last))
  end
end

---Leaves out a column that the rows have shown to be an identifier or empty.
local function judge(reading, column)
  if column.index == 1 and column.kind.coded then
    warn_of_total(reading, column)
  end
  local named_like_one = column.kind.coded and reading.header.named
    and (has_identifier_name(column) or spelling.lower(column.name) == "name")
  if column.kind == cells.identifier and not column.repeats then
    leave_out(reading, column, BY_NAME)
  elseif column.kind == cells.identifier and column.first_number then
    cells.refuse_mixture(reading, column, column.first_number, { text = column.entries[2], line = column.lines[2] })
  elseif column.kind.coded and is_unique(column, named_like_one and 2 or FEWEST_IDENTIFIERS) then
    leave_out(reading, column, advice_on(column) or BY_VALUES)
  elseif column.kind == cells.identifier and #column.entries > FEWEST_IDENTIFIERS and not reading.group_column then
    reading.source:warn_about("claim", { column = column }, "this identifier repeats; if rows that share it depend "
      .. "on each other, name the column in groups")
  elseif column.kind.coded and not (column.entries[1] or column.entries[2]) then
    leave_out(reading, column, "it is empty")
  elseif column.kind == cells.undecided and column.unnamed then
    leave_out(reading, column, "it is empty")
  end
end

local function warn_of_measures(reading, column, values)
  for _, value in ipairs(values) do
    if #value > 40 or not (value:find("^[^0-9A-Za-z]*[0-9][0-9.,]*[^0-9]*$") and value:find("[^0-9]")) then
      return
    end
  end
  reading.source:warn({ column = column }, "texts such as %s are read as categories; remove the unit to read numbers",
    check.show(values[1]))
end

local function categories_of(reading, column, place)
  if not cells.entries(column) or column.values or column.kind == cells.binary then
    return nil
  end
  local values, advice = coded_columns.distinct(coded_columns.names(reading, column)), advice_on(column)
  if advice then
    reading.source:warn({ column = column }, "each of its %d values is a category, though %s", #values, advice)
  end
  if not column.declared then
    table.sort(values, core.precedes)
  end
  if not (column.declared or advice) then
    coded_columns.warn_of_lookalikes(reading, column, values)
  end
  if column.kind == cells.text and not advice then
    warn_of_measures(reading, column, values)
  end
  return { column = place, values = values, inferred = not column.declared or nil }
end

local function judge_all(reading)
  for _, column in ipairs(reading.features) do
    if not column.is_prose then
      judge(reading, column)
    end
  end
  use_lone_prose(reading, reading.features)
  for _, column in ipairs(reading.features) do
    if column.is_prose and column.kind == cells.skipped then
      leave_out(reading, column, advice_on(column))
    elseif column.is_prose and column.kind.coded then
      judge(reading, column)
    end
  end
end

---Such a row may hold units or a note. It shows only if no column had a missing cell before it.
local function warn_of_void_row(reading, used)
  local line = used[2] and used[1].missing_line
  for _, column in ipairs(used) do
    line = column.missing_line == line and line or nil
  end
  if line then
    reading.source:warn({ line = line }, "every feature is missing; remove the line if it is no row")
  end
end

local function add_dates(reading, schema, column)
  schema.dates = schema.dates or {}
  table.insert(schema.dates,
    { name = column.name, column = #schema.names + 1, parts = column.date_parts, pattern = column.pattern })
  for part = 1, column.date_parts do
    local name = column.name .. "." .. dates.parts[part]
    local twin = reading.find(name)
    if twin and twin.name == name and twin.kind ~= cells.skipped then
      reading.source:refuse({ column = twin }, "a part of a date takes this name; rename the column, or ignore it")
    end
    table.insert(schema.names, name)
  end
end

---The features' part of a schema, from `like` or from the rows so far.
---@param reading pacile.Reading
---@return table
function features.describe(reading)
  local like = reading.like
  if like then
    return { width = like.width, names = like.names, categories = like.categories, ignored = like.ignored,
      base = like.base, dates = like.dates, texts = like.texts, text_places = like.text_places }
  end
  judge_all(reading)
  local schema, used = { names = {}, categories = {}, ignored = {} }, {}
  for _, column in ipairs(reading.features) do
    used[#used + 1] = column.kind ~= cells.skipped and column or nil
    if column.kind == cells.free_text then
      schema.texts, schema.text_places = schema.texts or {}, schema.text_places or {}
      table.insert(schema.texts, column.name)
      table.insert(schema.text_places, #used)
    elseif column.date_parts then
      add_dates(reading, schema, column)
    elseif column.kind ~= cells.skipped then
      table.insert(schema.names, column.name)
      schema.categories[#schema.categories + 1] = categories_of(reading, column, #schema.names)
    end
  end
  for _, column in ipairs(reading.header.columns) do
    local is_ignored = column.kind == cells.skipped and not column.is_answer or column == reading.group_column
    schema.ignored[#schema.ignored + 1] = is_ignored and column.name or nil
  end
  if #used == 0 then
    reading.source:refuse(nil, "no column is left as a feature; keep brings back those that look like identifiers, "
      .. "text those of words, and dates those of dates")
  end
  warn_of_void_row(reading, used)
  reading.features, schema.width, schema.names = used, #schema.names, reading.header.named and schema.names or nil
  return schema
end

local function indicator_piece(reading, column, categories, first)
  column.find_category = column.find_category or spelling.category_finder(categories.values)
  local codes = {}
  for code, entry in ipairs(coded_columns.names(reading, column, categories.values)) do
    local place = entry and column.find_category(entry)
    codes[code] = place and first + place - 1 or 0
    if entry and not place then
      reading.source:warn_about("columns", { column = column, line = column.lines and column.lines[code] },
        "%s is a new category; new categories are 0 in every indicator column", check.show(entry))
    end
  end
  local marked = layout.marks_missing(categories)
  if column.missing_line and not marked then
    reading.source:warn({ column = column, line = column.missing_line },
      "the category is missing; such cells are 0 in every indicator column")
  end
  return { from = column.index, to = first, count = marked and #categories.values or 0, codes = codes }
end

---@param reading pacile.Reading
---@param schema pacile.Schema
---@return pacile.Move[]
function features.pieces(reading, schema)
  local list, coded = {}, {}
  reading.sources = reading.sources or layout.sources(schema)
  for index, source in ipairs(reading.sources) do
    local column = reading.features[index]
    if source.categories then
      coded[#coded + 1] = indicator_piece(reading, column, source.categories, source.first)
    elseif source.date then
      coded[#coded + 1] = { from = column.index, to = source.first, count = source.date.parts, dates = true }
    elseif not source.text then
      coded_columns.add_numbers(list, reading, column, source.first)
    end
  end
  return column_moves.sorted(table.move(coded, 1, #coded, #list + 1, list))
end

return features
