-- The step that runs trees: link(offset + scale · Σ leaves). Its bins and trees are bytes, in the forms of
-- src/core/trees/binning.h and rule.h, and are checked whenever a step is made.
local check = require "pacile.support.check"
local core = require "pacile.core"
local envelope = require "pacile.support.envelope"
local operations = require "pacile.math.operations"
local steps = require "pacile.features.steps"

local trees = {}

---@class pacile.TreeStep: pacile.Step
---@field columns integer of the rows that it takes
---@field reads_raw boolean it takes the raw rows, with their missing cells
---@field bins string
---@field trees string
---@field link pacile.Link
---@field offset pacile.Matrix one row
---@field scale number
---@field ensemble pacile.Ensemble

---@param parts table a step without its kind and its ensemble
---@return pacile.TreeStep
function trees.step(parts)
  local binning = core.trees.binning(parts.bins, parts.columns)
  local ensemble = core.trees.ensemble(binning, parts.trees, parts.link, parts.offset, parts.scale)
  return check.merge(parts, { kind = "trees", ensemble = ensemble })
end

local FLOAT_SIZE = 4

---A file keeps the trees in the parts of src/core/trees/parts.h. Formats 1 and 2 kept them whole.
---@param step pacile.Step
---@return table
local function store(step)
  local stored = check.merge(step, { bins = envelope.store_bytes(step.bins), parts = {} })
  local parts = { core.trees.to_parts(core.trees.binning(step.bins, step.columns), step.trees) }
  for index, part in ipairs(parts) do
    stored.parts[index] = envelope.store_bytes(part, index == #parts and FLOAT_SIZE or nil)
  end
  stored.trees, stored.ensemble = nil, nil
  return stored
end

---@param stored table
---@return pacile.TreeStep
local function restore(stored)
  local step, parts = check.merge(stored), stored.parts or {}
  if #parts ~= (stored.trees and 0 or 4) then
    check.fail("a step of trees must have them whole, or in four parts")
  end
  step.trees = stored.trees or core.trees.from_parts(core.trees.binning(step.bins, step.columns), table.unpack(parts))
  step.parts = nil
  return trees.step(step)
end

steps.kinds.trees = {
  saved = {
    columns = check.required(check.whole(0)),
    reads_raw = check.required(check.boolean),
    bins = check.required(envelope.bytes),
    trees = envelope.bytes,
    parts = check.list_of(envelope.bytes),
    link = check.required(check.one_of("identity", "logistic", "softmax")),
    offset = check.required(envelope.dense),
    scale = check.required(check.number),
  },
  restore = restore,
  store = store,
  lower = function(step, x, raw)
    return operations.trees(step.reads_raw and raw.x or x, step --[[@as pacile.TreeStep]])
  end,
  apply = function(step, x, raw)
    return step.ensemble:predict(step.reads_raw and raw.x or x)
  end,
  width = function(step, width, raw)
    local outputs = select(2, step.offset:shape())
    -- A block of rows should take only a moment, so each tree counts as a cell.
    return step.columns == (step.reads_raw and raw.width or width) and outputs, nil, outputs + step.ensemble:count()
  end,
}

return trees
