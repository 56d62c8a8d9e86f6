-- What each column of a table of tokens is for, and how the reader of plain tables is to give it.
local check = require "pacile.support.check"
local columns = require "pacile.read.sequences.columns"
local formats = require "pacile.read.formats"
local layout = require "pacile.data.layout"
local markers = require "pacile.read.markers"
local numbers = require "pacile.read.numbers"
local roles = require "pacile.read.roles"
local sources = require "pacile.read.source"
local spelling = require "pacile.data.spelling"

---@class pacile.TableColumns
---@field key pacile.Column
---@field target? pacile.Column
---@field group? pacile.Column
---@field texts pacile.Column[] the words first
---@field numbers pacile.Column[]
---@field named boolean
---@field schema pacile.Schema of the plain table, in which the key, the tags and the groups are texts too
---@field captured pacile.Column[] those texts
---@field ignored integer[] the positions of the other columns
---@field number_order? integer[] of the numbers among the columns of x, unless they are in order

local SAMPLE_LINES, SAMPLE_BYTES = 100, 1 << 18

---The header, read from a copy of the first lines, so that the source stays where it is.
---@param source pacile.Source
---@return pacile.Header
local function peek_header(source, settings)
  local lines, offset = {}, 0
  while #lines < SAMPLE_LINES or offset < SAMPLE_BYTES do
    local line = (lines[2] and settings.like and source.glimpse_line or source.peek_line)(source, offset)
    if not line then
      break
    end
    lines[#lines + 1], offset = line, offset + #line
  end
  local copy, like = sources.of_text(table.concat(lines), source.name), settings.like and settings.like.sequences
  copy.line = source.line
  local own = check.merge(settings, { groups = settings.sequence or like.key })
  own.like = like and { width = 0, categories = {}, outputs = 0, names = { like.key } }
  local header = formats.open(copy, own)
  if not header.syntax then
    source:refuse(nil, "sequence joins the rows of a table, so it needs CSV, TSV or ARFF")
  end
  return header
end

-- A few words among numbers are faults, which the reader then names.
local function holds_text(lookup, header, column)
  if column.type then
    return column.type ~= "numeric"
  end
  local is_marker, lead = markers.test(lookup.settings), 0
  for _, written in ipairs(header.sample(column)) do
    local cell = spelling.clean(written)
    lead = lead + (numbers.is_number(cell) and -1 or (cell == "" or is_marker(cell)) and 0 or 2)
  end
  return lead > 0
end

---@param found pacile.TableColumns
local function by_content(found, lookup, header, rest)
  local like = lookup.settings.like and lookup.settings.like.sequences
  local wanted = like and #like.texts + #like.numbers
  if not found.target and #rest > (wanted or 1) then
    found.target = table.remove(rest)
    if header.named and not like then
      lookup.source:warn({ column = found.target }, "the last column is read as the tags; target names another")
    end
  end
  local listed = check.merge(roles.listed(lookup, "text"), roles.listed(lookup, "categorical"))
  for _, column in ipairs(rest) do
    local is_text = like and not (like.texts[1] and like.numbers[1]) and like.texts[1] ~= nil
      or listed[column] or holds_text(lookup, header, column)
    table.insert(is_text and found.texts or found.numbers, column)
  end
  if like and (#found.texts ~= #like.texts or #found.numbers ~= #like.numbers) then
    lookup.source:refuse(nil, "each token has %d columns of text and %d of numbers, but should have %d and %d",
      #found.texts, #found.numbers, #like.texts, #like.numbers)
  elseif #rest == 0 then
    lookup.source:refuse(nil, "no column is left for the tokens")
  end
end

---@param found pacile.TableColumns
local function by_name(found, lookup, rest)
  local like, find = lookup.settings.like, roles.finder(rest)
  found.target = found.target or like.labels and find(like.labels[1])
  local used = { [found.target or false] = true }
  for _, kind in ipairs { "texts", "numbers" } do
    for index, name in ipairs(like.sequences[kind]) do
      local column = find(name)
      if not column or used[column] then
        lookup.source:refuse(nil, "the column %s is not there%s", check.show(name), roles.suggest(name, rest))
      end
      ---@cast column pacile.Column
      found[kind][index], used[column] = column, true
    end
  end
end

---@param found pacile.TableColumns
---@param all pacile.Column[]
local function describe_table(found, all)
  local is_text, is_number = layout.positions(found.texts), layout.positions(found.numbers)
  is_text[found.key], is_text[found.target or false], is_text[found.group or false] = 0, 0, 0
  local in_x, places, order, moved = {}, {}, {}, false
  for _, column in ipairs(all) do
    if is_text[column] then
      table.insert(found.captured, column)
      table.insert(places, #found.captured + #in_x)
    elseif is_number[column] then
      table.insert(in_x, column)
      order[is_number[column]], moved = #in_x, moved or is_number[column] ~= #in_x
    else
      table.insert(found.ignored, column.index)
    end
  end
  found.number_order = moved and order or nil
  found.schema = { width = #in_x, names = found.named and columns.names(in_x) or nil, categories = {}, outputs = 0,
    texts = columns.names(found.captured), text_places = places }
end

---@param source pacile.Source
---@param settings table<string, any>
---@return pacile.TableColumns
return function(source, settings)
  local header, like = peek_header(source, settings), settings.like
  local lookup = columns.lookup(source, settings, header.columns)
  local found = {
    key = roles.column(lookup, "sequence", settings.sequence or like.sequences.key),
    target = settings.target and roles.column(lookup, "target", settings.target),
    group = settings.groups and roles.column(lookup, "groups", settings.groups)
      or like and like.groups and lookup.find(like.groups) or nil,
    texts = {},
    numbers = {},
    named = header.named,
    schema = { width = 0, categories = {}, outputs = 0 },
    captured = {},
    ignored = {},
  }
  if found.target == found.key then
    source:refuse({ column = found.key }, "this column can't both join the rows and hold their tags")
  end
  local taken = roles.listed(lookup, "ignore")
  taken[found.key], taken[found.target or false], taken[found.group or false] = true, true, true
  for _, column in ipairs(header.columns) do
    -- A column with no name numbers the rows, as pandas and R write it.
    taken[column] = taken[column] or column.unnamed
  end
  local rest = roles.without(header.columns, taken)
  if like and like.sequences.key and header.named then
    by_name(found, lookup, rest)
  else
    by_content(found, lookup, header, rest)
  end
  describe_table(found, header.columns)
  return found
end
