-- A model's program: its steps and scorer as operations that C runs. Every prediction is made by it, so a
-- certificate measures what `answer` runs. It is derived when first needed, and never saved.
local core = require "pacile.core"
local operations = require "pacile.math.operations"
local scorers = require "pacile.model.scorers"
local steps = require "pacile.features.steps"

local program = {}

---@class pacile.Program
---@field first_steps pacile.Step[] those that Lua applies: up to the last one that C can't run
---@field code? pacile.core.Program the rest. Without it, the scorer's own Lua code follows the steps
---@field is_whole boolean C runs all of it
---@field reads_raw? boolean the code takes the raw rows
---@field steps pacile.Step[] all the model's
---@field fill pacile.Matrix

---@param state pacile.ModelState
---@return pacile.Operation features
---@return pacile.LoweredRaw
function program.inputs(state)
  local raw = operations.input("raw", state.widths[1], state.schema.width)
  return operations.fill(raw, state.fill), { x = raw, schema = state.schema }
end

---@param state pacile.ModelState
---@return pacile.Program
local function lowered(state)
  local made = { first_steps = state.steps, is_whole = false, steps = state.steps, fill = state.fill }
  local lower = scorers.of(state.head).lower
  if not lower then
    return made
  end
  local in_lua, x, raw = 0, program.inputs(state)
  for index, step in ipairs(state.steps) do
    x, raw = steps.lower({ step }, x, raw)
    if x.needs_lua then
      in_lua, x = index, operations.input("features", x.width)
      raw = { x = operations.input("raw", raw.x.width), schema = raw.schema }
    end
  end
  made.first_steps, made.is_whole = table.move(state.steps, 1, in_lua, 1, {}), in_lua == 0
  local list = operations.in_order(lower(state.head, x))
  for _, operation in ipairs(list) do
    made.reads_raw = made.reads_raw or operation.kind == "raw"
  end
  made.code = core.program.new(list)
  return made
end

-- Models that differ only in their rule or certificate share a program.
local by_head = setmetatable({}, { __mode = "k" })

---@param state pacile.ModelState
---@return pacile.Program
function program.of(state)
  local made = by_head[state.head]
  if not (made and made.steps == state.steps and rawequal(made.fill, state.fill)) then
    made = lowered(state)
    by_head[state.head] = made
  end
  return made
end

return program
