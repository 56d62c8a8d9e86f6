-- Each row's group or time: from the column that the options, the format or `like` names, or that the rows show.
local cells = require "pacile.read.cells"
local coded_columns = require "pacile.read.coded_columns"
local core = require "pacile.core"
local date_columns = require "pacile.read.date_columns"
local identifiers = require "pacile.read.identifiers"
local range = require("pacile.math.batch").range
local roles = require "pacile.read.roles"
local shared_answers = require "pacile.read.shared_answers"
local spelling = require "pacile.data.spelling"
local time_order = require "pacile.read.time_order"

local units = {}

local CROSSING_SHARE = 0.1
local DAYS_IN = { year = 372, month = 31, day = 1 }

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

---@param column pacile.Column of numbers
---@param sample pacile.RowSample
local function may_be_time(column, sample)
  local scanned = sample:cells()
  return time_order.may_be_date(scanned:get(1, column.index))
    and time_order.may_be_date(scanned:get(#sample.rows, column.index)) or time_order.is_named(column.name)
end

---A column of dates that passes a test of order, or else such a column of numbers that may be a time.
---@param features pacile.Column[]
---@param sample pacile.RowSample
---@param is_ordered fun(times: number[]): boolean
---@return pacile.Column?
local function ordering_column(features, sample, is_ordered)
  local of_numbers
  for _, column in ipairs(features) do
    if column.has_days and not column.kept and is_ordered(time_order.seconds({ sample:cells() }, column)) then
      return column
    elseif features[2] and column.kind == cells.number and not (column.kept or of_numbers)
      and may_be_time(column, sample) and is_ordered(sample:cells():column(column.index)) then
      of_numbers = column
    end
  end
  if of_numbers then
    of_numbers.unused = true
  end
  return of_numbers
end

---Whether the rows follow a date that is spread over the columns year, month and perhaps day.
---@param features pacile.Column[]
---@param sample pacile.RowSample
---@return boolean
local function follow_calendar(features, sample)
  local days, found = core.matrix.zeros(#sample.rows, 1), {}
  for _, column in ipairs(features) do
    local name = column.kind == cells.number and not column.kept and spelling.lower(column.name)
    if name and DAYS_IN[name] and sample:ties(column).fractions == 0 then
      days:add_scaled(sample:cells():select_columns { column.index }, DAYS_IN[name])
      found[name] = true
    end
  end
  if not (found.year and found.month) then
    return false
  end
  local is_followed, rises = time_order.is_followed(days:column(1))
  return is_followed and rises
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

---Whether rows with one value of a column often differ in another.
---@param column pacile.Column
---@param other pacile.Column
---@param sampled pacile.Matrix
---@return boolean
local function cuts_across(column, other, sampled)
  local others, last, repeats, changes = sampled:column(other.index), {}, 0, 0
  for row, value in ipairs(sampled:column(column.index)) do
    if value == value then
      repeats = repeats + (last[value] and 1 or 0)
      changes, last[value] = changes + (last[value] and last[value] ~= others[row] and 1 or 0), others[row]
    end
  end
  return changes > CROSSING_SHARE * repeats
end

---@param reading pacile.Reading
---@param features pacile.Column[]
local function grouping_column(reading, features)
  local named, all_named, unnamed = nil, {}, {}
  for _, column in ipairs(features) do
    if column.kind == cells.identifier and column.repeats and #column.entries > shared_answers.FEWEST_SETS then
      named = (not named or is_likelier_entity(column, named)) and column or named
      all_named[#all_named + 1] = column
    elseif not column.kept and (column.kind == cells.number or column.kind.coded and not column.is_list) then
      unnamed[#unnamed + 1] = column
    end
  end
  local sample = reading.sample
  if not (sample and sample.answers[1]) then
    return named
  end
  local function sharing(candidates)
    return shared_answers.find(candidates, features, sample, reading.answers.form == "quantity")
  end
  if not named then
    return sharing(unnamed)
  end
  -- Keeping one entity's rows together does nothing for another whose rows cut across it.
  local crossing = {}
  for _, column in ipairs(table.move(unnamed, 1, #unnamed, #all_named + 1, all_named)) do
    crossing[#crossing + 1] = column ~= named and cuts_across(column, named, sample:cells()) and column or nil
  end
  local other = sharing(crossing)
  return other and not sharing { named } and other or named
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

---@param reading pacile.Reading
---@return pacile.RowSample? in which to look for a time, unless a unit is known
local function sample_for_time(reading)
  return not (reading.unit.groups or reading.unit.time) and reading.settings.time == nil and reading.sample or nil
end

---Looks for a time that the whole file follows. It wins over groups.
---@param reading pacile.Reading
---@param features pacile.Column[]
function units.find_time(reading, features)
  local sample = sample_for_time(reading)
  if sample then
    reading.unit.time = ordering_column(features, sample, time_order.is_followed) or follow_calendar(features, sample)
      or nil
  end
end

---Runs of similar rows, as of a recording, depend on each other. Their order then stands for time.
---@param reading pacile.Reading
---@param features pacile.Column[]
---@param sample pacile.RowSample
---@return true?
local function are_in_runs(reading, features, sample)
  if reading.settings.groups == nil and sample.answers[1]
    and shared_answers.are_in_runs(features, sample, reading.answers.form == "quantity") then
    reading.source:warn_about("claim", nil, "similar rows come in runs, so their order is taken as time; if a column "
      .. "names the runs, give it as groups")
    return true
  end
end

---Looks for groups, and failing those for series in time or runs, unless a unit is known.
---@param reading pacile.Reading
---@param features pacile.Column[]
function units.find(reading, features)
  local unit, settings, sample = reading.unit, reading.settings, reading.sample
  if (features[2] or settings.row_loss) and not (unit.groups or unit.time) and settings.groups == nil then
    unit.groups = grouping_column(reading, features)
  end
  if sample and sample_for_time(reading) then
    unit.time = ordering_column(features, sample, time_order.is_in_series) or are_in_runs(reading, features, sample)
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
