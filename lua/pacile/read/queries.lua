-- Joins the records of any format into rows of items, by a column, LIBSVM's qid or LightGBM's file of sizes.
local align = require "pacile.data.align"
local batch = require "pacile.math.batch"
local cells = require "pacile.read.cells"
local check = require "pacile.support.check"
local coded_columns = require "pacile.read.coded_columns"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local files = require "pacile.support.files"
local grid = require "pacile.runtime.items.grid"
local items = require "pacile.data.inputs.items"
local layout = require "pacile.data.layout"
local roles = require "pacile.read.roles"
local subgroups = require "pacile.data.subgroups"

local queries = {}

---@class pacile.Queries
---@field column? pacile.Column
---@field sizes? integer[] in place of a column
---@field pair? pacile.Column[]

---@class pacile.Reading
---@field queries? pacile.Queries

-- With one of these, a file's own queries are only the groups of its records.
local OF_RECORDS = { "target", "quantity", "tags", "labels", "groups", "time", "like" }
-- What a schema says of rows of items as it does of their records.
local OF_BOTH = { "cell_options", "left_out", "few_groups", "by", "given" }
local UNSUITED = { "sequence", "predicted", "row_loss" }

---@param source pacile.Source
---@return integer[]?
local function sizes_beside(source)
  local path = source.path and source.path .. ".query"
  if not (path and files.status(path)) then
    return nil
  end
  local text, problem = files.read(path)
  local sizes = {}
  for word in (text or source:refuse(nil, "%s", problem)):gmatch("[^ \t\r\n]+") do
    sizes[#sizes + 1] = word:find("^[1-9][0-9]*$") and math.tointeger(tonumber(word))
      or source:refuse(nil, "%s has %s, where a query's number of items must be", path, check.show(word))
  end
  return sizes
end

---@param reading pacile.Reading
---@param query string|integer|true|nil
---@return pacile.Queries?
local function find(reading, query)
  local settings, own = reading.settings, reading.header.group_column
  own = own and own.noun == "query" and own or nil
  if query and query ~= true and not (own and (query == own.name or not settings.query)) then
    return { column = roles.column(reading, "query", query) }
  end
  for _, option in ipairs(query and {} or OF_RECORDS) do
    if settings[option] then
      return nil
    end
  end
  local sizes = not own and not reading.header.marks and sizes_beside(reading.source) or nil
  if query and not (own or sizes) then
    reading.source:refuse(nil, "there is no qid and no .query file; name the column that joins its records with query")
  end
  return (own or sizes) and { column = own, sizes = sizes }
end

---Settles what joins the records, if anything does. From then on the reading's settings are about its records.
---@param reading pacile.Reading
function queries.prepare(reading)
  local settings, like = reading.settings, reading.like and reading.like.items and reading.like
  local query, pair = settings.query, settings.pair or like and like.pair
  local found = query ~= false and find(reading, query or like and (like.query or true)) or nil
  if pair == true or pair and not found then
    reading.source:refuse(nil, "a matching needs query, and pair for the two columns that name each pair's members")
  end
  if not found then
    return
  end
  for _, option in ipairs(UNSUITED) do
    if settings[option] or option == "sequence" and reading.header.marks then
      reading.source:refuse(nil, "rows of items do not go with %s; set query to false for the records alone", option)
    end
  end
  local ignored = check.merge(settings.ignore or {})
  found.pair = pair and { roles.column(reading, "pair", pair[1]), roles.column(reading, "pair", pair[2]) }
  for _, column in ipairs { found.column or false, table.unpack(found.pair or {}) } do
    if column and column.noun then
      reading.captured[column] = true
    elseif column then
      cells.capture(reading, column)
      ignored[#ignored + 1] = reading.header.is_unordered and column.name or column.index
    end
  end
  reading.like, reading.queries = like and like.items or reading.like, found
  reading.settings = check.merge(settings, { like = reading.like, ignore = ignored[1] and ignored, pair = pair,
    query = found.column and found.column.name or true })
end

---@param reading pacile.Reading
---@param data pacile.Data
---@return number[]?
local function grades_of(reading, data)
  local columns = dataset.schema(data)
  if data.y == nil then
    return nil
  elseif columns.outputs ~= 1 then
    reading.source:refuse(nil, "an item's answer is one grade, not %d columns; name its column with target",
      columns.outputs)
  end
  local grades = data.y:column(1)
  local by_class = columns.classes and (items.grades_of(columns)
    or reading.source:refuse(nil, "the grades are not numbers, yes or no; list them in order, lowest first"))
  for place, class in ipairs(by_class and grades or {}) do
    grades[place] = by_class[class]
  end
  return grades
end

---The records of one row.
---@class pacile.QueryRecords
---@field [integer] integer
---@field name string|integer

---Numbers the members of both lists as they first come, and gives each of the first its partner.
---@param source pacile.Source
---@param records pacile.QueryRecords
---@param names string[][] of each record's two members
---@param grades? number[]
---@return { left: integer[], right: integer[] }
---@return integer[]? partners
local function pairs_of(source, records, names, grades)
  local sides, numbers, counts, seen, partners, taken = { {}, {} }, { {}, {} }, { 0, 0 }, {}, {}, {}
  for place, record in ipairs(records) do
    for side = 1, 2 do
      local name = names[side][record]
      counts[side] = counts[side] + (numbers[side][name] and 0 or 1)
      numbers[side][name] = numbers[side][name] or counts[side]
      sides[side][place] = numbers[side][name]
    end
    local left, right, is_true = sides[1][place], sides[2][place], grades and grades[record] > 0
    local fault = seen[left .. " " .. right] and "comes twice" or math.max(left, right) > grid.LONGEST_LIST
      and ("makes a list longer than %d"):format(grid.LONGEST_LIST)
      or is_true and ((partners[left] or 0) > 0 or taken[right]) and "is true, but one of them has a partner"
    if fault then
      source:refuse(nil, "in the query %s, the pair of %s and %s %s", check.show(records.name),
        check.show(names[1][record]), check.show(names[2][record]), fault)
    end
    seen[left .. " " .. right], taken[right] = true, taken[right] or is_true
    partners[left] = is_true and right or partners[left] or 0
  end
  return { left = sides[1], right = sides[2] }, grades and partners
end

---Each row's value, if all its records agree on it. Otherwise nil, and a row where they do not.
---@param values any[]
---@param rows pacile.QueryRecords[]
---@param are_names? boolean a record that has none has a number of its own
---@return any[]?
---@return pacile.QueryRecords?
local function shared_by(values, rows, are_names)
  local shared = {}
  for row, records in ipairs(rows) do
    shared[row] = values[records[1]]
    for _, record in ipairs(records) do
      if values[record] ~= shared[row] and not (are_names and math.type(values[record]) and math.type(shared[row])) then
        return nil, records
      end
    end
  end
  return shared
end

---@param reading pacile.Reading
---@param data pacile.Data
---@param rows pacile.QueryRecords[]
---@param joined pacile.DataParts it is changed
local function add_unit(reading, data, rows, joined)
  local columns, unit = dataset.schema(data), reading.unit.groups
  if data.time then
    joined.time = {}
    for row, records in ipairs(rows) do
      joined.time[row] = data.time[records[1]]
    end
  elseif data.groups and unit ~= reading.queries.column then
    local shared, mixed = shared_by(data.groups, rows, true)
    if mixed and reading.settings.groups then
      reading.source:refuse({ column = unit }, "the query %s has records of several groups", check.show(mixed.name))
    end
    joined.groups = shared
  end
  for _, field in ipairs((joined.time or joined.groups) and layout.unit_fields or {}) do
    joined.schema[field] = columns[field]
  end
end

---A row is in one subgroup, and each item has one given score.
---@param reading pacile.Reading
---@param data pacile.Data
---@param rows pacile.QueryRecords[]
local function check_given(reading, data, rows)
  local columns, source = dataset.schema(data), reading.source
  local scores = columns.given and columns.given.score
  local _, mixed = shared_by(columns.by and not subgroups.are_classes(columns)
    and subgroups.in_features(columns, dataset.raw(data)):column(1) or {}, rows)
  if mixed or subgroups.are_classes(columns) then
    source:refuse(nil, "by must be the same for all of a query's records, and is not in %s",
      check.show((mixed or rows[1]).name))
  elseif scores and scores[2] then
    source:refuse(nil, "an item has one score, not %d", #scores)
  elseif scores and core.matrix.check_cells(data.x:select_columns { items.score_column(columns) }, "x", true) > 0 then
    source:refuse(nil, "an item has no score; fill it in, as leaving such items out would flatter the model")
  end
end

---@param reading pacile.Reading
---@param data pacile.Data of records
---@param rows pacile.QueryRecords[]
---@param names string[][] for a matching
---@return pacile.Data
local function join(reading, data, rows, names)
  local found, columns = reading.queries --[[@as pacile.Queries]], dataset.schema(data)
  local grades = grades_of(reading, data)
  local order, counts, others, y = {}, {}, {}, {}
  for row, records in ipairs(rows) do
    table.move(records, 1, #records, #order + 1, order)
    counts[row], others[row], y[row] = #records, {}, batch.select(grades, records)
    if found.pair then
      others[row], y[row] = pairs_of(reading.source, records, names, grades)
    end
    others[row].query = records.name
  end
  local joined = {
    x = core.matrix.zeros(#rows, 0),
    y = grades and y,
    inputs = { items = { items.split(dataset.raw(data:select(order)), counts, others, columns) } },
    schema = { width = 0, categories = {}, outputs = math.min(columns.outputs, 1), items = columns,
      query = reading.settings.query, pair = found.pair and { found.pair[1].name, found.pair[2].name } },
    warnings = reading.source.warnings,
    topics = reading.source.topics,
  }
  for _, field in ipairs(OF_BOTH) do
    joined.schema[field] = columns[field]
  end
  add_unit(reading, data, rows, joined)
  check_given(reading, data, rows)
  return dataset.wrap(joined)
end

---A function that names the query of each record in turn, and one to call after the last.
---@param reading pacile.Reading
---@return fun(text?: string): string|integer
---@return fun()
local function namer(reading)
  local sizes, source, query, left = reading.queries.sizes, reading.source, 0, 0
  local function misfit()
    source:refuse(nil, "the sizes in %s.query do not add up to the number of records with an answer", source.path)
  end
  return function(text)
    if not sizes then
      return text ~= "" and coded_columns.name(text) or source:refuse(nil, "a record has no query; give it one, or "
        .. "set query to false for the records alone")
    elseif left == 0 then
      query, left = query + 1, sizes[query + 1] or misfit()
    end
    left = left - 1
    return query
  end, function()
    if sizes and (left > 0 or query < #sizes or reading.unanswered > 0) then
      misfit()
    end
  end
end

---@param reading pacile.Reading
---@param names (string|integer)[] of each record's query
---@param done? table<string|integer, true> the queries of earlier batches. If it is given, records must be in runs
---@return pacile.QueryRecords[]
local function rows_of(reading, names, done)
  local rows, by_name = {}, {}
  for record, name in ipairs(names) do
    if done and (done[name] or by_name[name] and by_name[name] ~= rows[#rows]) then
      reading.source:refuse(nil, "the query %s comes again after others; in batches, its records must be together",
        check.show(name))
    elseif not by_name[name] then
      by_name[name] = { name = name }
      rows[#rows + 1] = by_name[name]
    elseif #by_name[name] == grid.MOST_ITEMS then
      reading.source:refuse(nil, "the query %s has more than %d items", check.show(name), grid.MOST_ITEMS)
    end
    table.insert(by_name[name], record)
  end
  return rows
end

---Batches of rows from batches of records. The last query of a batch waits for the next, which may have more of it.
---@param reading pacile.Reading
---@param next_records fun(): pacile.Data?, table<pacile.Column, string[]>? and their captured texts
---@param is_whole boolean there is one batch
---@return fun(): pacile.Data?
function queries.batches(reading, next_records, is_whole)
  local found, name_of, finish = reading.queries --[[@as pacile.Queries]], namer(reading)
  local waiting ---@type pacile.Data?
  local done = not is_whole and {} or nil
  local names, lefts, rights, copied, copied_names = {}, {}, {}, {}, nil

  local function take()
    local data, texts = next_records()
    if not (data and texts) then
      return true
    end
    local own_copies = rawget(data, "copied") or {}
    for record = 1, data:size() do
      local last = #names + 1
      names[last] = name_of(found.column and texts[found.column][record])
      lefts[last] = found.pair and texts[found.pair[1]][record]
      rights[last] = found.pair and texts[found.pair[2]][record]
      copied[last] = own_copies[record]
    end
    copied_names, waiting = rawget(data, "copied_names"), waiting and align.concat { waiting, data } or data
    return is_whole
  end

  return function()
    local rows, has_ended = {}, false
    while not (has_ended or rows[2]) do
      has_ended = take()
      rows = rows_of(reading, names, done)
    end
    local rest = has_ended and {} or table.remove(rows)
    if has_ended then
      finish()
    end
    if not waiting then
      return nil
    end
    local joined = join(reading, waiting, rows, { lefts, rights })
    for _, records in ipairs(done and rows or {}) do
      done[records.name] = true
    end
    if copied_names then
      rawset(joined, "copied", table.move(copied, 1, #names - #rest, 1, {}))
      rawset(joined, "copied_names", copied_names)
    end
    rest.name = nil
    waiting, names, copied = rest[1] and waiting:select(rest), batch.select(names, rest), batch.select(copied, rest)
    lefts, rights = batch.select(lefts, rest), batch.select(rights, rest)
    return joined
  end
end

return queries
