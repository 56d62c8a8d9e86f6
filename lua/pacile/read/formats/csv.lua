-- CSV and TSV: finds the separator, passes over titles, and names the columns.
local cells = require "pacile.read.cells"
local check = require "pacile.support.check"
local core = require "pacile.core"
local csv_header = require "pacile.read.formats.csv_header"
local markers = require "pacile.read.markers"
local numbers = require "pacile.read.numbers"
local spelling = require "pacile.data.spelling"
local tabular = require "pacile.read.formats.tabular"

local csv = {}

-- In order of preference: where a comma does as well as another mark, it is a decimal comma.
local SEPARATORS = { "\t", ";", "|", "," }
local SAMPLE_RECORDS, SAMPLE_BYTES = 40, 1 << 16

---@param separator string
---@param quote? boolean
---@return pacile.Syntax
local function syntax_of(separator, quote)
  local format = quote == false and "unquoted" or "csv"
  return { separator = separator, format = format, stray_quotes = quote == nil and separator == "\t" }
end

local function sample(source, separator, quote)
  return tabular.records(source, syntax_of(separator, quote), SAMPLE_RECORDS)
end

---Widens the window until it holds several lines, however long they are.
local function load_sample(source, settings)
  while not settings.every_line and (source:peek_line(0) or ""):find("^[ \t]*\n") do
    source:next_line()
  end
  local offset = 0
  for count = 1, SAMPLE_RECORDS do
    local line = (count <= 3 or offset < SAMPLE_BYTES) and source:glimpse_line(offset)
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
local function merit(records)
  local count, agreeing = usual_count(records)
  return agreeing > 0 and agreeing + (records[1].count == count and 0.5 or 0) or 0
end

---Whether the first record lacks just one cell of all the others.
local function has_short_first(records)
  local count, agreeing = usual_count(records)
  return agreeing > 0 and agreeing == #records - 1 and records[1].count == count - 1
end

