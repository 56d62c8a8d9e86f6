-- How the columns of a table become x.
--
-- A certificate learns on some rows and is measured on the others, so no row may change another's features.
-- Hence categories are sorted and all get a column, and a mixture of numbers and text is refused, never guessed.
local cells = require "pacile.read.cells"
local check = require "pacile.support.check"
local coded_columns = require "pacile.read.coded_columns"
local column_moves = require "pacile.data.column_moves"
local core = require "pacile.core"
local date_columns = require "pacile.read.date_columns"
local dates = require "pacile.data.dates"
local free_text = require "pacile.read.free_text"
local giveaways = require "pacile.read.giveaways"
local given = require "pacile.read.given"
local identifiers = require "pacile.read.identifiers"
local layout = require "pacile.data.layout"
local numbers = require "pacile.read.numbers"
local roles = require "pacile.read.roles"
local shared_answers = require "pacile.read.shared_answers"
local spelling = require "pacile.data.spelling"
local units = require "pacile.read.units"

local features = {}

-- A few different words are more likely categories than names.
local FEWEST_IDENTIFIERS = 6
local FIRST_LOOK = 10

local function is_truth_pair(declared)
  local function truth(text)
    return text == "1" and 1 or text == "0" and 0 or #text > 1 and spelling.truth(text)
  end
  local first, second = truth(declared[1]), #declared == 2 and truth(declared[2])
  return first and second and first ~= second
end

local function leave_out(reading, column, why)
  cells.skip(reading, column)
  reading.source:warn({ column = column }, "left out, because " .. why)
end

local KEEP = giveaways.KEEP
local BY_NAME = "its name is that of an identifier" .. KEEP
local BY_VALUES = "no two rows have the same text, as with an identifier" .. KEEP

local function use_as_text(reading, column)
  column.kind = cells.free_text
  cells.capture(reading, column)
end

local function use_as_list(reading, column)
  column.is_list, column.tags = true, {}
  cells.assign(reading, column, cells.tags)
end

local function is_prose(reading, column)
  local sample = reading.header.sample
  return (column.type or "string") == "string" and not core.read.number(sample(column, 1)[1] or "", ".")
    and free_text.may_suit(sample(column, FIRST_LOOK)) and free_text.suits(sample(column))
end

---Whether its name is that of an entity, which matters only while groups are looked for.
local function is_entity(reading, column)
  local settings, entity, may_be_text = reading.settings, identifiers.entity_in(column.name)
  return entity and settings.groups == nil and not settings.time
    and not (may_be_text and is_prose(reading, column)) and identifiers.may_name(reading.header.sample(column))
end

local function prepare_undeclared(reading, column, has_others)
  local by_name = reading.header.named and not column.kept
  local is_measured = not (reading.settings.date_format or identifiers.may_name(reading.header.sample(column, 1)))
  if by_name and identifiers.names_rows(column)
    and (column.type == "numeric" or numbers.any(reading.header.sample(column, FIRST_LOOK))) then
    leave_out(reading, column, BY_NAME)
  elseif by_name
    and (identifiers.names_key(column.name) or has_others and not is_measured and is_entity(reading, column)) then
    column.kind = cells.identifier
    cells.capture(reading, column)
  elseif not (column.categorical or is_measured) and date_columns.detect(reading, column) then
    date_columns.use(reading, column)
  elseif not column.kept
    and (not is_measured and is_prose(reading, column) or given.is_idle_mixture(reading, column)) then
    use_as_text(reading, column)
  elseif column.categorical or column.type == "string" then
    cells.assign(reading, column, cells.category)
  else
    cells.assign(reading, column, column.type and cells.number or cells.undecided)
  end
end

---@param listed table<string, table<pacile.Column, boolean>> the columns that each option lists
local function prepare_own(reading, column, listed, has_others)
  column.kept = listed.keep[column] or column.categorical or column.role ~= nil
  if listed.text[column] or column.type == "text" then
    use_as_text(reading, column)
  elseif column.is_list then
    use_as_list(reading, column)
  elseif listed.dates[column] or column == reading.unit.time and date_columns.detect(reading, column) then
    date_columns.detect(reading, column)
    date_columns.use(reading, column)
  elseif column == reading.unit.time and not column.kept then
    return
  elseif not column.declared then
    prepare_undeclared(reading, column, has_others)
  elseif column.categorical
    or not (is_truth_pair(column.declared) and cells.assign_declared_numbers(reading, column)) then
    cells.assign(reading, column, cells.declared)
  end
