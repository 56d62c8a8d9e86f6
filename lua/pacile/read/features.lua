-- How the columns of a table become x.
--
-- A certificate learns on some rows and is measured on the others, so no row may change another's features.
-- Hence categories are sorted and all get a column, and a mixture of numbers and text is refused, never guessed.
local cells = require "pacile.read.cells"
local check = require "pacile.support.check"
local coded_columns = require "pacile.read.coded_columns"
local column_moves = require "pacile.data.column_moves"
local core = require "pacile.core"
local layout = require "pacile.data.layout"
local roles = require "pacile.read.roles"
local spelling = require "pacile.data.spelling"

local features = {}

local IDENTIFIER_NAMES = layout.positions {
  "id", "index", "idx", "uuid", "guid", "row", "rowid", "row_number", "rownum", "rownames", "#", "no.", "unnamed: 0",
}

-- A few different words are more likely categories than names.
local FEWEST_IDENTIFIERS = 6
-- In a stream, this many texts without a repeat show an identifier; waiting longer would take memory without bound.
local ENOUGH_IDENTIFIERS = 10000

local function has_identifier_name(column)
  local lower = spelling.lower(column.name)
  return IDENTIFIER_NAMES[lower] or lower:find("[ _.-]id$") or column.name:find("[a-z]I[dD]$")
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

local function prepare_own(reading, column, categorical, kept)
  column.kept = kept or categorical
  local suspect = not column.kept and reading.header.named and has_identifier_name(column)
  if column.declared then
    if categorical or not (is_truth_pair(column.declared) and cells.assign_declared_numbers(reading, column)) then
      cells.assign(reading, column, cells.declared)
    end
  elseif categorical or column.type == "string" then
    cells.assign(reading, column, cells.category)
  elseif column.type == "date" then
    leave_out(reading, column, "it holds dates; list it in categorical to use them as categories")
  elseif column.type == "numeric" and suspect then
    leave_out(reading, column, BY_NAME)
  else
    cells.assign(reading, column, column.type and cells.number or suspect and cells.identifier or cells.undecided)
  end
end

local function prepare_like(reading, column, categories)
  if categories then
    cells.assign(reading, column, column.declared and cells.declared or cells.category)
  elseif not column.declared then
    cells.assign(reading, column, cells.number)
  elseif not cells.assign_declared_numbers(reading, column) then
    reading.source:refuse({ column = column }, "this feature must hold numbers, but it is declared as categories")
  end
end

local function matched_by_name(reading, candidates, like)
  local find, matched, used = roles.finder(candidates), {}, {}
  for index, name in ipairs(like.names) do
    local column = find(name)
    if not column or used[column] then
      reading.source:refuse(nil, "the feature %s is not there%s", check.show(name), roles.suggest(name, candidates))
    end
    ---@cast column pacile.Column
    matched[index], used[column] = column, true
  end
  local expected = layout.positions(like.ignored or {})
  for _, column in ipairs(roles.without(candidates, used)) do
    if not expected[column.name] then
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
  local like = reading.like
  if not like then
    local categorical, kept = roles.listed(reading, "categorical"), roles.listed(reading, "keep")
    for _, column in ipairs(candidates) do
      prepare_own(reading, column, categorical[column], kept[column])
    end
    return candidates
  elseif like.names and reading.header.named then
    candidates = matched_by_name(reading, candidates, like)
  elseif #candidates ~= like.width then
    reading.source:refuse(nil, "there are %d columns for %d features, and no names to match them by; "
      .. "say which are not features with labels, tags, target or ignore", #candidates, like.width)
  end
  for index, _, _, categories in layout.features(like) do
    prepare_like(reading, candidates[index], categories)
  end
  return candidates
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
    elseif column.kind.coded and is_unique(column, ENOUGH_IDENTIFIERS) then
      leave_out(reading, column, BY_VALUES)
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
  local named_like_one = reading.header.named and (has_identifier_name(column) or spelling.lower(column.name) == "name")
  if column.kind == cells.identifier and not column.repeats then
    leave_out(reading, column, BY_NAME)
  elseif column.kind == cells.identifier and column.first_number then
    cells.refuse_mixture(reading, column, column.first_number, { text = column.entries[2], line = column.lines[2] })
  elseif column.kind.coded and is_unique(column, named_like_one and 2 or FEWEST_IDENTIFIERS) then
    leave_out(reading, column, BY_VALUES)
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
  local entries = cells.entries(column)
  if not entries or column.values or column.kind == cells.binary then
    return nil
  end
  local values = coded_columns.distinct(entries)
  if not column.declared then
    table.sort(values, core.precedes)
    coded_columns.warn_of_lookalikes(reading, column, values)
  end
  if column.kind == cells.text then
    warn_of_measures(reading, column, values)
  end
  return { column = place, values = values, inferred = not column.declared or nil }
end

---The features' part of a schema, from `like` or from the rows so far.
---@param reading pacile.Reading
---@return table
function features.describe(reading)
  local like = reading.like
  if like then
    return { width = like.width, names = like.names, categories = like.categories, ignored = like.ignored,
      base = like.base }
  end
  local used, names, categories, ignored = {}, {}, {}, {}
  for _, column in ipairs(reading.features) do
    judge(reading, column)
    if column.kind ~= cells.skipped then
      used[#used + 1], names[#used + 1] = column, column.name
      categories[#categories + 1] = categories_of(reading, column, #used)
    end
  end
  for _, column in ipairs(reading.header.columns) do
    ignored[#ignored + 1] = (column.kind == cells.skipped or column == reading.group_column) and column.name or nil
  end
  if #used == 0 then
    reading.source:refuse(nil, "no column is left as a feature; keep brings back those that look like identifiers")
  end
  reading.features = used
  return { width = #used, names = reading.header.named and names or nil, categories = categories, ignored = ignored }
end

local function indicator_piece(reading, column, categories, first)
  column.find_category = column.find_category or spelling.finder(categories.values)
  local codes = {}
  for code, entry in ipairs(cells.entries(column) or {}) do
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
  for index, _, first, categories in layout.features(schema) do
    local column = reading.features[index]
    if categories then
      coded[#coded + 1] = indicator_piece(reading, column, categories, first)
    else
      coded_columns.add_numbers(list, reading, column, first)
    end
  end
  return column_moves.sorted(table.move(coded, 1, #coded, #list + 1, list))
end

return features
