-- LIBSVM's "labels index:value ..." lines, also under the "rows features labels" line of extreme classification.
-- The scanner puts the code of a row's labels in column 1, and index i in column i + 2. It captures qid as column 2.
local check = require "pacile.support.check"
local core = require "pacile.core"
local giveaways = require "pacile.read.giveaways"
local layout = require "pacile.data.layout"
local limits = require "pacile.read.limits"
local spelling = require "pacile.data.spelling"

local libsvm = {}

local SIZES = "^[ \t]*([0-9]+)[ \t]+([0-9]+)[ \t]+([0-9]+)[ \t]*\n"

---@param lines string[] the first that are neither blank nor comments
---@return boolean
function libsvm.recognises(lines)
  for _, line in ipairs(lines) do
    local head = line:match("^[0-9+., \t-]*")
    if line:find("^qid:", #head + 1) or (line:find("^:[0-9+.-]", #head + 1) and (" " .. head):find("[ \t][0-9]+$")) then
      return not line:match("^[^#]*"):find("[,;]", #head + 1)
    elseif not line:find("^[\n#]", #head + 1) then
      return false
    end
  end
  return false
end

local function read_sizes(source)
  while (source:peek_line(0) or ""):find("^[ \t]*[#\n]") do
    source:next_line()
  end
  local texts = { (source:peek_line(0) or ""):match(SIZES) }
  local sizes = {}
  for index, what in ipairs(texts[1] and { "rows", "features", "labels" } or {}) do
    local size = core.read.number(texts[index], ".") or math.huge
    if size > limits[what] or (size == 0 and what == "features") then
      source:refuse({ line = source.line }, "this line declares %s %s; there can be from 1 to %d",
        texts[index]:sub(1, 40), what, limits[what])
    end
    sizes[what] = math.tointeger(size)
  end
  if texts[1] then
    source:next_line()
  end
  return sizes
end

local function label_splitter(source, count)
  return function(text, column, line)
    local labels = {}
    for word in text:gmatch("[^, \t]+") do
      local value = core.read.number(word, ".")
      if count and not (value and value >= 0 and value < count and value % 1 == 0) then
        source:refuse({ line = line }, "the label %s is not one of the %d declared, which count from 0",
          check.show(word), count)
      elseif value and value >= limits.labels then
        source:refuse({ line = line }, "the label %s is above the highest there can be, %d", word:sub(1, 40),
          limits.labels - 1)
      end
      labels[#labels + 1] = value and core.format_number(value + 0.0) or spelling.clean(word)
    end
    column.has_sets = column.has_sets or #labels ~= 1
    return labels
  end
end

---Labels that are numbered keep their numbering: from 0 if any is 0, and otherwise from 1.
local function all_tags(reading, seen)
  local first, last = 0, (reading.header.label_count or 0) - 1
  if not reading.header.label_count then
    for _, tag in ipairs(seen) do
      if not tag:find("^[0-9]+$") then
        return seen
      end
    end
    first, last = seen[1] == "0" and 0 or 1, tonumber(seen[#seen] or "0", 10)
  end
  local names = {}
  for number = first, last do
    names[#names + 1] = tostring(number)
  end
  return names
end

---Such labels are quantities or classes, and never members of a set.
local function has_fractions(source)
  for label in ("\n" .. source:text():sub(source.position)):gmatch("\n[ \t]*([0-9+.eE-]+)[ \t]") do
    if (core.read.number(label, ".") or 0) % 1 ~= 0 then
      return true
    end
  end
  return false
end

local function has_queries(source)
  local lines = source:text():sub(source.position)
  return lines:find("qid:", 1, true) and lines:gsub("#[^\n]*", ""):find("qid:", 1, true)
end

local function assign_roles(reading)
  local settings, column = reading.settings, reading.header.columns[1]
  for _, option in ipairs { "labels", "xml", "ignore", "text", "dates" } do
    if settings[option] then
      reading.source:refuse(nil, "LIBSVM has no named columns, so the option %s does not apply", option)
    end
  end
  column.is_answer = true
  local like = reading.like or {}
  local form = (settings.quantity or like.quantities) and "quantity"
    or (settings.target or like.classes or not (settings.tags or reading.like) and has_fractions(reading.source))
    and "target" or "tags"
  return { form = form, columns = { column } }, {}
end

local features = {}

function features.prepare()
  return {}
end

function features.are_open(reading)
  return not reading.header.rows and not (reading.like and reading.like.base)
end

local function base_of(reading)
  return reading.header.rows and 0 or reading.like and reading.like.base or reading.scanner:index_range() == 0 and 0
    or 1
end

---@return { name: string, reason: string }[]? the columns that give the answer away, named by their index
local function left_out(reading, width)
  local list, kept, columns = {}, {}, {}
  for _, index in ipairs(reading.settings.keep or {}) do
    kept[tostring(index)] = true
  end
  for column in next, width > 1 and reading.giveaways or {} do
    columns[#columns + 1] = column
  end
  table.sort(columns)
  for _, column in ipairs(columns) do
    local name, reason = tostring(column - 2), reading.giveaways[column]
    if column > 1 and not kept[name] then
      list[#list + 1] = { name = name, reason = reason }
      reading.source:warn(nil, "the index %s is left out, because %s", name, reason .. giveaways.KEEP)
    end
  end
  return list[1] and list
end

function features.describe(reading)
  local like, base = reading.like, base_of(reading)
  if like and like.texts then
    reading.source:refuse(nil, "the text %s is not there: LIBSVM has only numbers", check.show(like.texts[1]))
  elseif like then
    return { width = like.width, names = like.names, categories = like.categories, ignored = like.ignored,
      left_out = like.left_out, dates = like.dates, base = #like.categories == 0 and (like.base or base) or nil }
  end
  local _, highest = reading.scanner:index_range()
  highest = reading.header.rows and reading.header.width - 2 or highest
  local width = (highest or reading.source:refuse(nil, "no row has a feature")) - base + 1
  return { width = width, categories = {}, base = base, left_out = left_out(reading, width) }
end

function features.moves(reading, schema)
  local base, columns = schema.base or base_of(reading), layout.x_columns(schema)
  local lowest, highest = reading.scanner:index_range()
  if lowest and (lowest < base or highest >= base + columns) then
    reading.source:warn(nil, "the index %d is outside the expected range of %d to %d; such features are left out",
      lowest < base and lowest or highest, base, base + columns - 1)
  end
  local moves, first, after = {}, base, base + math.min(columns, reading.header.width - base - 1)
  local function move_up_to(index)
    moves[#moves + 1] = index > first and { from = first + 2, to = first - base + 1, count = index - first } or nil
    first = index + 1
  end
  for _, column in ipairs(not schema.names and schema.left_out or {}) do
    move_up_to(math.min(math.tointeger(tonumber(column.name)) or after, after))
  end
  move_up_to(after)
  return moves
end

---@param source pacile.Source
---@return pacile.Header
function libsvm.open(source)
  local sizes = read_sizes(source)
  return {
    dialect = "libsvm",
    separator = " ",
    decimal = ".",
    columns = { { index = 1, name = "labels" } },
    named = false,
    is_sparse = true,
    group_column = has_queries(source) and { index = 2, name = "qid", noun = "query" } or nil,
    width = 1 + (sizes.features or limits.features),
    rows = sizes.rows,
    label_count = sizes.labels,
    features = features,
    assign_roles = assign_roles,
    find_labels = function() end,
    split_tags = label_splitter(source, sizes.labels),
    all_tags = all_tags,
    is_missing = function(text, column)
      return text == "" and not column.tags
    end,
  }
end

return libsvm
