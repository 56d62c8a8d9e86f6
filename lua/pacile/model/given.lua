-- The scorer of a model that holds only a rule. It passes on another model's outputs and scores, which come from a
-- row's own columns or from the user's predictor. Scores stay on their own scale, and are never rounded.
local batch = require "pacile.math.batch"
local by_scores = require "pacile.runtime.by_scores"
local check = require "pacile.support.check"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local inputs = require "pacile.data.inputs"
local layout = require "pacile.data.layout"
local protocol = require "pacile.loss.protocol"
local runtime_module = require "pacile.support.runtime_module"
local spelling = require "pacile.data.spelling"

local matrix = core.matrix

local given = {}

---@class pacile.GivenColumns
---@field predicted? integer[] columns of x
---@field places? integer[] the class or label that each stands for, if they are indicators
---@field scores? integer[] columns of x

---@param schema pacile.Schema
---@return pacile.GivenColumns
local function columns_in(schema)
  local by_name, found = {}, {}
  for _, name, first, categories in layout.features(schema) do
    by_name[name] = { first = first, values = categories and categories.values }
  end
  for field, role in next, { predicted = "predicted", scores = "score" } do
    for _, name in ipairs(schema.given[role] or {}) do
      local column = by_name[name] or check.fail("the model lacks its column %s", check.show(name))
      ---@cast column { first: integer, values?: string[] }
      local find = column.values and spelling.finder(schema.classes or schema.labels or {}, not schema.classes)
      found[field], found.places = found[field] or {}, found.places or find and {}
      for offset, value in ipairs(column.values or { name }) do
        table.insert(found[field], column.first + offset - 1)
        if find then
          table.insert(found.places, find(value) or check.fail("the prediction %s is no answer", check.show(value)))
        end
      end
    end
  end
  return found
end

local known_columns = setmetatable({}, { __mode = "k" })

---@param schema pacile.Schema
---@return pacile.GivenColumns
local function columns_of(schema)
  known_columns[schema] = known_columns[schema] or columns_in(inputs.columns(schema))
  return known_columns[schema]
end

---@param state pacile.ModelState
---@param raw pacile.Raw
---@param columns integer[]
---@param what string
---@return pacile.Matrix
local function cells_of(state, raw, columns, what)
  local cells = batch.dense_columns(inputs.cells(state.schema, raw), columns)
  if matrix.check_cells(cells, "x", true) > 0 then
    check.fail("a row has no %s; fill it in, as leaving such rows out would flatter the model", what)
  end
  return cells
end

---@param state pacile.ModelState
---@param raw pacile.Raw
---@param method string
---@return any
local function ask_predictor(state, raw, method)
  local data = dataset.wrap { x = raw.x, schema = state.schema, inputs = inputs.map(raw, function(column)
    return column
  end) }
  return state.head.predictor[method](state.head.predictor, dataset.has_inputs(data) and data or raw.x)
end

---@param state pacile.ModelState
---@return boolean
function given.has_scores(state)
  local predictor = state.head.predictor
  if predictor then
    return (predictor.scores or predictor.probabilities) ~= nil
  end
  return state.schema.given.score ~= nil
end

---@param state pacile.ModelState
---@param raw pacile.Raw
---@return pacile.Matrix one column, or one for each class, label or item
local function scores_of(state, raw)
  local predictor = state.head.predictor
  if not given.has_scores(state) then
    check.fail(predictor and "this goal needs scores, so the predictor needs a method scores(x) or probabilities(x)"
      or "this goal needs the model's scores: name their columns in score")
  elseif not predictor then
    return cells_of(state, raw, columns_of(state.schema).scores, "score")
  end
  local scores = ask_predictor(state, raw, state.head.predictor.scores and "scores" or "probabilities")
  scores = type(scores) == "table" and type(scores[1]) == "number" and matrix.column(scores, "the scores")
    or matrix.from(scores, "the scores"):to_dense():copy()
  matrix.check_cells(scores, "the scores")
  if scores:shape() ~= raw.x:shape() then
    check.fail("the predictor gave %d rows of scores for %d rows", scores:shape(), (raw.x:shape()))
  end
  return scores
end

---The scores that an output needs: one for each class, label or item.
---@param state pacile.ModelState
---@return integer
local function answers_of(state)
  local loss = protocol.of(state.loss)
  return loss.output == "class" and loss.dimension or state.schema.outputs
end

---@param state pacile.ModelState
---@param raw pacile.Raw
---@return pacile.Matrix
local function best_by_scores(state, raw)
  local loss, scores = protocol.of(state.loss), scores_of(state, raw)
  local rows, width = scores:shape()
  if width ~= answers_of(state) or loss.output == "quantity" or loss.output == "labels" and not loss.settings.k then
    check.fail("these scores do not say what the model predicts: name those columns in predicted, or ask for a "
      .. "threshold by the goal recall, precision or false_positive_rate")
  elseif loss.output == "class" then
    return core.loss.functions("multiclass", width).decode(scores)
  end
  local outputs = {}
  for row = 1, rows do
    outputs[row] = by_scores(loss.output, scores:row(row), loss.settings.k)
  end
  return matrix.new(outputs)
end

