-- Weka's ARFF, with the labels named by Mulan's XML or counted by MEKA's -C.
local cells = require "pacile.read.cells"
local check = require "pacile.support.check"
local core = require "pacile.core"
local limits = require "pacile.read.limits"
local markers = require "pacile.read.markers"
local mulan = require "pacile.read.formats.mulan"
local roles = require "pacile.read.roles"
local spelling = require "pacile.data.spelling"
local tabular = require "pacile.read.formats.tabular"

local arff = {}

local TYPES = { numeric = "numeric", real = "numeric", integer = "numeric", string = "string", date = "date" }
local BINARY = { "0", "1" }
local SAMPLE_BYTES, SAMPLE_VALUES, MOST_LOOKS = 1 << 16, 20, 200

local function keyword_of(line)
  local keyword, after = line:match("^[ \t]*@([A-Za-z]+)[ \t]*()")
  return keyword == "attribute" and keyword or keyword and spelling.lower(keyword), after
end

---@param lines string[] the first that are neither blank nor comments
---@return boolean
function arff.recognises(lines)
  local keyword = keyword_of(lines[1] or "")
  return keyword == "relation" or keyword == "attribute"
end

---The values without the spaces in their quotes, unless only those tell two of them apart.
local function cleaned(values)
  local count, names = {}, {}
  for index, value in ipairs(values) do
    names[index] = spelling.clean(value)
    count[names[index]] = (count[names[index]] or 0) + 1
  end
  for index, name in ipairs(names) do
    names[index] = count[name] > 1 and spelling.tidy(values[index]) or name
  end
  return names
end

---The values between braces, split at commas or as Weka's tokens.
local function split_list(line, position, format)
  local values, stop, count = core.read.record(line, position, ",", format, limits.columns)
  return line:sub(stop or 1, stop or 0) == "}" and values or nil, count
end