end

---@param source pacile.UsedColumn
local function prepare_like(reading, column, source)
  if source.text then
    use_as_text(reading, column)
  elseif source.date then
    date_columns.assign(reading, column, source.date.pattern)
  elseif source.categories and source.categories.list then
    use_as_list(reading, column)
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
    if not (expected[column.name] or column.captured or column == reading.unit.time) then
      leave_out(reading, column, "it is not among the expected features")
    end
  end
  return matched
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
      prepare_own(reading, column, listed, #candidates > 1 or reading.settings.row_loss ~= nil)
    end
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

---Whether rows yet to come could change the columns of x.
---@param reading pacile.Reading
---@return boolean
function features.are_open(reading)
  for _, column in ipairs(reading.like and {} or reading.features) do
    if column.kind.coded or column.kind == cells.undecided then
      return true
    end
  end
  return false
end

local TRAILING_LINES = 3
local TOTALS = layout.positions { "total", "totals", "grand total", "sum" }

---A spreadsheet's last line may sum those above it.
local function refuse_total(reading, column)
  local last, line = column.entries[#column.entries], column.lines[#column.entries]
  if last and TOTALS[spelling.lower(last):gsub(":$", "")] and not column.kept
    and line > reading.last_line - TRAILING_LINES and line ~= reading.last_unanswered then
    reading.source:refuse({ column = column, line = line }, "%s looks like a sum of the rows above; remove the line, "
      .. "or list the column in keep if it is a row", check.show(last))
  end
end

---Leaves out a column that the rows have shown to be an identifier or empty.
local function judge(reading, column)
  if column.is_unique then
    return leave_out(reading, column, BY_VALUES)
  elseif not column.kind.coded or column.kind == cells.tags then
    local is_empty = column.kind == cells.tags and not next(column.tags)
      or column.kind == cells.undecided and not column.kept
    return is_empty and leave_out(reading, column, "it is empty")
  elseif column.index == 1 and reading.header.dialect == "csv" then
    refuse_total(reading, column)
  end
  local name = reading.header.named and not column.kept and spelling.lower(column.name)
  local is_named = column.kind == cells.identifier or name and (name == "name" or identifiers.names_rows(column))
  if column.kind == cells.identifier and not column.repeats and (numbers.any { column.entries[2] }
    or identifiers.names_key(column.name)) then
    leave_out(reading, column, BY_NAME)
  elseif not (column.repeats or column.kept) and #column.entries > (is_named and 2 or FEWEST_IDENTIFIERS) then
    leave_out(reading, column, BY_VALUES)
  elseif not (column.entries[1] or column.entries[2]) then
    leave_out(reading, column, "it is empty")
  end
end

---An identifier that repeats but names no groups is a category, unless it is a mass of numbers.
---@return boolean? has_few
local function settle_identifier(reading, column)
  local values = #column.entries - 1
  local has_few = values < shared_answers.FEWEST_SETS and 2 * values <= reading.rows
  if not has_few and (column.has_more or numbers.any { column.entries[2] }) then
    return leave_out(reading, column, BY_NAME)
  end
  reading.captured[column], column.captured = nil, nil
  cells.assign(reading, column, cells.category)
  return has_few and values > 1 and not (values == 2 and is_truth_pair { column.entries[2], column.entries[3] })
end

local function in_use(columns)
  local used = {}
  for _, column in ipairs(columns) do
    used[#used + 1] = column.kind ~= cells.skipped and not column.unused and column or nil
  end
  return used
end

---Settles, from what the rows have shown, which columns are features and which gives the unit.
---@param reading pacile.Reading
---@return pacile.Column[] features
---@return { name: string, reason: string }[] left_out
---@return string[] few_groups
local function judge_all(reading)
  local left_out, few_groups, sample = {}, {}, reading.sample
  for _, column in ipairs(reading.features) do
    judge(reading, column)
  end
  local are_quantities = reading.answers ~= nil and reading.answers.form == "quantity"
  -- Before the counters are left out, as evenly spaced times look like one.
  units.find_time(reading, in_use(reading.features))
  local reasons = sample and giveaways.find(in_use(reading.features), sample, are_quantities) or {}
  for _, column in ipairs(reading.features) do
    reasons[column] = reasons[column] or reading.features[2] and column.kind == cells.number and not column.kept
      and reading.giveaways[column.index]
    if reasons[column] and column ~= reading.unit.time then
      left_out[#left_out + 1] = { name = column.name, reason = reasons[column] }
      leave_out(reading, column, reasons[column] .. KEEP)
    end
  end
  units.find(reading, in_use(reading.features))
  for _, column in ipairs(in_use(reading.features)) do
    if column.kind == cells.identifier and settle_identifier(reading, column) and reading.settings.groups ~= false then
      few_groups[#few_groups + 1] = column.name
    end
  end
  return in_use(reading.features), left_out, few_groups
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
  if column.kind == cells.tags then
    return { column = place, values = check.sorted_keys(column.tags), inferred = true, list = true }
  elseif not cells.entries(column) or column.values or column.kind == cells.binary then
    return nil
  end
  local values = coded_columns.distinct(coded_columns.names(reading, column))
  if not column.declared then
    table.sort(values, core.precedes)
    coded_columns.warn_of_lookalikes(reading, column, values)
  end
  if column.kind == cells.text then
    warn_of_measures(reading, column, values)
  end
  return { column = place, values = values, inferred = not column.declared or nil }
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
  table.insert(schema.dates, { name = column.name, column = #schema.names + 1, pattern = column.pattern,
    parts = column.last_part - column.first_part + 1, skip = column.first_part > 1 and column.first_part - 1 or nil })
  for part = column.first_part, column.last_part do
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
      base = like.base, dates = like.dates, texts = like.texts, text_places = like.text_places,
      left_out = like.left_out, few_groups = like.few_groups }
  end
  local used, left_out, few_groups = judge_all(reading)
  local schema = { names = {}, categories = {}, ignored = {}, left_out = left_out[1] and left_out,
    few_groups = few_groups[1] and few_groups }
  for place, column in ipairs(used) do
    if column.kind == cells.free_text then
      schema.texts, schema.text_places = schema.texts or {}, schema.text_places or {}
      table.insert(schema.texts, column.name)
      table.insert(schema.text_places, place)
    elseif column.first_part then
      add_dates(reading, schema, column)
    else
      table.insert(schema.names, column.name)
      schema.categories[#schema.categories + 1] = categories_of(reading, column, #schema.names)
    end
  end
  for _, column in ipairs(reading.header.columns) do
    local is_ignored = column.kind == cells.skipped and not column.is_answer or column.unused
    schema.ignored[#schema.ignored + 1] = is_ignored and column.name or nil
  end
  if #used == 0 and not reading.settings.row_loss then
    reading.source:refuse(nil, "no column is left as a feature; keep brings back those that look like identifiers, "
      .. "and text those of words")
  end
  warn_of_void_row(reading, used)
  reading.features, schema.width, schema.names = used, #schema.names, reading.header.named and schema.names or nil
  return schema
end

local function indicator_move(reading, column, categories, first)
  column.find_category = column.find_category or spelling.category_finder(categories.values)
  local function column_of(entry, code)
    local place = entry and column.find_category(entry)
    if entry and not place then
      reading.source:warn_about("columns", { column = column, line = column.lines and column.lines[code] },
        "%s is a new category; new categories are 0 in every indicator column", check.show(entry))
    end
    return place and first + place - 1 or 0
  end
  local codes = {}
  for code, entry in ipairs(coded_columns.names(reading, column, categories.values)) do
    local places, seen = {}, { [0] = true }
    for _, item in ipairs(type(entry) == "table" and entry or {}) do
      local place = column_of(item, code)
      places[#places + 1], seen[place] = not seen[place] and place or nil, true
    end
    codes[code] = categories.list and places or column_of(entry, code)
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
function features.moves(reading, schema)
  local list, coded = {}, {}
  reading.sources = reading.sources or layout.sources(schema)
  for index, source in ipairs(reading.sources) do
    local column = reading.features[index]
    if source.categories then
      coded[#coded + 1] = indicator_move(reading, column, source.categories, source.first)
    elseif source.date then
      coded[#coded + 1] = { from = column.index, to = source.first, count = source.date.parts,
        dates = (source.date.skip or 0) + 1 }
    elseif not source.text then
      coded_columns.add_numbers(list, reading, column, source.first)
    end
  end
  return column_moves.sorted(table.move(coded, 1, #coded, #list + 1, list))
end

return features