---@param state pacile.ModelState
---@param raw pacile.Raw
---@return pacile.Matrix
local function predicted_cells(state, raw)
  local columns, moves = columns_of(state.schema), {}
  local cells = cells_of(state, raw, columns.predicted, "prediction")
  if not columns.places then
    return cells
  elseif state.schema.classes then
    local classes = cells * matrix.column(columns.places)
    if classes:min() == 0 then
      check.fail("a row's prediction is missing, or is no class of the model's")
    end
    return classes
  end
  for index, place in ipairs(columns.places) do
    moves[index] = { [place] = 1 }
  end
  return (cells * matrix.sparse(moves, state.schema.outputs)):to_dense()
end

---@param state pacile.ModelState
---@param raw pacile.Raw
---@return any
local function decode(state, raw)
  local loss, schema, kind, outputs = protocol.of(state.loss), state.schema, inputs.of(state.schema), {}
  if state.head.predictor then
    outputs = ask_predictor(state, raw, "predict")
    return (loss.output == "value" or loss.listed) and outputs
      or dataset.checked_answers(outputs, raw.x:shape(), "the predictions")
  elseif not (schema.given.row_loss or kind.given) then
    return (schema.given.predicted and predicted_cells or best_by_scores)(state, raw)
  end
  for row = 1, raw.x:shape() do
    outputs[row] = not kind.given or kind.given(schema, raw[kind.name][1][row])
  end
  return outputs
end

---@param state pacile.ModelState
---@param raw pacile.Raw
---@return pacile.Matrix
local function confidences(state, raw)
  local scores, wanted = scores_of(state, raw), answers_of(state)
  local width = select(2, scores:shape())
  if width ~= wanted and not (width == 1 and wanted == 2 and state.rule.positive) then
    check.fail("this goal needs a score for each of the %d classes or labels, in their order, not %d", wanted, width)
  end
  return scores
end

---How sure each guess is: the one score or its distance from the rule's `cut`, or the guessed class's score.
---@param state pacile.ModelState
---@param raw pacile.Raw
---@param guesses any
---@return number[]
function given.confidence(state, raw, guesses)
  local scores, values = scores_of(state, raw), {}
  local width = select(2, scores:shape())
  if width == 1 then
    values = scores:column(1)
    for row, score in ipairs(state.rule.cut and values or {}) do
      values[row] = math.abs(score - state.rule.cut)
    end
    return values
  elseif protocol.of(state.loss).output ~= "class" or width ~= answers_of(state) then
    check.fail("the goal error needs one score that says how sure the model is, or one for each class, not %d", width)
  end
  for row, guess in ipairs(guesses:column(1)) do
    values[row] = scores:get(row, guess)
  end
  return values
end

-- With fewer rows of each guess than this, a score may part them by chance.
local FEWEST_TO_PART = 10

---If the one score decides between two guesses, as a margin does, the scores on either side of where it cuts.
---@param state pacile.ModelState
---@param raw pacile.Raw
---@return number? below
---@return number? above
function given.cut_between(state, raw)
  local scores = scores_of(state, raw)
  if select(2, scores:shape()) ~= 1 or protocol.of(state.loss).output ~= "class" or answers_of(state) ~= 2 then
    return nil
  end
  local sides = { {}, {} }
  for row, guess in ipairs(decode(state, raw):column(1)) do
    table.insert(sides[guess], scores:get(row, 1))
  end
  for side = 1, math.min(#sides[1], #sides[2]) >= FEWEST_TO_PART and 2 or 0 do
    local below, above = matrix.column(sides[side]):max(), matrix.column(sides[3 - side]):min()
    if below <= above and matrix.column(sides[side]):min() < matrix.column(sides[3 - side]):max() then
      return below, above
    end
  end
end

local UNSAVED = "this model runs your own predictor, which can't be put in a file; keep certificate.goal.threshold"

---@param state pacile.ModelState
---@param part "scores"|"decode"|"confidences"|"confidence"
---@return pacile.RuntimeModule
function given.export(state, part)
  local loss, export_given = protocol.of(state.loss), inputs.of(state.schema).export_given
  if state.head.predictor then
    check.fail("model:export: %s", UNSAVED)
  end
  return runtime_module.new("pacile.runtime.given", check.merge(columns_of(state.schema),
    { part = part, form = loss.output, outputs = state.schema.outputs, top = (loss.settings or {}).k,
      cut = (state.rule or {}).cut, output_of = export_given and export_given(state.schema) }))
end

---Its scores are the raw rows, so nothing is computed until a rule asks.
---@type pacile.Scorer
given.scorer = {
  saved = {},
  validate = function(head, _, loss, schema)
    if not head.predictor and (not schema.given or (loss.name == "given") ~= (schema.given.row_loss ~= nil)) then
      check.fail("the loss given and the option row_loss go only together")
    end
    if not head.predictor then
      columns_of(schema)
    end
  end,
  scores = function(_, _, raw)
    return raw
  end,
  decode = decode,
  confidences = confidences,
  probabilities = function()
    check.fail("this model only passes on another's outputs, so it has no probabilities of its own")
  end,
  store = function(head)
    return head.predictor and check.fail("%s", UNSAVED) or head
  end,
}

return given
