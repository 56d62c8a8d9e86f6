-- Predictions for one row of plain Lua values, as a host asks for them.
local check = require "pacile.support.check"
local core = require "pacile.core"
local gibbs = require "pacile.model.gibbs"
local head = require "pacile.model.head"
local inputs = require "pacile.data.inputs"
local predict = require "pacile.model.predict"
local protocol = require "pacile.loss.protocol"
local rules = require "pacile.model.rules"
local schema = require "pacile.data.schema"
local scorers = require "pacile.model.scorers"
local steps = require "pacile.features.steps"

local one_row = {}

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
  local raw, warning = {}, nil
  for _, kind in ipairs(inputs.kinds_in(state.schema)) do
    raw[kind.name], row = kind.of_row(state.schema, row)
  end
  check.value("the row", row, check.table)
  if type(next(row)) ~= "number" then
    row, warning = schema.encode_row(state.schema, row)
  end
  local width = state.widths[1]
  local x = check.is_list(row) and core.matrix.from({ row }, "x") or core.matrix.sparse({ row }, width)
  if select(2, x:shape()) ~= width then
    check.fail("x has %d features, but the model takes %d", select(2, x:shape()), width)
  end
  raw.x = schema.mark_missing(state.schema, x)
  return raw, warning
end

---@param state pacile.ModelState
---@param row any
---@return any output as plain Lua values
---@return string? warning
function one_row.output(state, row)
  local raw, warning = one_row.raw(state, row)
  local rule, scores = rules.of(state), scorers.of(state.head).scores(state.head, predict.features(state, raw))
  return rule.plain(state, rule.decide(state, predict.rounded(state, scores)), 1), warning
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
    schema.row_names(state.schema), model, general)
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
