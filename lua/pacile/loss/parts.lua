-- A loss that is a sum over a row's parts: c(y) − Σ ψₚ(z) · tₚ(y). One scorer estimates each part's target t, and the
-- decoder takes the output with the most estimated gain. Outputs that tie count as the worst of them, so a bound holds
-- however ties fall, and whatever the order of the items has to do with the answer.
local check = require "pacile.support.check"
local core = require "pacile.core"
local costs = require "pacile.runtime.items.costs"
local listed = require "pacile.loss.listed"
local map = require("pacile.math.batch").map
local order_of = require "pacile.runtime.items.order"
local vector = require "pacile.runtime.math.vector"

---@class pacile.Structure
---@field is_answer fun(y: any): any
---@field answer string what an answer must be
---@field targets fun(y: any, items: pacile.ItemRow): number[]? one for each part; nil if the answer does not fit them
---It may use the order of the parts to break ties, unless there are none to break.
---@field decode fun(order: integer[], gains: number[], items: pacile.ItemRow, is_untied?: boolean): any
---@field value fun(z: any, y: any): number
---@field gain? fun(z: any, gains: number[], items: pacile.ItemRow): number what the output is expected to gain
---@field ranks_to? integer only so many of the best items count, and only their order

---@class pacile.LossDefinition
---@field parts? pacile.Structure for a loss on rows of items
---@field plain_batch? fun(outputs: any): any a batch of outputs as `model:predict` gives it

---An output with the scores that it came from.
---@class pacile.Decision
---@field output any
---@field scores pacile.PartScores
local Decision = {}

local parts = {}

---@param structure pacile.Structure
---@param y any
---@param items pacile.ItemRow
---@return number[]
function parts.targets(structure, y, items)
  local targets, count = structure.targets(y, items) or {}, items.x:shape()
  if #targets ~= count then
    check.fail("an answer does not fit its row of %d items: it must be %s", count, structure.answer)
  end
  return targets
end

---Of the outputs with the most estimated gain, the one with the least true gain.
---@param structure pacile.Structure
---@param scores pacile.PartScores
---@param y any
---@return any
function parts.worst_tie(structure, scores, y)
  local targets, total, nudged = parts.targets(structure, y, scores.items), 0, {}
  for _, target in ipairs(targets) do
    total = total + math.abs(target)
  end
  local step = total > 0 and costs.nudge(scores.gains) / total or 0
  for place, gain in ipairs(scores.gains) do
    nudged[place] = gain - step * targets[place]
  end
  return structure.decode(vector.falling(nudged, 0), nudged, scores.items, true)
end

local function plain(outputs, row)
  local output = outputs[row]
  if getmetatable(output) == Decision then
    return output.output
  end
  return output
end

local function plain_batch(outputs)
  local list = {}
  for row = 1, #outputs do
    list[row] = plain(outputs, row)
  end
  return list
end

---@param structure pacile.Structure
---@param own table the rest of the definition, with its `title` and `output`
---@return table definition
function parts.define(structure, own)
  local definition, as_list = listed.define(
    check.merge(own, { parts = structure, plain = plain, plain_batch = plain_batch }),
    "the %s is on rows of items: read the file with query, the column that joins its records into rows, or give items "
    .. "to pacile.data.new")

  function definition.check(y)
    for row, answer in ipairs(as_list(y)) do
      if not structure.is_answer(answer) then
        check.fail("under the %s, row %d of y must be %s", own.title, row, structure.answer)
      end
    end
  end

  ---@param scores pacile.PartScores[]
  function definition.decode(scores)
    return map(as_list(scores), function(each)
      local output = structure.decode(order_of(each), each.gains, each.items)
      return setmetatable({ output = output, scores = each }, Decision)
    end)
  end

  function definition.values(z, y)
    definition.check(y)
    if type(z) ~= "table" or #z ~= #y then
      check.fail("the outputs must be a list with one for each of the %d answers", #y)
    end
    local values = {}
    for row, answer in ipairs(y) do
      local worst = getmetatable(z[row]) == Decision and parts.worst_tie(structure, z[row].scores, answer)
      values[row] = structure.value(plain(z, row), answer)
      values[row] = worst and math.max(values[row], structure.value(worst, answer)) or values[row]
    end
    return core.matrix.column(values)
  end

  definition.confidence = structure.gain and function(scores, decisions)
    return core.matrix.column(map(scores, function(each, row)
      return structure.gain(plain(decisions, row), each.gains, each.items)
    end))
  end
  return definition
end

return parts
