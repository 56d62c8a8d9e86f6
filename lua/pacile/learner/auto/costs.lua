-- What a member costs to keep and to run, and what it must gain in return.
local envelope = require "pacile.support.envelope"
local steps = require "pacile.features.steps"

local costs = {}

-- The share of the squared error that each must save.
costs.PRICE_OF_BYTE, costs.PRICE_OF_MICROSECOND = 0.003 / 1e6, 0.003 / 100
-- Trees take about this many times as many bytes while they grow as in a file.
costs.TREE_COMPRESSION = 3.5

local MICROSECONDS_PER_SPLIT, MICROSECONDS_PER_CELL, CELLS_PER_KERNEL_VALUE = 2e-3, 3e-4, 10

---@param list pacile.Step[]
---@return integer in a file
function costs.bytes(list)
  return #envelope.encode("steps", steps.store(list))
end

---A guess for one row. It is never measured, so the same rows give the same model.
---@param list pacile.Step[]
---@return number
function costs.microseconds(list)
  local total = 0
  for _, step in ipairs(list) do
    if step.ensemble then
      local trees, leaves = step.ensemble:count()
      total = total + MICROSECONDS_PER_SPLIT * trees * math.log(2 * (leaves + 1) / (trees + 1), 2)
    elseif step.centers then
      total = total + MICROSECONDS_PER_CELL
        * (step.centers:count_nonzero() + CELLS_PER_KERNEL_VALUE * step.centers:shape())
    elseif step.kind == "affine" then
      total = total + MICROSECONDS_PER_CELL * step.weights:count_nonzero()
    end
  end
  return total
end

return costs
