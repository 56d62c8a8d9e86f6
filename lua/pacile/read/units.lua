-- Each row's group or time: from the column that the options, the format or `like` names, or that the rows show.
local cells = require "pacile.read.cells"
local coded_columns = require "pacile.read.coded_columns"
local core = require "pacile.core"
local date_columns = require "pacile.read.date_columns"
local identifiers = require "pacile.read.identifiers"
local range = require("pacile.math.batch").range
local roles = require "pacile.read.roles"
local shared_answers = require "pacile.read.shared_answers"
local time_order = require "pacile.read.time_order"

local units = {}

---@class pacile.Unit
---@field groups? pacile.Column
---@field time? pacile.Column|true the order of the rows
---@field last_time? number of the rows so far

---The unit that is known before any row.
---@param reading pacile.Reading
---@return pacile.Unit
function units.named(reading)
  local settings, like, own = reading.settings, reading.like or {}, reading.header.group_column
  if settings.groups then
    return { groups = own and own.name == settings.groups and own or roles.column(reading, "groups", settings.groups) }
  elseif settings.time then
    return { time = settings.time == true or roles.column(reading, "time", settings.time) }
  end
  local ignored = roles.listed(reading, "ignore")
  local function as_before(name)
    local column = name and reading.find(name)
    return not ignored[column] and column or nil
  end
  local time = settings.time == nil and (like.time == true or as_before(like.time)) or nil
  return { time = time, groups = not time and settings.groups == nil and (as_before(like.groups) or own) or nil }
end

---Has the unit's column scanned, unless it is as a feature.
---@param reading pacile.Reading
function units.prepare(reading)
  local groups, time, like = reading.unit.groups, reading.unit.time, reading.like or {}
  if groups and groups.noun and not reading.header.next_records then
    reading.captured[groups] = true
  elseif groups and groups.noun then
    cells.capture(reading, groups)
  elseif groups then
    groups.categorical = true
    cells.assign(reading, groups, groups.declared and cells.declared or cells.class)
  elseif type(time) == "table" and time.kind == cells.skipped then
    time.unused = true
    local is_as_before = reading.like and not reading.settings.time
    if is_as_before and like.time_is_date or not is_as_before and date_columns.detect(reading, time) then
      date_columns.assign(reading, time, like.time_pattern)
    else
      cells.assign(reading, time, cells.time)
    end
  elseif type(time) == "table" and not (time.kind.is_date or time.kind == cells.number) then
    reading.source:refuse({ column = time }, "time must name a column of dates or of numbers")
  end
end

---@param features pacile.Column[]
---@param sample pacile.RowSample
local function ordering_column(features, sample)
  for _, column in ipairs(features) do
    if column.has_days and not column.kept
      and time_order.is_followed(time_order.seconds({ sample:cells() }, column)) then
      return column
    end
  end
  return nil
end

---Rows that share a person depend on each other more surely than rows that share a product. Of nested sets, the
---larger hold the smaller.
local function is_likelier_entity(column, other)
  local is_named = identifiers.entity_in(column.name) ~= nil
  if is_named ~= (identifiers.entity_in(other.name) ~= nil) then
    return is_named
  end
  return #column.entries < #other.entries
end

