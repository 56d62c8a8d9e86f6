-- A user's own loss on rows of items. It can't be saved, so a model keeps what it did on a few of the training rows.
local catch = require "pacile.support.catch"
local check = require "pacile.support.check"
local core = require "pacile.core"
local costs = require "pacile.runtime.items.costs"
local parts = require "pacile.loss.parts"
local plain_values = require "pacile.support.plain_values"
local protocol = require "pacile.loss.protocol"
local runtime_module = require "pacile.support.runtime_module"
local vector = require "pacile.runtime.math.vector"

local VALIDATORS = {
  embed = check.required(check.callback),
  decode = check.required(check.callback),
  value = check.required(check.callback),
  confidence = check.callback,
  range = check.default(check.range, { 0, 1 }),
  name = check.default(check.string, "structure"),
}
local NUMBERS = check.list_of(check.number)

local RUNTIME = "pacile.runtime.loss.structure"
local PROBED_ROWS, ROWS_SEARCHED, MOST_PROBED_CELLS, TRIALS = 8, 200, 20000, 6

---@param settings table
---@return pacile.Structure
local function structure_of(settings)
  local low, high = table.unpack(settings.range)
  return {
    answer = "one for which embed gives a cost for each item",
    is_answer = function()
      return true
    end,
    targets = function(y)
      return costs.of(check.value("pacile.loss.structure: the result of embed", settings.embed(y), NUMBERS))
    end,
    decode = function(order, gains, items, is_untied)
      return settings.decode(costs.of(gains, not is_untied and order or nil), items.x:to_table())
        or check.fail("pacile.loss.structure: decode must return an output, not nil or false")
    end,
    value = function(z, y)
      local value = settings.value(z, y)
      return type(value) == "number" and value >= low and value <= high and value
        or check.fail("pacile.loss.structure: value returned %s, which is outside the range from %s to %s",
          check.show(value), check.show(low), check.show(high))
    end,
    gain = settings.confidence and function(z, gains)
      return check.value("pacile.loss.structure: the result of confidence", settings.confidence(z, costs.of(gains)),
        check.number)
    end,
  }
end

---Embeds each row's answer, decodes ever noisier copies of that, and measures each output.
---@param structure pacile.Structure
---@param rows { y: any, x: string, items: integer }[]
---@return number[][] numbers
---@return string[] outputs
---@return { items: number[][][], trials: table[] } the calls of `decode` whose outputs are plain values
local function run(structure, rows)
  local numbers, outputs, calls, rng = {}, {}, { items = {}, trials = {} }, core.rng.new(1)
  for index, row in ipairs(rows) do
    local bytes, y = core.codec.from_base64(row.x), plain_values.read(row.y)
    local items = { x = core.matrix.unpack(bytes, row.items, #bytes // 8 // row.items) }
    local targets = parts.targets(structure, y, items)
    numbers[index], calls.items[index] = table.move(targets, 1, #targets, 1, {}), items.x:to_table()
    for trial = 1, TRIALS do
      local gains = {}
      for place, target in ipairs(targets) do
        gains[place] = target * (TRIALS - trial) / TRIALS + targets[rng:integer(1, #targets)] * trial / TRIALS
      end
      local z = structure.decode(vector.falling(gains, 0), gains, items, true)
      outputs[#outputs + 1] = plain_values.fingerprint(z)
      table.insert(numbers[index], structure.value(z, y))
      local confidence = structure.gain and structure.gain(z, gains, items)
      table.insert(numbers[index], confidence or 0)
      calls.trials[#calls.trials + 1] = plain_values.write(z)
        and { row = index, gains = gains, output = z, confidence = confidence } or nil
    end
  end
  return numbers, outputs, calls
end

---@param y any[]
---@param raw? pacile.Raw
---@return table[]
local function probed_rows(y, raw)
  local rows, column = {}, raw and raw.items and raw.items[1] or {}
  for row = 1, math.min(#column, ROWS_SEARCHED) do
    local count, width = column[row].x:shape()
    local answer = #rows < PROBED_ROWS and (count * width <= MOST_PROBED_CELLS or not rows[1])
      and plain_values.write(y[row])
    rows[#rows + 1] = answer and { y = answer, x = core.codec.to_base64(column[row].x:pack()), items = count } or nil
  end
  return rows
end

---@param given table
---@return pacile.Loss
return function(given)
  local settings = check.settings("pacile.loss.structure", given, VALIDATORS)
  local structure, loss = structure_of(settings), nil
  loss = protocol.new(parts.define(structure, {
    name = settings.name,
    title = settings.name .. " loss",
    output = "items",
    range = settings.range,
    reads_rows = true,
    with_dimension = function()
      return loss
    end,
    export = function()
      return runtime_module.new(RUNTIME, { part = "decode" })
    end,
    export_confidence = function()
      return runtime_module.new(RUNTIME, { part = "confidence" })
    end,
    export_use = function(record)
      local functions = { "decode", settings.confidence and "confidence" }
      return runtime_module.new(RUNTIME,
        check.merge(select(3, run(structure, record.probes.rows)), { part = "use", functions = functions })), functions
    end,
    probe = {
      pick = probed_rows,
      run = function(rows)
        return catch(run, structure, rows)
      end,
    },
  }))
  return loss
end