---R starts each row with its name, and gives that column no cell in the header. A title or a decimal comma can
---look the same, so the names must differ, and be quoted, count from 1, or be words beside a header's.
local function has_row_names(source, settings, syntax, records)
  if settings.header == false or not has_short_first(records) or records[1].comment then
    return false
  end
  local rows, seen, quoted, counting, words, ends_filled = {}, {}, true, #records > 2, true, false
  for place, record in ipairs(records) do
    rows[place] = tabular.texts(source, syntax, record)
    local name = table.remove(rows[place], place > 1 and 1 or #rows[place] + 1)
    if name and (seen[name] or name == "") then
      return false
    elseif name then
      seen[name], ends_filled = true, ends_filled or rows[place][#rows[place]] ~= ""
      counting, words = counting and name == tostring(place - 1), words and not numbers.is_number(name)
    end
    quoted = quoted and source:text():find('^"', record.first) ~= nil
  end
  if not ends_filled or csv_header.names_numbers(rows[2], rows[3] or {})
    or csv_header.has_expected_name(settings, rows[2]) then
    return false
  end
  local is_header = csv_header.has_expected_name(settings, rows[1])
    or #rows[1] > 1 and csv_header.names_numbers(rows[1], rows[2])
  return quoted and (is_header or #rows[1] > 1 or counting) or #rows[1] > 1 and counting
    or is_header and words and #rows > 2
end

---Spaces are common in text, so they separate only if every line agrees, as far as commas leave the quotes sound.
local function is_spaced(source, settings)
  local records, lines = sample(source, " ", settings.quote), #sample(source, ",", settings.quote)
  local is_lone_row = #records == 1 and source.live and settings.like and settings.like.width > 1
  lines = lines > 1 and lines or #records
  return (lines > 1 or is_lone_row) and merit(records) > lines
    and (not settings.text or source:text():find('"', source.position, true))
    or has_row_names(source, settings, syntax_of(" ", settings.quote), records)
end

local function find_separator(source, preferred, settings)
  local best, best_merit = preferred, 0
  for _, separator in ipairs(SEPARATORS) do
    local own = source:text():find(separator, source.position, true)
      and merit(sample(source, separator, settings.quote)) or 0
    if own > best_merit then
      best, best_merit = separator, own
    end
  end
  return best_merit == 0 and preferred == "," and is_spaced(source, settings) and " " or best
end

---Excel writes the separator in a line of its own.
local function declared_separator(source)
  local separator = (source:peek_line(0) or ""):match('^"?[Ss][Ee][Pp]=([\t,;|:])"?[\t,;| ]*\n')
  if separator then
    source:next_line()
  end
  return separator
end

---The place of the first record after titles, notes and comments, which fill few of the cells that rows do.
local function first_of_table(source, syntax, records, only_comments)
  local count, fullest, place = usual_count(records), 0, 1
  for _, record in ipairs(records) do
    fullest = record.count == count and math.max(fullest, record.filled) or fullest
  end
  local function is_title(record)
    local sparse = not only_comments and record.filled < fullest and record.filled <= math.max(2, fullest // 2)
    return (record.comment and record.count ~= count)
      or (sparse and not (record.count == count and numbers.is_number(tabular.texts(source, syntax, record)[1])))
  end
  while records[place + 1] and is_title(records[place]) do
    place = place + 1
  end
  -- A header may leave cells empty. It is then the last of these records, and numbers follow it.
  local last = records[place - 1]
  if last and last.count == count and (last.filled > 1 or count == 2)
    and numbers.any(tabular.texts(source, syntax, records[place])) then
    return place - 1
  end
  return place
end

---@param title? pacile.Record the last record before this one
local function has_header(source, settings, syntax, records, title)
  local first, second = records[1], records[2]
  local below = second and tabular.texts(source, syntax, second) or {}
  local header, warning = csv_header.judge(settings, tabular.texts(source, syntax, first), below, function()
    return second and tabular.rows(source, syntax, second.first) or {}
  end)
  local place = { line = source.line + core.read.count_lines(source:text():sub(source.position, first.first - 1)) }
  if header == nil then
    source:refuse(place, "this line may be a header or a row; set header to true or false")
  elseif not header and warning and title and title.filled > 1 and not title.comment and title.count ~= first.count then
    source:refuse(place, "this row has %d cells, but the line above it has %d; if that is a title, set skip",
      first.count, title.count)
  elseif warning then
    source:warn(place, warning)
  end
  return header == true, warning ~= nil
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
  if source:text():sub(source.position, record.first - 1):find('[^\n\t ,;|"]') then
    local first, title = source.line, spelling.clean(source:peek_line(0) or "")
    source:advance(record.first - source.position)
    source:warn({ line = first }, "%s is taken as a title, and the table starts in line %d; skip sets where it starts",
      check.show(title), source.line)
  else
    source:advance(record.first - source.position)
  end
end

---The syntax and the first records. A stream is waited for only while no row can be due an answer.
local function first_records(source, settings, format, declared)
  load_sample(source, settings)
  local separator = settings.separator or declared or settings.format == "tsv" and "\t"
    or find_separator(source, format == "tsv" and "\t" or ",", settings)
  local syntax, records = syntax_of(separator, settings.quote), sample(source, separator, settings.quote)
  local is_short = source.live and (#records == 0 or #records == 1
    and (settings.header or csv_header.has_expected_name(settings, tabular.texts(source, syntax, records[1]))))
  if is_short and source:more() then
    return first_records(source, settings, format, declared)
  elseif #records == 0 then
    source:refuse(nil, source:text():find('"', source.position, true)
      and "the quotes in the first row are wrong; if they are plain text, set quote to false" or "there are no rows")
  end
  return syntax, records
end

---Moves past the header. Returns its line, unless a row could well be the same.
local function pass_header(source, record, texts, is_unlike_rows)
  local line = source:text():sub(record.first, record.stop)
  source:advance(record.stop + 1 - source.position)
  for _, text in ipairs(core.read.count_lines(line) == 1 and texts or {}) do
    if is_unlike_rows or text ~= "" and not numbers.is_number(text) then
      return line
    end
  end
  return nil
end

---@param source pacile.Source
---@param settings table<string, any>
---@param format string
---@return pacile.Header
function csv.open(source, settings, format)
  local syntax, all = first_records(source, settings, format, declared_separator(source))
  local row_names = has_row_names(source, settings, syntax, all)
  local place = (settings.skip or row_names) and 1 or first_of_table(source, syntax, all, settings.header == false)
  local records = table.move(all, place, #all, 1, {})
  local texts = tabular.texts(source, syntax, records[1])
  local named, is_inferred = true, false
  if not row_names then
    named, is_inferred = has_header(source, settings, syntax, records, all[place - 1])
  end
  -- Without a header, what looks like an empty row or a title is due an answer too.
  if named or not settings.every_line then
    move_to(source, records[1])
  end
  local line = named and pass_header(source, records[1], texts, is_inferred) or nil
  if row_names then
    table.insert(texts, 1, "")
  elseif named then
    texts[1] = texts[1]:match("^# +(.+)$") or texts[1] -- as NumPy writes a header
  end
  local is_marker = markers.test(settings)
  return tabular.header(source, settings, {
    dialect = "csv",
    syntax = syntax,
    columns = new_columns(texts, named, records),
    named = named,
    line = line,
    is_missing = function(text, column)
      return column.kind ~= cells.tags and (text == "" or is_marker(text, column.is_answer))
    end,
  })
end

return csv
