-- A loss in a saved model: a built-in one by its settings, and a user's by its probes.
local catalog = require "pacile.loss.catalog"
local catch = require "pacile.support.catch"
local check = require "pacile.support.check"
local core = require "pacile.core"
local envelope = require "pacile.support.envelope"
local json = require "pacile.support.json"
local kernel = require "pacile.math.kernel"
local output_kernel = require "pacile.loss.output_kernel"
local probes = require "pacile.loss.probes"
local protocol = require "pacile.loss.protocol"
local scripted = require "pacile.loss.scripted"
local sealed = require "pacile.support.sealed"
local structure = require "pacile.loss.structure"

local store = {}

---A table that survives JSON.
---@param loss pacile.Loss
---@param y? pacile.Answers the training answers; without them, a custom loss is probed on its candidates
---@param raw? pacile.Raw their rows
---@return table description
function store.describe(loss, y, raw)
  local definition = protocol.of(loss)
  local wrapped = definition.output_kernel
  if wrapped then
    local description = store.describe(wrapped.measured, y)
    description.output_kernel = { kernel = wrapped.kernel, candidates = wrapped.candidates }
    return description
  elseif definition.settings then
    return { name = definition.name, settings = sealed.copy(definition.settings) }
  end
  return {
    name = definition.name,
    dimension = definition.dimension or definition.probe and 1,
    range = sealed.copy(definition.range),
    probes = probes.record(definition, y or definition.candidates or {}, raw),
  }
end

---@param given pacile.LossDefinition
---@param saved pacile.LossDefinition
---@return boolean
local function is_same_builtin(given, saved)
  if given.name ~= saved.name or not given.settings then
    return false
  end
  if given.adapt then
    return given.adapts_to(saved.settings)
  end
  return json.encode(given.settings) == json.encode(saved.settings)
end

---A loss that differs from the saved one can still decode the model's scores, if it has their dimension.
---@param given pacile.Loss
---@param dimension integer
---@return pacile.Loss? loss
---@return string? problem
local function fitting(given, dimension)
  local definition = protocol.of(given)
  if definition.with_dimension then
    return definition.with_dimension(dimension)
  elseif definition.dimension ~= dimension then
    return nil, ("the model's loss has dimension %d, and the given %s does not"):format(dimension, definition.title)
  end
  return given
end

---@param description table
---@param given pacile.Loss?
---@return pacile.Loss?, boolean|string
local function restore_builtin(description, given)
  local construct = catalog.constructors[description.name]
  if not construct then
    return nil, ("its loss, %s, is not one that this version has"):format(check.show(description.name))
  end
  local made, loss = catch(construct, description.settings)
  if not made then
    return nil, "its loss is damaged: " .. tostring(loss):gsub("^.-:%d+: ", "")
  end
  local saved = protocol.of(loss)
  if saved.adapt then
    return nil, "its loss is damaged: it lacks its outputs"
  elseif not given or is_same_builtin(protocol.of(given), saved) then
    return loss, true
  end
  local other, problem = fitting(given, saved.dimension)
  return other, problem or false
end

---@param description table
---@param given pacile.Loss?
---@return pacile.Loss?, boolean|string
local function restore_scripted(description, given)
  local range = description.range
  if not (check.count.accepts(description.dimension) and type(range) == "table" and check.range.accepts(range)) then
    return nil, "its loss is damaged: it lacks a dimension or a range"
  elseif not given then
    return nil, ("its loss, %s, is written in Lua and is not saved: pass it again, as { loss = ... }"):format(
      check.show(description.name))
  end
  local loss, problem = fitting(given, math.floor(description.dimension))
  if not loss then
    return nil, problem --[[@as string]]
  end
  local definition = protocol.of(loss)
  local same_range = definition.range[1] == range[1] and definition.range[2] == range[2]
  return loss, same_range and not definition.settings and probes.match(definition, description.probes)
end

---The loss that measures, without an output kernel's embedding.
---@param loss pacile.Loss
---@return pacile.Loss
local function measuring(loss)
  local wrapped = protocol.of(loss).output_kernel
  return wrapped and wrapped.measured or loss
end

local OUTPUT_KERNEL = {
  kernel = check.required(kernel.saved),
  candidates = check.required(check.either(check.validator("a matrix", core.matrix.is_matrix), envelope.dense)),
}

---@param description any from an untrusted file
---@param given pacile.Loss?
---@return pacile.Loss? loss
---@return boolean|string same whether it is the loss that was saved; or, without a loss, the problem
function store.restore(description, given)
  if type(description) ~= "table" or type(description.name) ~= "string" then
    return nil, "its loss is damaged: it has no name"
  end
  local restore = type(description.probes) == "table" and restore_scripted or restore_builtin
  if not description.output_kernel then
    return restore(description, given)
  end
  local saved = check.settings("its output kernel", description.output_kernel, OUTPUT_KERNEL)
  local loss, same = restore(description, given and measuring(given))
  return loss and output_kernel.wrap(loss, saved.kernel, saved.candidates), same
end

local function nothing()
  return {}
end

---A loss that does nothing, in the place of one that the user wrote in Lua.
---@param description any from an untrusted file
---@return pacile.Loss?
function store.stand_in(description)
  if type(description) ~= "table" or type(description.probes) ~= "table" then
    return nil
  end
  local is_on_items = description.probes.rows ~= nil
  local is_made, loss = catch(is_on_items and structure or scripted.define, { name = description.name,
    range = description.range, embed = nothing, decode = nothing, value = nothing,
    confidence = is_on_items and nothing or nil, dimension = not is_on_items and description.dimension or nil })
  return is_made and loss or nil
end

---Whether a loss is the one that a model was fitted with.
---@param given pacile.Loss
---@param own pacile.Loss the model's
---@param description table the model's
---@return boolean
function store.is_same(given, own, description)
  return given == own or select(2, store.restore(description, given)) == true
end

---Whether a user's loss no longer does what was recorded. A script can change its functions' state, or a candidate.
---@param loss pacile.Loss
---@param description table
---@return boolean
function store.has_changed(loss, description)
  local record = description.probes
  return record ~= nil and record.numbers ~= nil and not probes.match(protocol.of(measuring(loss)), record)
end

return store
