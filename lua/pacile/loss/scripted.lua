-- Losses written in Lua. Their loops are in Lua too, so that the user's functions can yield.
local check = require "pacile.support.check"
local core = require "pacile.core"
local plain_values = require "pacile.support.plain_values"
local protocol = require "pacile.loss.protocol"

local scripted = {}

---Answers or outputs as a list of Lua values. A row of a matrix is a flat list, or a number if it has one cell.
---@param batch any
---@param what string
---@return any[]
function scripted.list_of(batch, what)
  if check.is_list(batch) then
    return batch
  elseif not core.matrix.is_matrix(batch) then
    check.fail("%s must be a list of values or a matrix, not %s", what, check.show(batch))
  end
  local dense = batch:is_sparse() and batch:to_dense() or batch
  local rows, columns = dense:shape()
  local list, read = {}, columns == 1 and core.loss.cell or core.loss.row
  for row = 1, rows do
    list[row] = read(dense, row)
  end
  return list
end

---Wraps a user's Δ so that it refuses a value outside the range, on which certificates rest.
---@param value fun(z: any, y: any): any
---@param range number[]
---@return fun(z: any, y: any, row: integer): number
local function within(value, range)
  local low, high = range[1], range[2]
  return function(z, y, row)
    local result = value(z, y)
    if type(result) ~= "number" or not (result >= low and result <= high) then
      check.fail("the loss gave %s for row %d, which is not in its range of %s to %s", check.show(result), row,
        check.show(low), check.show(high))
    end
    return result
  end
end