---@param reading pacile.Reading
---@param features pacile.Column[]
local function grouping_column(reading, features)
  local named, unnamed = nil, {}
  for _, column in ipairs(features) do
    if column.kind == cells.identifier and column.repeats and #column.entries > shared_answers.FEWEST_SETS then
      named = (not named or is_likelier_entity(column, named)) and column or named
    elseif not column.kept and (column.kind == cells.number or column.kind.coded and not column.is_list) then
      unnamed[#unnamed + 1] = column
    end
  end
  local sample = reading.sample
  return named or sample and sample.answers[1]
    and shared_answers.find(unnamed, features, sample, reading.answers.form == "quantity") or nil
end

---Under time, a date that new rows will exceed keeps only the parts that come round.
---@param reading pacile.Reading
---@param features pacile.Column[]
---@param sample pacile.RowSample
local function keep_cycles(reading, features, sample)
  local time, scanned = reading.unit.time, { sample:cells() }
  local times = sample.rows ---@type number[]
  if type(time) == "table" then
    times = time.kind.is_date and time_order.seconds(scanned, time) or sample:cells():column(time.index)
  end
  for _, column in ipairs(features) do
    local seconds = column.first_part == 1 and not column.kept and time_order.seconds(scanned, column)
    if seconds and (column == time or time_order.advances(seconds, times)) then
      column.first_part = time_order.first_cyclic_part(seconds)
      column.unused = column.first_part > column.last_part
    end
  end
end

---Looks for a unit among the features, unless one is known. Time wins over groups.
---@param reading pacile.Reading
---@param features pacile.Column[]
function units.find(reading, features)
  local unit, settings, sample = reading.unit, reading.settings, reading.sample
  if sample and not (unit.groups or unit.time) and settings.time == nil then
    unit.time = ordering_column(features, sample)
  end
  if (features[2] or settings.row_loss) and not (unit.groups or unit.time) and settings.groups == nil then
    unit.groups = grouping_column(reading, features)
  end
  if unit.groups then
    unit.groups.unused = true
  elseif sample and unit.time then
    keep_cycles(reading, features, sample)
  end
end

---The unit's part of a schema. A file that lacks the column of `like` still remembers its name.
---@param reading pacile.Reading
---@return table
function units.describe(reading)
  local groups, time, like, settings = reading.unit.groups, reading.unit.time, reading.like or {}, reading.settings
  if groups then
    return { groups = groups.name, group_noun = groups.noun }
  elseif type(time) == "table" then
    return { time = time.name, time_is_date = time.kind.is_date, time_pattern = time.pattern }
  elseif not time and settings.time == nil and like.time then
    return { time = like.time, time_is_date = like.time_is_date, time_pattern = like.time_pattern }
  end
  return settings.groups == nil and not time and { groups = like.groups, group_noun = like.group_noun }
    or { time = time }
end

---A row with no group is a group of its own, named by its number.
---@param reading pacile.Reading
---@param column pacile.Column
---@param parts pacile.ScannedRows
---@param before integer the rows before these
---@return pacile.Groups
local function groups_of(reading, column, parts, before)
  local texts, names = (column.noun or column.kind == cells.identifier) and parts.texts[column] or {}, {}
  local codes = not column.noun and cells.codes(column, parts) or {}
  local entries = not texts[1] and cells.entries(column) and coded_columns.names(reading, column)
  for row = 1, parts.rows do
    local code, text = codes[row], texts[row]
    if code ~= code or text == "" then
      names[row] = before + row
    elseif text then
      names[row] = column.is_counted and tonumber(text) or coded_columns.name(text)
    else
      names[row] = entries and entries[code + 1] or not entries and core.format_number(code) or before + row
    end
  end
  return names
end

---Where the rows showed their order, one without a time has that of the row before it.
---@param reading pacile.Reading
---@param column pacile.Column
---@param parts pacile.ScannedRows
---@return number[]
local function times_of(reading, column, parts)
  local unit = reading.unit
  local times = column.kind.is_date and time_order.seconds(parts, column) or cells.codes(column, parts)
  if not column.missing_line then
    unit.last_time = times[#times]
    return times
  end
  for row = #times, unit.last_time and math.huge or 1, -1 do
    unit.last_time = times[row] == times[row] and times[row] or unit.last_time
  end
  if reading.settings.time or not unit.last_time then
    reading.source:refuse({ column = column, line = column.missing_line },
      "the time is missing; fill it in, or set time to true for the order of the rows")
  end
  for row, time in ipairs(times) do
    unit.last_time = time == time and time or unit.last_time
    times[row] = unit.last_time
  end
  return times
end

---@param reading pacile.Reading
---@param parts pacile.ScannedRows the latest rows
---@return pacile.Groups?
---@return number[]? time
function units.assemble(reading, parts)
  local groups, time, from = reading.unit.groups, reading.unit.time, reading.settings.from
  local before = (from and from.row or 0) + reading.rows - parts.rows
  if time == true then
    return nil, range(before + 1, before + parts.rows)
  end
  return groups and groups_of(reading, groups, parts, before), time and times_of(reading, time, parts)
end

return units
