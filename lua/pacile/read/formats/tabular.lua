-- What ARFF, CSV and JSON share: a look at the first rows, named columns, labels from Mulan's XML, and lists of tags.
local check = require "pacile.support.check"
local core = require "pacile.core"
local features = require "pacile.read.features"
local limits = require "pacile.read.limits"
local mulan = require "pacile.read.formats.mulan"
local roles = require "pacile.read.roles"
local spelling = require "pacile.data.spelling"
local tag_lists = require "pacile.read.tag_lists"

local tabular = {}

local SAMPLE_ROWS = 200

---How lines split into cells.
---@class pacile.Syntax
---@field separator string
---@field format "csv"|"unquoted"|"arff"
---@field stray_quotes? boolean a quote that can't be a cell's own is text
---@field weka? boolean blanks separate too

---@class pacile.Record
---@field first integer
---@field stop integer
---@field count integer
---@field filled integer
---@field comment boolean
---@field format string

---@param source pacile.Source
---@param count integer
function tabular.check_width(source, count)
  if count > limits.columns then
    source:refuse({ line = source.line }, "there are more than %d columns", limits.columns)
  end
end

---The first records in the window that have any cell. Broken quotes end the list.
---@param source pacile.Source
---@param syntax pacile.Syntax
---@param most integer
---@param from? integer
---@return pacile.Record[]
function tabular.records(source, syntax, most, from)
  local records, position = {}, from or source.position
  while #records < most do
    local format = syntax.format
    local split, stop, count, filled = core.read.record(source:text(), position, syntax.separator, format, 0)
    if not split and syntax.stray_quotes then
      format = "unquoted"
      split, stop, count, filled = core.read.record(source:text(), position, syntax.separator, format, 0)
    end
    if not split then
      break
    elseif filled > 0 then
      records[#records + 1] = { first = position, stop = stop, count = count, filled = filled, format = format,
        comment = source:text():find("^#", position) ~= nil }
    end
    position = stop + 1
  end
  return records
end

---@param source pacile.Source
---@param syntax pacile.Syntax
---@param record pacile.Record
---@return string[]
function tabular.texts(source, syntax, record)
  tabular.check_width(source, record.count)
  local texts = core.read.record(source:text(), record.first, syntax.separator, record.format, record.count) or {}
  for index, text in ipairs(texts) do
    texts[index] = spelling.clean(text)
  end
  return texts
end

---The cells of the first rows.
---@param source pacile.Source
---@param syntax pacile.Syntax
---@param from? integer
---@return string[][]
function tabular.rows(source, syntax, from)
  local rows = {}
  for place, record in ipairs(tabular.records(source, syntax, SAMPLE_ROWS, from)) do
    rows[place] = tabular.texts(source, syntax, record)
  end
  return rows
end

---Rows are split only as far as some column is looked at.
local function sampler(source, syntax, width)
  local rows, position = {}, source.position
  local function next_row()
    local record = tabular.records(source, syntax, 1, position)[1]
    position = record and record.stop + 1 or #source:text() + 1
    local is_sparse = record and syntax.format == "arff" and source:text():find("^[ \t]*{", record.first)
    return record and (not is_sparse and record.count >= width
      and core.read.record(source:text(), record.first, syntax.separator, record.format, width) or {})
  end
  return function(column, most)
    local values = {}
    for place = 1, most or SAMPLE_ROWS do
      rows[place] = rows[place] or next_row()
      if not rows[place] then
        break
      end
      values[#values + 1] = rows[place][column.index]
    end
    return values
  end
end

local function rename_repeats(source, columns)
  local taken, seen = {}, {}
  for _, column in ipairs(columns) do
    taken[column.name] = true
  end
  for _, column in ipairs(columns) do
    local name = column.name
    while seen[name] and taken[column.name] do
      seen[name] = seen[name] + 1
      column.name = ("%s.%d"):format(name, seen[name])
    end
    if seen[name] then
      source:warn({ column = column }, "renamed, because an earlier column is called %s too", check.show(name))
    end
    seen[name], taken[column.name] = seen[name] or 1, true
  end
end

local function tag_splitter(source, separator)
  local split = tag_lists.splitter(separator)
  return function(text, column, line)
    local tags, odd = split(text)
    if odd and text:find("^[[{]") and not separator then
      source:refuse({ column = column, line = line }, "the list is broken or cut short at %s; mend it, or set "
        .. "tag_separator if the cell is no list", check.show(odd))
    elseif odd then
      source:warn_about("claim", { column = column, line = line },
        "the tag %s looks like a piece of a list; check the cell's brackets and quotes, and tag_separator",
        check.show(odd))
    end
    return tags
  end
end

---Completes a header.
---@param source pacile.Source
---@param settings table<string, any>
---@param header table with a `syntax`, or else its own `separator` and `sample`
---@return pacile.Header
function tabular.header(source, settings, header)
  local syntax = header.syntax
  rename_repeats(source, header.columns)
  return check.merge({
    separator = syntax and syntax.separator,
    sample = syntax and sampler(source, syntax, #header.columns),
    features = features,
    assign_roles = roles.assign,
    find_labels = mulan.from_option,
    split_tags = tag_splitter(source, settings.tag_separator),
  }, header)
end

return tabular