---A matrix of the vectors that a function gives for each value.
---@param list any[]
---@param vector_of fun(value: any, row: integer): any
---@param dimension integer? that of the first vector by default
---@param what string
---@return pacile.Matrix
local function stack_vectors(list, vector_of, dimension, what)
  local BLOCK_CELLS = 1 << 14
  local blocks, block = {}, {}
  local function check_memory()
    core.check_memory(8.0 * #list * dimension, ("an embedding of %d rows and %d dimensions"):format(#list, dimension))
  end
  if dimension then
    check_memory()
  end
  for row = 1, #list do
    local vector = vector_of(list[row], row)
    if not check.is_list(vector) or rawlen(vector) == 0 or rawlen(vector) ~= (dimension or rawlen(vector)) then
      check.fail("%s must return a flat list of %s numbers, but did not for row %d", what, dimension or "some", row)
    elseif not dimension then
      dimension = rawlen(vector)
      check_memory()
    end
    -- The function may reuse its table.
    block[#block + 1] = table.move(vector, 1, rawlen(vector), 1, {})
    if #block * dimension >= BLOCK_CELLS or row == #list then
      blocks[#blocks + 1], block = core.matrix.from(block, "what " .. what .. " returned"), {}
    end
  end
  local matrix = #list == 0 and core.matrix.zeros(0, dimension or 0) or core.matrix.stack(blocks)
  core.matrix.check_cells(matrix, "what " .. what .. " returned")
  return matrix
end

---Completes the definition of a loss on Lua values.
---@param value fun(z: any, y: any, row: integer): number
---@param definition table
---@return pacile.Loss
local function seal(value, definition)
  definition.output, definition.title, definition.coordinates = "value", definition.name .. " loss", definition.embed
  function definition.check(y)
    scripted.list_of(y, "y")
  end
  function definition.values(z, y)
    local outputs, answers, values = scripted.list_of(z, "z"), scripted.list_of(y, "y"), {}
    if #outputs ~= #answers then
      check.fail("there are %d predictions for %d answers", #outputs, #answers)
    end
    for row = 1, #answers do
      values[row] = value(outputs[row], answers[row], row)
    end
    return core.matrix.column(values)
  end
  function definition.plain(z, row)
    return z[row]
  end
  return protocol.new(definition)
end

local name = check.validator("a short name on one line", function(value)
  return type(value) == "string" and #value > 0 and #value <= 80 and not value:find("[\0-\31\127]")
end)
local range = check.default(check.range, { 0, 1 })

local CUSTOM_VALIDATORS = {
  name = check.default(name, "custom"),
  range = range,
  loss = check.required(check.callback),
  candidates = check.required(check.validator("a list of at least one output", function(value)
    return check.is_list(value) and rawlen(value) > 0
  end)),
}

---Any loss over a list of candidate outputs. φ(y) lists each candidate's loss, and ψ marks a candidate.
---@param given { loss: (fun(z: any, y: any): number), candidates: any[], range?: number|number[], name?: string }
---@return pacile.Loss
function scripted.custom(given)
  local settings = check.settings("pacile.loss.custom", given, CUSTOM_VALIDATORS)
  local count, value = rawlen(settings.candidates), within(settings.loss, settings.range)
  local candidates = table.move(settings.candidates, 1, count, 1, {})
  local first_largest = core.loss.functions("multiclass", count).decode
  local definition =
    { name = settings.name, range = settings.range, dimension = count, c_delta = 1, candidates = candidates }

  function definition.embed(y)
    local losses = {}
    return stack_vectors(scripted.list_of(y, "y"), function(answer, row)
      for index = 1, count do
        losses[index] = value(candidates[index], answer, row)
      end
      return losses
    end, count, "the loss")
  end

  function definition.embed_output(z)
    local outputs = scripted.list_of(z, "z")
    local marks = core.matrix.zeros(#outputs, count)
    for row = 1, #outputs do
      local index = plain_values.find(candidates, outputs[row])
      if not index then
        check.fail("row %d of z is not among this loss's outputs", row)
      end
      marks:set(row, index --[[@as integer]], 1)
    end
    return marks
  end

  function definition.decode(scores)
    core.matrix.check_cells(scores, "the scores")
    local outputs = scripted.list_of(first_largest(-scores), "z")
    for row, index in ipairs(outputs) do
      outputs[row] = candidates[index]
    end
    return outputs
  end

  return seal(value, definition)
end

local DEFINE_VALIDATORS = {
  name = check.default(name, "user-defined"),
  range = range,
  embed = check.required(check.callback),
  decode = check.required(check.callback),
  value = check.required(check.callback),
  embed_output = check.callback,
  dimension = check.count,
  c_delta = check.positive,
}

---@param settings table
---@param scores pacile.Matrix
---@return any[]
local function decode_rows(settings, scores)
  local rows, columns = scores:shape()
  if columns ~= (settings.dimension or columns) then
    check.fail("the scores must have %d columns for this loss, not %d", settings.dimension, columns)
  end
  core.matrix.check_cells(scores, "the scores")
  local outputs = {}
  for row = 1, rows do
    outputs[row] = settings.decode(scores:row(row))
    if outputs[row] == nil then
      check.fail("the loss's decode returned nil for row %d", row)
    end
  end
  return outputs
end

---A loss with the user's own embedding and decoder. Each function takes one answer, pair or row of scores.
---@param given pacile.DefinedLossSettings
---@return pacile.Loss
function scripted.define(given)
  local settings = check.settings("pacile.loss.define", given, DEFINE_VALIDATORS)
  local definition =
    { name = settings.name, range = settings.range, dimension = settings.dimension, c_delta = settings.c_delta }

  ---@param setting "embed"|"embed_output"
  ---@param what string
  local function on_batches(setting, what)
    return function(batch)
      local vector_of = settings[setting] or check.fail("this loss was defined without %s", setting)
      return stack_vectors(scripted.list_of(batch, what), function(value)
        return vector_of(value)
      end, settings.dimension, "the loss's " .. setting)
    end
  end
  definition.embed, definition.embed_output = on_batches("embed", "y"), on_batches("embed_output", "z")
  definition.lacks_embed_output = not settings.embed_output

  function definition.decode(scores)
    return decode_rows(settings, scores)
  end

  if not settings.dimension then
    function definition.with_dimension(dimension)
      return scripted.define(check.merge(settings, { dimension = dimension }))
    end
    function definition.adapt(y)
      return definition.with_dimension(select(2, definition.embed({ scripted.list_of(y, "y")[1] }):shape()))
    end
  end
  return seal(within(settings.value, settings.range), definition)
end

return scripted
