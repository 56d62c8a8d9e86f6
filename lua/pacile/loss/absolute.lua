-- The absolute error of a quantity, up to a cap: no bound on the uncapped error could hold for every source.
local check = require "pacile.support.check"
local core = require "pacile.core"
local native = require "pacile.loss.native"
local protocol = require "pacile.loss.protocol"

local cap_validator = check.number_where("a number from 1e-100 to 1e101", function(value)
  return value >= 1e-100 and value <= 1e101
end)

local absolute = {
  name = "absolute",
  validators = {
    cap = check.either(cap_validator, check.list_of(cap_validator)), quantities = check.whole(1, 1 << 22),
  },
  from_data = native.width_as("quantities"),
  flags = { cap = "absolute: the most that one error counts for (default: the spread of the answers)" },
}

local SAMPLED_ROWS, TAIL = 10000, 0.01

---The spread of the answers without their tails, to two digits. A generous cap costs a bound little.
---@param y pacile.Matrix
---@param column integer
---@return number
local function default_cap(y, column)
  local rows, values = y:shape(), {}
  for row = 1, rows, (rows + SAMPLED_ROWS - 1) // SAMPLED_ROWS do
    values[#values + 1] = y:get(row, column)
  end
  table.sort(values)
  local tail = math.floor(TAIL * #values)
  local spread = values[#values - tail] - values[1 + tail]
  spread = spread > 0 and spread or values[#values] - values[1]
  return spread > 0 and core.read.number(core.format_number(math.max(spread, 1e-100), "g", 2), ".") or 1
end

---@param caps number[]
---@return table
local function capped_at(caps)
  local total, shown = 0, {}
  for index, cap in ipairs(caps) do
    total, shown[index] = total + cap, index <= 5 and check.show(cap) or index == 6 and "..." or nil
  end
  local definition = native.define("absolute", #caps, { caps }, {
    title = ("absolute error (capped at %s)"):format(table.concat(shown, ", ")),
    meaning = (#caps > 1 and "the mean over the quantities of " or "")
      .. "|prediction - answer| in the answer's own units, where an error past the cap counts as the cap",
    output = "quantity",
    dimension = #caps,
    range = { 0, total / #caps },
    continuous = true,
  })
  definition.plain = #caps == 1 and core.loss.cell or core.loss.row
  function definition.best_constant(y, weights)
    local best = {}
    for column, cap in ipairs(caps) do
      best[column] = core.loss.capped_median(y:select_columns { column }, weights, cap)
    end
    return core.matrix.new { best }
  end
  return definition
end

---@param cap number|number[]|nil
---@param count integer
---@param y? pacile.Matrix
---@return number[]
local function caps_for(cap, count, y)
  if type(cap) == "table" and (#cap ~= count or count == 0) then
    check.fail("pacile.loss.absolute: cap has %d entries for %d quantities", #cap, math.max(count, 1))
  end
  local caps = {}
  for column = 1, count do
    caps[column] = (type(cap) == "table" and cap[column] or cap or y and default_cap(y, column) or 1e101) + 0.0
  end
  return caps
end

function absolute.define(settings)
  local count = settings.quantities or type(settings.cap) == "table" and #settings.cap
  local definition = capped_at(caps_for(settings.cap, count or 1))
  if count and settings.cap then
    settings.quantities, settings.cap = count, caps_for(settings.cap, count)
    return definition
  end
  -- Settings that were left out come from the answers.
  function definition.adapts_to(saved)
    local caps = core.matrix.new { saved.cap }
    return (not settings.cap or caps:min() == settings.cap and caps:max() == settings.cap)
      and saved.quantities == (count or saved.quantities)
  end
  function definition.adapt(y)
    local width = count or select(2, y:shape())
    local own = { quantities = width, cap = caps_for(settings.cap, width, y) }
    return protocol.new(check.merge(capped_at(own.cap), { name = absolute.name, settings = own }))
  end
  function definition.check(y)
    local answers = native.answers_of { y = y }
    capped_at(caps_for(1, count or select(2, answers:shape()))).check(answers)
  end
  definition.dimension, definition.title = count or nil, "absolute error"
  return definition
end

return absolute
