-- CSV and TSV: finds the separator, passes over titles, and tells a header from a first row.
local cells = require "pacile.read.cells"
local check = require "pacile.support.check"
local core = require "pacile.core"
local layout = require "pacile.data.layout"
local markers = require "pacile.read.markers"
local numbers = require "pacile.read.numbers"
local spelling = require "pacile.data.spelling"
local tabular = require "pacile.read.formats.tabular"

local csv = {}

-- In order of preference: where a comma does as well as another mark, it is a decimal comma.
local SEPARATORS = { "\t", ";", "|", "," }
local SAMPLE_RECORDS, SAMPLE_BYTES = 40, 1 << 16

---@class pacile.Record
---@field first integer
---@field stop integer
---@field count integer
---@field filled integer
---@field comment boolean

---The first records that have any cell. Broken quotes end the list.
---@return pacile.Record[]
local function sample(source, separator)
  local records, position = {}, source.position
  while #records < SAMPLE_RECORDS do
    local split, stop, count, filled = core.read.record(source.text, position, separator, "csv", 0)
    if not split then
      break
    elseif filled > 0 then
      local comment = source.text:find("^#", position) ~= nil
      records[#records + 1] = { first = position, stop = stop, count = count, filled = filled, comment = comment }
    end
    position = stop + 1
  end
  return records
end

---Widens the window until it holds several lines, however long they are.
local function load_sample(source)
  while (source:peek_line(0) or ""):find("^[ \t]*\n") do
    source:next_line()
  end
  local offset = 0
  for count = 1, SAMPLE_RECORDS do
    local line = (count <= 3 or offset < SAMPLE_BYTES) and source:peek_line(offset)
    offset = offset + (line and #line or 0)
  end
end

---The most common number of cells above 1, and how many records have it.
local function usual_count(records)
  local tally, best = { 0 }, 1
  for _, record in ipairs(records) do
    local count = record.count
    tally[count] = count > 1 and (tally[count] or 0) + 1 or 0
    best = count > 1 and tally[count] >= tally[best] and count or best
  end
  return best, tally[best]
end

---How well a separator splits the sample. A header that it leaves whole counts against it.
local function merit(source, separator)
  local records = sample(source, separator)
  local count, agreeing = usual_count(records)
  return agreeing > 0 and agreeing + (records[1].count == count and 0.5 or 0) or 0
end

local function find_separator(source, preferred)
  local best, best_merit = preferred, 0
  for _, separator in ipairs(SEPARATORS) do
    local own = merit(source, separator)
    if own > best_merit then
      best, best_merit = separator, own
    end
  end
  -- Spaces are common in text, so they separate only if nothing else does and every line agrees.
  local lines = best_merit == 0 and preferred == "," and #sample(source, ",") or 0
  return lines > 1 and merit(source, " ") > lines and " " or best
end

---Excel writes the separator in a line of its own.
local function declared_separator(source)
  local separator = (source:peek_line(0) or ""):match('^"?[Ss][Ee][Pp]=([\t,;|:])"?[\t,;| ]*\n')
  if separator then
    source:next_line()
  end
  return separator
end

local function texts_of(source, separator, record)
  tabular.check_width(source, record.count)
  local texts = core.read.record(source.text, record.first, separator, "csv", record.count) or {}
  for index, text in ipairs(texts) do
    texts[index] = spelling.clean(text)
  end
  return texts
end

---The place of the first record after titles, notes and comments, which fill few of the cells that rows do.
local function first_of_table(source, separator, records, only_comments)
  local count, fullest, place = usual_count(records), 0, 1
  for _, record in ipairs(records) do
    fullest = record.count == count and math.max(fullest, record.filled) or fullest
  end
  local function is_title(record)
    local sparse = not only_comments and record.filled < fullest and record.filled <= math.max(2, fullest // 2)
    return (record.comment and record.count ~= count)
      or (sparse and not (record.count == count and numbers.is_number(texts_of(source, separator, record)[1])))
  end
  while records[place + 1] and is_title(records[place]) do
    place = place + 1
  end
  -- A header may leave cells empty. It is then the last of these records, and numbers follow it.
  local last = records[place - 1]
  if last and last.count == count and (last.filled > 1 or count == 2)
    and numbers.any(texts_of(source, separator, records[place])) then
    return place - 1
  end
  return place
end

local function counts_up(texts)
  for index = 2, #texts do
    if texts[index] ~= tostring(index - 1) and texts[index] ~= tostring(index - 2) then
      return false
    end
  end
  return #texts > 3 and texts[2] ~= texts[3]
end

---Whether the first record names the columns: true, false, or nil when it could be either.
local function names_columns(texts, below, is_marker)
  local numeric, name_above_number, row_like, seen = false, false, false, {}
  for index, text in ipairs(texts) do
    if numbers.is_number(text) then
      numeric, row_like, seen[text] = true, row_like or seen[text] or text:find("[^0-9]") ~= nil, true
    elseif text ~= "" and not is_marker(text) and numbers.is_number(below[index] or "") then
      name_above_number = true
    end
  end
  if not numeric or (name_above_number and not row_like) then
    return true
  elseif name_above_number or (not row_like and (counts_up(texts) or not numbers.is_number(texts[1]))) then
    return nil
  end
  return false
end

---Whether a record has a name that the options expect in the header.
local function has_expected_name(settings, texts)
  local present, like = layout.positions(texts), settings.like or {}
  local labels = type(settings.labels) == "table" and settings.labels or { settings.tags or settings.target }
  for _, names in ipairs { labels, like.names or {} } do
    for _, name in ipairs(names) do
      if present[name] and not numbers.is_number(name) then
        return true
      end
    end
  end
  return false
end

---@param title? pacile.Record the last record before this one
local function has_header(source, settings, texts, below, title)
  if settings.header ~= nil or has_expected_name(settings, texts) then
    return settings.header ~= false
  end
  local header, place = names_columns(texts, below, markers.test(settings)), { line = source.line }
  if header == nil then
    source:refuse(place, "this line may be a header or a row; set header to true or false")
  elseif not header and title and title.filled > 1 and not title.comment then
    source:refuse(place, "this row has %d cells, but the line above it has %d; if that is a title, set skip",
      #texts, title.count)
  elseif not header then
    source:warn(place, "this line holds numbers, so it is read as a row; if it names the columns, set header to true")
  end
  return header
end

local function new_columns(texts, named, records)
  local width, filled = #texts, 0
  for _, record in ipairs(records) do
    filled = math.max(filled, record.filled)
  end
  -- Separators at the end of every line make no columns.
  while width > math.max(filled, 1) and texts[width] == "" do
    width = width - 1
  end
  local columns = {}
  for index = 1, width do
    local unnamed = named and texts[index] == ""
    local name = unnamed and "column " .. index or named and texts[index] or tostring(index)
    columns[index] = { index = index, name = name, unnamed = unnamed }
  end
  return columns
end

local function move_to(source, record)
  if source.text:sub(source.position, record.first - 1):find('[^\n\t ,;|"]') then
    local first, title = source.line, spelling.clean(source:peek_line(0) or "")
    source:advance(record.first - source.position)
    source:warn({ line = first }, "%s is taken as a title, and the table starts in line %d; skip sets where it starts",
      check.show(title), source.line)
  else
    source:advance(record.first - source.position)
  end
end

---@param source pacile.Source
---@param settings table<string, any>
---@param format string
---@return pacile.Header
function csv.open(source, settings, format)
  local declared = declared_separator(source)
  load_sample(source)
  local separator = settings.separator or declared or settings.format == "tsv" and "\t"
    or find_separator(source, format == "tsv" and "\t" or ",")
  local records = sample(source, separator)
  if #records == 0 then
    source:refuse(nil, source.text:find('"', source.position, true) and "the quotes in the first row are wrong"
      or "there are no rows")
  end
  local place = settings.skip and 1 or first_of_table(source, separator, records, settings.header == false)
  local first, second = records[place], records[place + 1]
  local texts = texts_of(source, separator, first)
  move_to(source, first)
  local below = second and texts_of(source, separator, second) or {}
  local named = has_header(source, settings, texts, below, records[place - 1])
  if named then
    texts[1] = texts[1]:match("^# +(.+)$") or texts[1] -- as NumPy writes a header
    source:advance(first.stop + 1 - source.position)
  end
  local is_marker = markers.test(settings)
  return tabular.header(source, settings, {
    dialect = "csv",
    separator = separator,
    columns = new_columns(texts, named, table.move(records, place, #records, 1, {})),
    named = named,
    is_missing = function(text, column)
      return column.kind ~= cells.tags and (text == "" or is_marker(text, column.is_answer))
    end,
  })
end

return csv
