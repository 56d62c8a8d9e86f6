-- Fitted feature steps. Each is a plain table with a kind, and each kind defines itself here.
local check = require "pacile.support.check"
local operations = require "pacile.math.operations"

local steps = {}

---@class pacile.Step
---@field kind string
---@field [string] any

---What a model's raw rows are like.
---@class pacile.RawShape
---@field width integer of raw.x
---@field schema pacile.Schema

---The raw rows of a model that is being lowered.
---@class pacile.LoweredRaw
---@field x pacile.Operation
---@field schema pacile.Schema

---@class pacile.StepKind
---@field saved table<string, pacile.Validator> its fields in a file
---It changes neither x nor raw, and treats each row on its own. It may give the raw rows for the steps after it.
---@field apply fun(step: pacile.Step, x: pacile.M, raw: pacile.Raw, progress?: function): pacile.M, pacile.Raw?
---The output's width, or false if the input does not fit: a file's step is applied only once it has passed this.
---It may give the raw shape for the steps after it, and the cells that a row takes if those are not its width.
---@field width fun(step: pacile.Step, width: integer, raw: pacile.RawShape): integer|false, pacile.RawShape?, integer?
---With `fit`, it makes the constructor of this name in pacile.features.
---@field validators? table<string, pacile.Validator>
---@field fit? fun(x: pacile.Matrix, settings: table, raw: pacile.Raw, progress?: function): pacile.Step
---@field store? fun(step: pacile.Step): table what a file keeps, if not the step as it is
---@field restore? fun(stored: table): pacile.Step the reverse
---@field probe? fun(step: pacile.Step): pacile.Matrix[] what the user's functions in it give on a fixed input
---The same as operations, unless it gives nil. A step that is not lowered is applied in Lua, and exported by `export`.
---@field lower? fun(step: pacile.Step, x: pacile.Operation, raw: pacile.LoweredRaw): pacile.Operation?, table?
---@field export? fun(step: pacile.Step, scoring: table): pacile.RuntimeModule see model/export/scoring.lua

---@type table<string, pacile.StepKind>
local KINDS = {}
steps.kinds = KINDS

---@param list pacile.Step[]
---@param x pacile.Matrix with no missing cell
---@param raw? pacile.Raw the same rows as they came; x alone by default
---@param progress? pacile.ProgressFunction
---@return pacile.Matrix
---@return pacile.Raw
function steps.apply(list, x, raw, progress)
  raw = raw or { x = x }
  for _, step in ipairs(list) do
    local output, anew = KINDS[step.kind].apply(step, x, raw, progress)
    x, raw = output, anew or raw
  end
  return x, raw
end

---Raises if a step does not fit the one before it.
---@param list pacile.Step[]
---@param width integer
---@param raw pacile.RawShape
---@return integer[] widths of the input, and after each step
---@return integer widest the most cells that a row takes in any step
function steps.widths(list, width, raw)
  local widths, widest = { width }, 0
  for index, step in ipairs(list) do
    local output, anew, cells = KINDS[step.kind].width(step, widths[index], raw)
    if not output then
      check.fail("feature step %d (%s) does not take rows of %d features", index, step.kind, widths[index])
    end
    ---@cast output integer
    widths[index + 1], raw, widest = output, anew or raw, math.max(widest, cells or output)
  end
  return widths, widest
end

---The steps as operations.
---@param list pacile.Step[]
---@param x pacile.Operation
---@param raw pacile.LoweredRaw
---@return pacile.Operation
---@return pacile.LoweredRaw
function steps.lower(list, x, raw)
  for _, step in ipairs(list) do
    local kind, output, anew = KINDS[step.kind], nil, nil
    if kind.lower then
      output, anew = kind.lower(step, x, raw)
    end
    x = output or operations.step(step, x, raw.x,
      kind.width(step, x.width, { width = raw.x.width, schema = raw.schema }) --[[@as integer]])
    raw = anew or raw
  end
  return x, raw
end

---One list of the items of all the given ones.
---@generic T
---@param ... T[]
---@return T[]
function steps.chain(...)
  local all = {}
  for _, list in ipairs { ... } do
    table.move(list, 1, #list, #all + 1, all)
  end
  return all
end

---@param list pacile.Step[]
---@return pacile.Matrix[]
function steps.probes(list)
  local probes = {}
  for _, step in ipairs(list) do
    local probe = KINDS[step.kind].probe
    probes = probe and steps.chain(probes, probe(step)) or probes
  end
  return probes
end

---The steps as a file keeps them.
---@param list pacile.Step[]
---@return table[]
function steps.store(list)
  local stored = {}
  for index, step in ipairs(list) do
    local store = KINDS[step.kind].store
    stored[index] = store and store(step) or step
  end
  return stored
end

---Takes a list of steps from a saved file.
steps.saved = check.list_of(check.variant("a known feature step", "kind", KINDS))

return steps
