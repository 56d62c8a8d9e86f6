-- Predictions for one row of plain Lua values, as a host asks for them.
local check = require "pacile.support.check"
local core = require "pacile.core"
local gibbs = require "pacile.model.gibbs"
local head = require "pacile.model.head"
local inputs = require "pacile.data.inputs"
local named_rows = require "pacile.model.named_rows"
local predict = require "pacile.model.predict"
local protocol = require "pacile.loss.protocol"
local rules = require "pacile.model.rules"
local schema = require "pacile.data.schema"
local scorers = require "pacile.model.scorers"
local steps = require "pacile.features.steps"

local one_row = {}

---@param texts any[] changed in place
---@return string[][]
local function as_columns(texts)
  for index, text in ipairs(texts) do
    texts[index] = { text }
  end
  return texts
end

---@param row table<integer, number>
---@param width integer
---@return pacile.Matrix
local function by_number(row, width)
  return check.is_list(row) and core.matrix.from({ row }, "x") or core.matrix.sparse({ row }, width)
end

---@param row table<integer, number>
---@return table<integer, number>
local function nan_as_missing(row)
  local cells = {}
  for column, value in next, row do
    cells[column] = value == value and value or core.matrix.missing
  end
  return cells
end

---@param state pacile.ModelState
---@param row any a list of numbers, a table by column number or by name, a matrix, a text or a list of tokens
---@return pacile.Raw
---@return string? warning of a category that the model lacks
function one_row.raw(state, row)
  if core.matrix.is_matrix(row) then
    if row:shape() ~= 1 then
      check.fail("the matrix must have one row, not %d; predict takes several", (row:shape()))
    end
    return predict.raw(state, row)
  end
  local kind, width = inputs.kinds_in(state.schema)[1], state.widths[1]
  if kind and kind.of_row then
    return { x = core.matrix.zeros(1, 0), [kind.name] = kind.of_row(state.schema, row) }
  elseif kind or type(row) ~= "table" or type(next(row)) ~= "number" then
    local cells, texts, warning = named_rows.read(state.schema, row)
    return { x = core.matrix.from({ cells }, "x"), texts = texts and as_columns(texts) }, warning
  end
  local x = by_number(row, width)
  if select(2, x:shape()) ~= width then
    check.fail("x has %d features, but the model takes %d", select(2, x:shape()), width)
  end
  local sum = x:sum()
  return { x = schema.mark_missing(state.schema, sum == sum and x or by_number(nan_as_missing(row), width)) }
end

---@param state pacile.ModelState
---@param row any
---@return any output as plain Lua values
---@return string? warning
function one_row.output(state, row)
  local raw, warning = one_row.raw(state, row)
  local rule, scores = rules.of(state), scorers.of(state.head).scores(state.head, predict.features(state, raw))
  return rule.plain(state, rules.decide(state, predict.rounded(state, scores), raw), 1), warning
end

---For labels decided one by one after affine steps, a method in C that does it all in one call.
---@type pacile.Shortcut
local function affine_labels(state, model, general)
  local labelwise = not state.head.kind and protocol.of(state.loss).labelwise
  local weights = labelwise and not state.fill:is_sparse() and steps.are_affine(state.steps)
    and steps.pull_back(state.steps, head.full_weights(state.head), state.widths)
  if not weights then
    return nil
  end
  -- Subtract before multiplying wherever the steps do, so that a large mean costs no digits.
  local origin = core.matrix.zeros(1, state.widths[1])
  for _, step in ipairs(state.steps) do
    origin = step.shift and state.fill or origin
  end
  local at_origin = head.scores(state.head, (steps.apply(state.steps, origin)))
  local to_margins = gibbs.margin_map(labelwise --[[@as pacile.Labelwise]], true)
  local intercept = core.matrix.product(at_origin, to_margins, "b")
  return core.row_predictor.new(to_margins * weights, intercept, origin, at_origin:norm(), weights:norm(),
    named_rows.for_core(state.schema), model, general)
end

---A faster `predict_one` for some models. It gives the same outputs, and calls `general` for rows that it leaves alone.
---@alias pacile.Shortcut fun(state: pacile.ModelState, model: pacile.Model, general: function): function?

---@type pacile.Shortcut[]
local SHORTCUTS = {
  affine_labels,
  (require "pacile.model.trees_row"),
}

---@type fun(state: pacile.ModelState, model: pacile.Model, general: function): function
function one_row.fastest_method(state, model, general)
  local is_plain = not (state.rule or state.schema.missing_numbers or inputs.kinds_in(state.schema)[1])
  for _, shortcut in ipairs(is_plain and SHORTCUTS or {}) do
    local method = shortcut(state, model, general)
    if method then
      return method
    end
  end
  return general
end

return one_row