local function occurrences(text, part)
  local count, position = 0, text:find(part, 1, true)
  while position do
    count, position = count + 1, text:find(part, position + #part, true)
  end
  return count
end

---Weka splits a list at spaces too, where other writers mean {partly cloudy, clear}. The rows settle which it is.
local function settle_spaces(source, column)
  local window, phrases = source:text():sub(source.position, source.position + SAMPLE_BYTES), column.between_commas
  local is_whole, is_split = false, not phrases[2]
  for place = 1, math.min(#phrases, SAMPLE_VALUES) do
    local word = phrases[place]:match("^([^ \t]+)[ \t]")
    local whole, split = word and occurrences(window, phrases[place]) or 0, word and occurrences(window, word) or 0
    -- The words of {cat dog} can also meet by chance, in neighbouring columns.
    is_whole, is_split = is_whole or whole > 0 and (phrases[2] or whole == split), is_split or split > 0
  end
  column.declared = (is_whole or not is_split) and phrases or column.declared
end

local function read_nominal(source, line, position, place)
  local column = place.column
  local tokens, count = split_list(line, position, "tokens")
  -- One word needs no second look.
  local has_blanks = not tokens or line:find("[^ \t,{][ \t]+[^ \t,}\n%%]", position)
  local phrases = has_blanks and split_list(line, position, "braced")
  if not (tokens or phrases) then
    source:refuse(place, "the list of values has no closing brace, or a quote in it is wrong")
  elseif (count or 0) > limits.columns then
    source:refuse(place, "there are more than %d values", limits.columns)
  elseif line:find("^[ \t,]*}", position) then
    source:refuse(place, "the list of values is empty")
  end
  column.type, column.declared = "nominal", cleaned(tokens or phrases)
  column.beyond_weka = not tokens or nil
  if tokens and phrases and #phrases ~= #tokens then
    phrases[#phrases] = not line:find(",[ \t]*}", position) and phrases[#phrases] or nil
    column.between_commas = cleaned(phrases)
  end
end

local function read_attribute(source, line, position, number, index)
  local name, after = line:match("^([^ \t\n{'\"][^ \t\n{]*)[ \t]*()", position)
  if not name then
    name, after = core.read.word(line, position)
  end
  if not name then
    source:refuse({ line = number }, "a quote is never closed")
  end
  local column = { index = index, name = spelling.clean(name or "") }
  local place = { line = number, column = column }
  -- Most columns of a wide file are of this one type.
  if line:sub(after, after + 4) == "{0,1}" then
    column.type, column.declared = "nominal", BINARY
    return column
  elseif line:sub(after, after) == "{" then
    read_nominal(source, line, after + 1, place)
    return column
  end
  local declared = line:match("^[A-Za-z]*", after)
  column.type = TYPES[declared] or TYPES[spelling.lower(declared)] or source:refuse(place,
    "the type must be numeric, real, integer, string, date or a list in braces, not %s; quote a name with spaces",
    check.show(spelling.clean(line:sub(after))))
  if column.type == "date" then
    local pattern = core.read.word(line, line:match("^[A-Za-z]*[ \t]*()", after))
    column.pattern = pattern ~= "" and pattern or nil
  end
  return column
end

---The columns, and the relation's name.
local function read_declarations(source)
  local columns, relation = {}, ""
  for line, number in source.next_line, source do
    local keyword, after = keyword_of(line)
    if keyword == "attribute" then
      tabular.check_width(source, #columns + 1)
      columns[#columns + 1] = read_attribute(source, line, after, number, #columns + 1)
    elseif keyword == "relation" then
      relation = line:find("^['\"]", after) and core.read.word(line, after) or line:match("^[^%%\n]*", after)
    elseif keyword == "data" and #columns > 0 and line:find("^[%%\n]", after) then
      return columns, relation
    elseif not line:find("^[ \t]*[%%\n]") then
      source:refuse({ line = number }, "expected %s, not %s", #columns > 0 and "@attribute, or @data on its own line"
        or "@relation or @attribute", check.show(spelling.clean(line)))
    end
  end
  return source:refuse(nil, "there is no @data line")
end

---Values such as 10% are comments to Weka, so a file that declares one is not split as Weka would.
---@return pacile.Syntax
local function settle_syntax(source, columns, separator)
  while (source:peek_line(0) or ""):find("^[ \t]*[%%\n]") do
    source:next_line()
  end
  local weka, looks = true, 0
  source:glimpse_line(math.min(SAMPLE_BYTES, #source:text() - source.position + 1))
  for _, column in ipairs(columns) do
    weka, looks = weka and not column.beyond_weka, looks + (column.between_commas and 1 or 0)
    if column.between_commas and looks <= MOST_LOOKS then
      settle_spaces(source, column)
    elseif column.between_commas and column.between_commas[2] then
      column.declared = column.between_commas
    end
  end
  return { separator = separator or ",", format = "arff", weka = weka }
end

---MEKA's options follow the first colon, if there is one.
local function meka_count(relation)
  local count = (" " .. (relation:match("^[^:]*:(.*)$") or relation)):match("[ \t]%-C[ \t]*([+-]?[0-9]+)")
  return count and math.tointeger(tonumber(count:sub(1, 12)))
end

local function agrees(columns, count, width)
  local first = count > 0 and 1 or width + count + 1
  return #columns == math.abs(count) and columns[1].index == first and columns[#columns].index == first + #columns - 1
end

local function label_finder(count)
  return function(reading)
    local all = reading.header.columns
    local answers = mulan.from_option(reading) or mulan.from_neighbour(reading)
    if answers and count and not agrees(answers.columns, count, #all) then
      reading.source:warn(nil, "the relation says -C %d, but the XML names other labels; the XML is used", count)
    elseif not answers and count and count ~= 0 then
      return { form = "labels", columns = roles.from_side(reading, all, count, "the relation's -C") }
    end
    return answers
  end
end

local function missing_test(source, settings)
  local is_marker = markers.test(settings)
  return function(text, column, line)
    if text == "" and column.kind ~= cells.tags then
      source:refuse({ line = line, column = column }, "the cell is empty; ARFF marks a missing cell with ?")
    end
    -- In text, only what the format or the user names is missing.
    return text == "?" or ((markers.listed(settings) or column.type == "numeric") and is_marker(text))
  end
end

---@param source pacile.Source
---@param settings table<string, any>
---@return pacile.Header
function arff.open(source, settings)
  local columns, relation = read_declarations(source)
  return tabular.header(source, settings, {
    dialect = "arff",
    syntax = settle_syntax(source, columns, settings.separator),
    decimal = settings.decimal or ".",
    columns = columns,
    named = true,
    find_labels = label_finder(meka_count(relation)),
    is_missing = missing_test(source, settings),
  })
end

return arff
