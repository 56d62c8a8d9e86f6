-- From raw rows to scores and outputs.
local batch = require "pacile.math.batch"
local check = require "pacile.support.check"
local collecting_garbage = require "pacile.support.collecting_garbage"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local groups = require "pacile.data.groups"
local inputs = require "pacile.data.inputs"
local program = require "pacile.model.program"
local protocol = require "pacile.loss.protocol"
local report_progress = require "pacile.support.progress"
local rules = require "pacile.model.rules"
local schema = require "pacile.data.schema"
local scorers = require "pacile.model.scorers"
local signs = require "pacile.data.signs"
local steps = require "pacile.features.steps"
local unseen = require "pacile.loss.unseen"

local predict = {}

local MOST_ROWS_WITHOUT_COLLECTING = 50000

---@param x pacile.Matrix
---@param fill pacile.Matrix
---@return pacile.Matrix
function predict.filled(x, fill)
  return core.matrix.check_cells(x, "x", true) > 0 and core.features.fill_missing(x, fill) or x
end

---C gives the same scores on either storage, so a data set that is still compact need not be expanded for it.
---@param state pacile.ModelState
---@param data pacile.Data
---@return pacile.Data
local function for_program(state, data)
  return dataset.parts(data, true).is_compact and program.of(state).is_whole and dataset.compacted(data) or data
end

---The rows of a matrix, a nested table or a data set, in the model's columns. A model of texts or tokens alone
---also takes a list of those.
---@param state pacile.ModelState
---@param rows any
---@param is_shown? boolean the user will see their storage
---@return pacile.Raw
function predict.raw(state, rows, is_shown)
  local kind = inputs.kinds_in(state.schema)[1]
  if kind and state.widths[1] == 0 and check.is_list(rows) then
    rows = { [kind.fields[1]] = rows }
  end
  if dataset.has_rows(rows) then
    local data = dataset.from(rows, "the data")
    data = is_shown and data or for_program(state, data)
    data.y = nil
    return dataset.raw(schema.align(state.schema, data))
  elseif kind then
    check.fail("the model takes %s, so the rows must be a data set, not %s", kind.fields[1], check.show(rows))
  end
  local x = core.matrix.from(rows, "x")
  local count, width = x:shape()
  if count == 0 then
    check.fail("x is empty: it has no rows")
  elseif width ~= state.widths[1] then
    check.fail("x has %d features, but the model takes %d", width, state.widths[1])
  end
  core.matrix.check_cells(x, "x", true)
  return { x = schema.mark_missing(state.schema, x) }
end

---A data set in the model's columns, with answers that its loss takes.
---@param state pacile.ModelState
---@param data any
---@return pacile.Data aligned
---@return pacile.Raw
function predict.examples(state, data)
  local loss = protocol.of(state.loss)
  local aligned = schema.align(state.schema, for_program(state, dataset.check(data, "the data")), loss.with_unseen)
  aligned = signs.for_loss(aligned, loss)
  loss.check(aligned.y)
  return aligned, dataset.raw(aligned)
end

---The rows after the model's steps.
---@param state pacile.ModelState
---@param raw pacile.Raw
---@return pacile.Matrix
---@return pacile.Raw
function predict.features(state, raw)
  return steps.apply(state.steps, predict.filled(raw.x, state.fill), raw)
end

---Stacks the results of `each` over blocks of rows.
---@param state pacile.ModelState
---@param raw pacile.Raw
---@param each fun(features: pacile.Matrix, first: integer, last: integer, raw: pacile.Raw): any
---@return any
function predict.over_features(state, raw, each)
  return batch.in_blocks(raw.x:shape(), state.widest, function(first, last)
    local features, own = predict.features(state, inputs.slice(raw, first, last))
    return each(features, first, last, own)
  end)
end

---@param state pacile.ModelState
---@param raw pacile.Raw
---@return any a batch that the loss decodes
function predict.scores(state, raw)
  local own, features = program.of(state), nil
  if own.is_whole then
    core.matrix.check_cells(raw.x, "x", true)
  else
    features, raw = steps.apply(own.first_steps, predict.filled(raw.x, state.fill), raw)
  end
  if not own.code then
    return scorers.of(state.head).scores(state.head, features --[[@as pacile.Matrix]], raw, predict.scores)
  end
  local scores = own.code:run(raw.x, features)
  core.matrix.check_cells(scores, "a row is too large for the model: the matrix of scores")
  return scores
end

---Stacks the results of `each` on the scores of blocks of rows.
---@param state pacile.ModelState
---@param raw pacile.Raw
---@param each fun(scores: any, first: integer, last: integer, raw: pacile.Raw): any
---@return any
function predict.over_scores(state, raw, each)
  local lowered = program.of(state)
  -- The evaluator changes no row, so it needs no copy of them.
  local slice = lowered.is_whole and lowered.code and core.matrix.view or nil
  return batch.in_blocks(raw.x:shape(), state.widest, function(first, last)
    local own = inputs.slice(raw, first, last, slice)
    return each(predict.scores(state, own), first, last, own)
  end)
end

---@param state pacile.ModelState
---@return boolean
function predict.rounds(state)
  return not (protocol.of(state.loss).continuous or state.certificate and state.certificate.predictor == "gibbs")
end

---Scores as the decision rule gets them: rounded, so that their last bits can't make a tied row's output depend on
---how it is computed. A Gibbs certificate's bound for the mean holds however ties fall, but needs exact signs.
---@param state pacile.ModelState
---@param scores any
---@return any
function predict.rounded(state, scores)
  local round = scorers.of(state.head).round
  return round and predict.rounds(state) and round(scores) or scores
end

---@param state pacile.ModelState
---@param raw pacile.Raw
---@param progress? pacile.ProgressFunction
---@return any
function predict.outputs(state, raw, progress)
  local rows = raw.x:shape()
  progress = rows > MOST_ROWS_WITHOUT_COLLECTING and collecting_garbage(progress) or progress
  return predict.over_scores(state, raw, function(scores, first, last, own)
    if last < rows then
      report_progress(progress, "predicting", last, rows)
    end
    local outputs = rules.decide(state, predict.rounded(state, scores), own)
    return (first > 1 or last < rows) and batch.compacted(outputs) or outputs
  end)
end

---The loss of each row, or of each group. If the rule gives sets or abstains, it is that of the point prediction.
---@param state pacile.ModelState
---@param aligned pacile.Data from `examples`
---@return pacile.Matrix
function predict.losses(state, aligned)
  local outputs = predict.outputs(rules.point_predictor(state), dataset.raw(aligned))
  local losses = unseen.values(protocol.of(state.loss), outputs, aligned.y, dataset.unseen(aligned))
  return groups.means(losses, aligned.groups)
end

return predict
