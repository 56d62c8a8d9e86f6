-- What a claim is about: its unit, and what was done about the rows and columns that would have made it false.
local check = require "pacile.support.check"
local core = require "pacile.core"
local units = require "pacile.data.units"

local scope = {}

scope.COPIES = "some rows are copies of others; the bound allows for the copies that were found"
scope.ONE_OF_EACH = "some rows are copies of others; one of each was kept, so the claim is about a row that is no copy"
scope.NAMED = "the bound also holds without the rows that have no group"
scope.ONLY_NAMED = "the rows that have no group are left out, so the claim is about groups that have a name"
scope.LEARNT = "the model learnt from some of these %s; the bound also holds without them"

---A time in seconds since 1970 as ISO 8601, by the Gregorian calendar's cycle of 400 years from 1 March 0000.
---@param seconds number
---@return string
local function date_of(seconds)
  local days, rest = math.floor(seconds // 86400) + 719468, math.floor(seconds % 86400)
  local cycle, day = days // 146097, days % 146097
  local year = (day - day // 1460 + day // 36524 - day // 146096) // 365
  day = day - (365 * year + year // 4 - year // 100)
  local month = (5 * day + 2) // 153
  local date = ("%04d-%02d-%02d"):format(400 * cycle + year + month // 10, (month + 2) % 12 + 1,
    day - (153 * month + 2) // 5 + 1)
  return rest == 0 and date or ("%s %02d:%02d:%02d"):format(date, rest // 3600, rest // 60 % 60, rest % 60)
end

---@param schema pacile.Schema
---@return string[]
local function notes_on_columns(schema)
  local notes = {}
  for _, column in ipairs(schema.left_out or {}) do
    notes[#notes + 1] = ("the column %s is left out, as %s"):format(check.show(column.name), column.reason)
  end
  for _, name in ipairs(schema.few_groups or {}) do
    notes[#notes + 1] = ("the claim covers the values of %s that these rows have, not new ones"):format(
      check.show(name))
  end
  return notes
end

---The fields of a certificate that say so.
---@param schema pacile.Schema
---@param unit pacile.UnitKind
---@param has_unnamed? boolean some rows have no group
---@param first? number the time at which the measured period starts
---@param last? number
---@return table<string, any>
function scope.of(schema, unit, has_unnamed, first, last)
  local fields = { unit = unit, scope = "on new data", notes = notes_on_columns(schema) }
  if unit == "group" then
    fields.scope, fields.grouped = "for a new " .. units.noun(schema), true
    if schema.groups then
      table.insert(fields.notes, 1, ("rows with the same %s are one group"):format(check.show(schema.groups)))
      fields.notes[#fields.notes + 1] = has_unnamed
        and ("each row with no %s counts as an independent group"):format(check.show(schema.groups)) or nil
    end
  elseif unit == "period" and schema.time_is_date then
    fields.period = { first = date_of(first --[[@as number]]), last = date_of(last --[[@as number]]) }
    fields.scope = ("over the period from %s to %s"):format(fields.period.first, fields.period.last)
  elseif unit == "period" then
    fields.period = { first = first, last = last }
    fields.scope = ("over the period from %s %s to %s"):format(schema.time == true and "row" or schema.time or "time",
      core.format_number(first + 0.0), core.format_number(last + 0.0))
  elseif schema.few_groups then
    fields.scope = ("on new rows with a known %s"):format(table.concat(schema.few_groups, " and "))
  end
  return fields
end

return scope
