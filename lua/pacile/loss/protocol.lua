-- What a loss is: a sealed object for users, and behind it a definition that the library works with.
local check = require "pacile.support.check"
local core = require "pacile.core"
local sealed = require "pacile.support.sealed"

---Its functions work on whole batches, and raise on an answer, output or score that the loss does not take.
---@class pacile.LossDefinition
---@field name string
---@field title string words for a certificate
---@field dimension integer nil while there is `adapt`
---@field c_delta number?
---@field range number[]
---@field output string the name of a kind of answers
---@field check fun(y: pacile.Answers)
---@field check_data? fun(data: pacile.Data) raises on training answers that would pass as numbers, but mean otherwise
---@field embed fun(y: pacile.Answers): pacile.Matrix
---@field embed_output fun(z: pacile.Answers): pacile.Matrix
---@field decode fun(scores: pacile.Matrix): pacile.Answers
---@field values fun(z: pacile.Answers, y: pacile.Answers): pacile.Matrix one column
---@field plain fun(z: pacile.Answers, row: integer): any
---Targets, basis and offset, with embed(y) = targets · basis + offset. A nil basis is the identity.
---@field coordinates fun(y: pacile.Answers): pacile.Matrix, pacile.Matrix?, pacile.Matrix?
---The same with far fewer targets, which give the embedding only roughly. Its scores may be narrow.
---@field compact_coordinates? fun(y: pacile.Answers): pacile.Matrix, pacile.Matrix, pacile.Matrix
---Narrow scores leave out zeros at their end. This is the least width that the loss takes, from a given one up.
---@field narrow_width? fun(width: integer): integer
---@field class_probabilities? fun(scores: pacile.Matrix): pacile.Matrix each class's, as the scores estimate it
---@field label_scores? fun(scores: pacile.Matrix): pacile.Matrix
---A row's loss when its answer also has `count` tags, or a class, that y has no place for. Without them
---it is `value`.
---@field with_unseen? fun(z: pacile.Answers, y: pacile.Answers, row: integer, count: integer, value: number): number
---The constant output with the least weighted loss on these answers, where decoding their mean embedding is not that.
---@field best_constant? fun(y: pacile.Answers, weights: pacile.Matrix): pacile.Answers? one row; nil if there is none
---@field listed? boolean its answers and outputs are lists, not matrices
---@field reads_rows? boolean its decoder sees the features, and not only the scores
---@field export? fun(loss: pacile.LossDefinition): pacile.RuntimeModule see model/export/outputs.lua
---@field confidence? fun(scores: any): pacile.Matrix how sure each output is, for a loss with no embedding
---@field export_confidence? fun(): pacile.RuntimeModule the same in an exported model
---For a user's loss that is exported: what takes its functions from the host, and their names.
---@field export_use? fun(record: table): pacile.RuntimeModule, string[]
---@field continuous? boolean its outputs have no ties to break
---@field levels? integer the number of classes, if their order matters
---@field meaning? string what the loss is, where its name could mislead
---@field warning? string for its certificates
---@field output_kernel? { measured: pacile.Loss, kernel: pacile.KernelSettings, candidates: pacile.Matrix }
---@field binary boolean every value is 0 or 1 by definition
---@field labelwise? pacile.Labelwise
---@field counts_errors boolean the loss is labelwise, and is the share of wrong labels
---@field adapt? fun(y: pacile.Answers): pacile.Loss for a loss that must see training answers before it embeds
---@field adapts_to? fun(settings: table): boolean whether `adapt` could give a built-in loss of these settings
---@field settings? table what rebuilds a built-in loss
---@field lacks_embed_output? boolean a user's loss was defined without it
---@field candidates? any[] the outputs of a custom loss
---@field with_dimension? fun(dimension: integer): pacile.Loss for a user's loss that did not state one

---A sum over labels with the Hamming φ, where label j is predicted exactly when
---false_positive[j] · g_j0 − false_negative[j] · g_j1 > 0.
---@class pacile.Labelwise
---@field weights number[] they sum to 1
---@field false_positive number[]
---@field false_negative number[]

local protocol = {}

local class ---@type pacile.Class

---@param value any
---@return boolean
local function is_flat(value)
  return type(value) == "table" and type(rawget(value, 1)) == "number"
end

---Answers or outputs as the definition takes them. A flat list is one row, or a column of classes.
---@param definition pacile.LossDefinition
---@param given any
---@param what string
---@return pacile.Answers
local function batch_of(definition, given, what)
  if definition.output == "value" or definition.listed then
    return given
  end
  local is_column = definition.output == "class" or definition.plain == core.loss.cell
  if is_column and (type(given) == "number" or is_flat(given)) then
    return core.matrix.column(type(given) == "number" and { given } or given, what)
  end
  return core.matrix.from(is_flat(given) and { given } or given, what)
end

local methods = {}

function methods:value(z, y)
  local definition = class.state(self)
  if definition.output == "value" or definition.listed then
    z, y = { z }, { y }
  end
  local values = definition.values(batch_of(definition, z, "z"), batch_of(definition, y, "y"))
  local rows = values:shape()
  if rows ~= 1 then
    check.fail("loss:value takes one output and one answer, not %d of each", rows)
  end
  return values:get(1, 1)
end

function methods:embed(y)
  local definition = class.state(self)
  return definition.embed(batch_of(definition, y, "y"))
end

function methods:embed_output(z)
  local definition = class.state(self)
  return definition.embed_output(batch_of(definition, z, "z"))
end

function methods:decode(scores)
  local definition, rows = class.state(self), core.matrix.from(is_flat(scores) and { scores } or scores, "the scores")
  if definition.narrow_width and select(2, rows:shape()) ~= definition.dimension then
    check.fail("the scores must have %d columns for this loss, not %d", definition.dimension, select(2, rows:shape()))
  end
  return definition.decode(rows)
end

class = sealed.class {
  name = "loss",
  fields = { "name", "dimension", "c_delta", "range" },
  methods = methods,
  advice = "make a new one",
  describe = function(definition)
    return definition.title .. (definition.dimension and (" (dimension %d)"):format(definition.dimension) or "")
  end,
}

protocol.validator = check.validator("a loss from pacile.loss", class.validator.accepts)

---@type fun(loss: pacile.Loss): pacile.LossDefinition
protocol.of = class.state

---Seals a definition. Where it says nothing, its range is [0, 1] and it declares no shortcut.
---@param definition table
---@return pacile.Loss
function protocol.new(definition)
  return class.new(check.merge({ range = { 0, 1 }, binary = false, counts_errors = false }, definition))
end

---Raises, stating the size, unless one row of an embedding fits in a matrix and in memory.
---@param dimension number a float, where an integer could wrap
---@param whose string
---@return integer dimension
function protocol.check_dimension(dimension, whose)
  local what = ("one row of the embedding of %s, with %s dimensions,"):format(whose, core.format_number(dimension))
  if dimension > 0x7fffffff then
    check.fail("%s would take %s GB, and a matrix has fewer than 2^31 columns", what,
      core.format_number(8 * dimension / 1e9, "g", 4))
  end
  core.check_memory(8 * dimension, what)
  return math.floor(dimension)
end

return protocol
