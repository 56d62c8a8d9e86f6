-- The goals: the rule that each one gives a model, what counts as a miss, and what meeting it costs.
local abstain = require "pacile.model.rules.abstain"
local batch = require "pacile.math.batch"
local candidates = require "pacile.certify.goal.candidates"
local check = require "pacile.support.check"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local decoder = require "pacile.model.rules.decoder"
local given = require "pacile.model.given"
local inequality = require "pacile.certify.inequality"
local interval = require "pacile.model.rules.interval"
local predict = require "pacile.model.predict"
local probabilities = require "pacile.model.probabilities"
local protocol = require "pacile.loss.protocol"
local report_progress = require "pacile.support.progress"
local rules = require "pacile.model.rules"
local set = require "pacile.model.rules.set"
local shortlist = require "pacile.model.rules.shortlist"
local spread = require "pacile.model.rules.spread"
local subgroups = require "pacile.data.subgroups"
local sweep = require "pacile.certify.goal.sweep"
local unseen = require "pacile.loss.unseen"

---Some rows' scores and answers.
---@class pacile.Scored
---@field state pacile.ModelState of the model that gave the scores
---@field scores any
---@field y any
---@field unseen? pacile.Unseen of the whole data set
---@field first? integer the place of these rows in it
---@field places? pacile.Matrix each row's subgroup

---@class pacile.GoalKind
---@field are_claims boolean see pacile.Items
---@field falls boolean likewise
---@field needs string the losses that it suits, in words
---@field suits fun(loss: pacile.LossDefinition): any
---@field rule fun(calibration: pacile.Scored, asked: number): pacile.DecisionRule but for its threshold
---Each row's confidences; 1 for those that count, by default all; and the misses of claims.
---@field items fun(scored: pacile.Scored): pacile.Matrix, pacile.Matrix?, pacile.Matrix?
---@field is_loss? boolean its level is a loss to stay below, not a share to reach
---What meeting it costs on each of some rows, by default all.
---@field costs fun(state: pacile.ModelState, data: pacile.Data): pacile.Matrix, pacile.Matrix?
---@field costs_at fun(scored: pacile.Scored, rising: number[]): number[] the mean cost at each of some thresholds
---@field cost_meaning fun(state: pacile.ModelState): string

local kinds = {}

-- The confidence of an answer that the model lacks, which no threshold finds.
local NEVER = -math.huge
-- The losses on label sets that take every set as an output.
local ANY_SET = { hamming = true, f1 = true, zero_one = true }
-- The rows on which the sizes of sets are measured for a curve.
local MOST_SETS = 2000

---@param scored pacile.Scored
---@return table<integer, string[]> the answers that the model lacks, by row
local function unseen_in(scored)
  local names = {}
  for row = 1, scored.unseen and batch.count(scored.y) or 0 do
    names[row] = scored.unseen[scored.first + row - 1]
  end
  return names
end

---@param scored pacile.Scored
---@return pacile.Matrix chances of the positive class, or of each label
---@return pacile.Matrix 1 where the row has it
local function chances_in(scored)
  local chances, positive = probabilities.or_scores(scored.state, scored.scores), scored.state.rule.positive
  if not positive then
    return chances, scored.y
  end
  local is_true = core.matrix.look_up(scored.y, core.matrix.at_least(core.matrix.range(1, positive), positive), 0)
  for row in next, unseen_in(scored) do
    is_true:set(row, 1, 0)
  end
  return probabilities.of_class(chances, positive), is_true
end

---@param name string a goal's
---@param scored pacile.Scored
---@param lowest? number no threshold will be lower, so labels that are less likely need no item
---@return pacile.Items
function kinds.items_of_scores(name, scored, lowest)
  local kind = kinds.by_name[name]
  local confidences, counted, misses = kind.items(scored)
  local cells, are_errors = core.sweep.items(confidences, counted, misses,
    kind.are_claims and not kind.is_loss and lowest or -math.huge, (scored.first or 1) - 1)
  return { are_claims = kind.are_claims, falls = kind.falls, are_errors = are_errors, size = batch.count(scored.y),
    cells = cells }
end

---@param name string a goal's
---@param state pacile.ModelState with that goal's rule
---@param data pacile.Data in its columns
---@param progress? pacile.ProgressFunction
---@param lowest? number of the thresholds that they are for
---@return pacile.Items
function kinds.items(name, state, data, progress, lowest)
  local items, are_errors = nil, true
  local cells = predict.over_scores(state, dataset.raw(data), function(scores, first, last)
    report_progress(progress, "measuring the goal", first - 1, data:size())
    items = kinds.items_of_scores(name, { state = state, scores = predict.rounded(state, scores),
      y = batch.slice(data.y, first, last), unseen = dataset.unseen(data), first = first }, lowest)
    are_errors = are_errors and items.are_errors
    -- The copy has no room to spare.
    return last - first + 1 < data:size() and items.cells:copy() or items.cells
  end)
  return check.merge(items, { cells = cells, are_errors = are_errors, size = data:size() })
end

---The same items, of which each one below the threshold is a miss.
---@param items pacile.Items one for each row
---@return pacile.Items
function kinds.to_find(items)
  return check.merge(items, { are_claims = false, falls = false, are_errors = true })
end

---@param name string a goal's
---@param state pacile.ModelState
---@param data pacile.Data in its columns
---@return pacile.Items
---@return number|pacile.Matrix threshold the model's, or each row's
local function with_own_threshold(name, state, data)
  local rule = state.rule --[[@as pacile.DecisionRule]]
  local places = rule.thresholds and subgroups.of(state.schema, data, dataset.unseen(data))
  return kinds.items(name, state, data, nil, math.min(rule.threshold, table.unpack(rule.thresholds or {}))),
    places and rules.thresholds_for(rule, places) or rule.threshold
end

---How a model's rule does on a goal.
---@param name string a goal's
---@param state pacile.ModelState
---@param data pacile.Data in its columns
---@return pacile.Matrix shares of misses
---@return pacile.Matrix rows that count
function kinds.misses(name, state, data)
  return sweep.at(with_own_threshold(name, state, data))
end

---What the goals of a threshold share. Each one's cost is another's misses.
---@param other string
---@param fields table
---@return pacile.GoalKind
local function by_threshold(other, fields)
  return check.merge({
    needs = "two or more classes, or label sets under a loss that allows any set",
    suits = function(loss)
      return probabilities.exist_for(loss) and (loss.output == "class" and loss.dimension >= 2 or ANY_SET[loss.name])
    end,
    rule = function()
      return { kind = "threshold" }
    end,
    costs = function(state, data)
      return kinds.misses(other, state, data)
    end,
    costs_at = function(scored, rising)
      return sweep.means(kinds.items_of_scores(other, scored), rising)
    end,
    cost_meaning = function()
      return "one minus " .. other
    end,
  }, fields)
end

local recall = by_threshold("precision", {
  are_claims = false,
  falls = false,
  items = function(scored)
    local chances, is_true = chances_in(scored)
    local names, most = not scored.state.rule.positive and unseen_in(scored) or {}, 0
    for row, list in next, names do
      names[row], most = (core.matrix.zeros(1, #list) + 1):row(1), math.max(most, #list)
    end
    if most == 0 then
      return chances, is_true
    end
    for row = 1, chances:shape() do
      names[row] = names[row] or {}
    end
    return core.matrix.join { chances, core.matrix.zeros(#names, most) + NEVER },
      core.matrix.join { is_true, core.matrix.sparse(names, most) }
  end,
})

local precision = by_threshold("recall", {
  are_claims = true,
  falls = true,
  items = function(scored)
    local chances, is_true = chances_in(scored)
    return chances, nil, 1 - is_true
  end,
})

local false_positive_rate = by_threshold("recall", {
  are_claims = false,
  falls = true,
  items = function(scored)
    local chances, is_true = chances_in(scored)
    return chances, 1 - is_true
  end,
  cost_meaning = function()
    return "the share of positives missed"
  end,
})

---Widths that follow the errors can be wider on average than level ones, so the narrowest of a few is taken.
---Around given predictions they are level, and one quantity's is in its own units.
---@param calibration pacile.Scored
---@param asked number
---@return pacile.Spread[]
local function narrowest_spread(calibration, asked)
  local predicted, best, least = decoder.decide(calibration.state, calibration.scores), nil, math.huge
  if calibration.state.head.kind == "given" then
    return select(2, predicted:shape()) == 1 and { { at = { 0 }, size = { 1 } } }
      or spread.fit(predicted, calibration.y, 0)
  end
  for _, power in ipairs { 0, 0.5, 0.75, 1 } do
    local lines = spread.fit(predicted, calibration.y, power)
    local confidences, width = interval.confidences(lines, predicted, calibration.y), 0
    table.sort(confidences)
    for column, line in ipairs(lines) do
      for _, middle in ipairs(predicted:column(column)) do
        width = width - confidences[math.ceil((1 - asked) * #confidences)] * spread.at(line, middle)
      end
    end
    if not best or width < least then
      best, least = lines, width
    end
  end
  return best
end

---@param confidences pacile.Matrix of each row's classes
---@param rising number[] thresholds
---@return number[]
local function mean_set_sizes(confidences, rising)
  local means, all = core.matrix.zeros(1, #rising):row(1), confidences:shape()
  local rows = math.min(all, MOST_SETS)
  for row = 1, rows do
    for _, confidence in ipairs(confidences:row(1 + (row - 1) * all // rows)) do
      local index = 1
      while rising[index] and confidence >= rising[index] do
        means[index], index = means[index] + 1 / rows, index + 1
      end
    end
  end
  return means
end

---What the goal coverage needs of a kind of rule.
---@class pacile.Covering
---@field suits fun(loss: pacile.LossDefinition): any
---@field settings? fun(calibration: pacile.Scored, asked: number): table the rule's, but for its threshold
---@field confidences fun(scored: pacile.Scored): pacile.Matrix the highest threshold at which each row is covered
---@field sizes fun(outputs: any): pacile.Matrix
---@field mean_sizes fun(scored: pacile.Scored, rising: number[]): number[] at each threshold

---@type table<string, pacile.Covering>
local COVERING = { shortlist = shortlist.covering }

COVERING.set = {
  suits = function(loss)
    return loss.output == "class" and probabilities.exist_for(loss)
  end,
  confidences = function(scored)
    local confidences = set.confidences(scored.state, scored.scores)
    local own = core.matrix.multiply_cells(confidences, set.indicators(scored.y, (select(2, confidences:shape()))))
      :row_sums()
    for row in next, unseen_in(scored) do
      own:set(row, 1, NEVER)
    end
    return own
  end,
  sizes = function(outputs)
    return outputs:row_sums()
  end,
  mean_sizes = function(scored, rising)
    return mean_set_sizes(set.confidences(scored.state, scored.scores), rising)
  end,
}

COVERING.interval = {
  suits = function(loss)
    return loss.output == "quantity"
  end,
  settings = function(calibration, asked)
    return { spread = narrowest_spread(calibration, asked) }
  end,
  confidences = function(scored)
    local state = scored.state
    return core.matrix.column(interval.confidences(state.rule.spread, decoder.decide(state, scored.scores), scored.y))
  end,
  sizes = function(outputs)
    local signs, ends = {}, select(2, outputs:shape())
    for column = 1, ends do
      signs[column] = 2 * (-1) ^ column / ends
    end
    return outputs * core.matrix.column(signs)
  end,
  -- A width is in proportion to its threshold.
  mean_sizes = function(scored, rising)
    local state = check.merge(scored.state, { rule = { spread = scored.state.rule.spread, threshold = -1 } })
    local unit, widths = COVERING.interval.sizes(interval.decide(state, scored.scores)):mean(), {}
    for index, threshold in ipairs(rising) do
      widths[index] = -threshold * unit
    end
    return widths
  end,
}

---@param loss pacile.LossDefinition
---@return string? kind
local function covering_for(loss)
  for kind, covering in next, COVERING do
    if covering.suits(loss) then
      return kind
    end
  end
end

---@type pacile.GoalKind
local coverage = {
  are_claims = false,
  falls = false,
  needs = "classes or quantities, or a choice among items",
  suits = covering_for,
  rule = function(calibration, asked)
    local kind = covering_for(protocol.of(calibration.state.loss))
    return check.merge({ kind = kind }, COVERING[kind].settings and COVERING[kind].settings(calibration, asked))
  end,
  items = function(scored)
    return COVERING[scored.state.rule.kind].confidences(scored)
  end,
  costs = function(state, data)
    return COVERING[state.rule.kind].sizes(predict.outputs(state, dataset.raw(data)))
  end,
  costs_at = function(scored, rising)
    return COVERING[scored.state.rule.kind].mean_sizes(scored, rising)
  end,
  cost_meaning = function(state)
    return state.rule.spread and "the mean width of an interval" or "the mean size of a set"
  end,
}

---@type pacile.GoalKind
local error_when_answering = {
  are_claims = true,
  falls = true,
  is_loss = true,
  needs = "a loss with an embedding of its own, or a structure with a confidence",
  suits = abstain.confidence_for,
  rule = function(calibration)
    local state = calibration.state
    local confidence = abstain.confidence_for(protocol.of(state.loss), state)
    local lines = confidence == "spread" and spread.fit(decoder.decide(state, calibration.scores), calibration.y, 1)
      or nil
    local below, above
    if confidence == "given" then
      below, above = given.cut_between(state, calibration.scores)
    end
    return { kind = "abstain", confidence = confidence, spread = lines,
      cut = below and above and (below <= 0 and above >= 0 and 0 or candidates.short_between(above, below)) }
  end,
  items = function(scored)
    local loss, guesses, confidences = protocol.of(scored.state.loss), abstain.guess(scored.state, scored.scores)
    local losses = unseen.values(loss, guesses, scored.y, scored.unseen, scored.first)
    for row = 1, type(guesses) == "table" and #confidences or 0 do
      if guesses[row] == false then
        check.fail("a model that may abstain can't have the output false, which stands for an abstention")
      end
    end
    return core.matrix.column(confidences), nil, inequality.unit_losses(losses, loss.range)
  end,
  costs = function(state, data)
    local items, threshold = with_own_threshold("error", state, data)
    return sweep.at(kinds.to_find(items), threshold)
  end,
  costs_at = function(scored, rising)
    return sweep.means(kinds.to_find(kinds.items_of_scores("error", scored)), rising)
  end,
  cost_meaning = function()
    return "the share of rows with no answer"
  end,
}

---@type table<string, pacile.GoalKind>
kinds.by_name = { recall = recall, precision = precision, false_positive_rate = false_positive_rate,
  coverage = coverage, error = error_when_answering }

---A goal's level as a share of misses in [0, 1].
---@param name string
---@param level number
---@param range number[] the loss's
---@return number
function kinds.to_misses(name, level, range)
  return kinds.by_name[name].is_loss and (level - range[1]) / (range[2] - range[1])
    or name == "false_positive_rate" and level or 1 - level
end

---The reverse.
---@param name string
---@param misses number
---@param range number[]
---@return number
function kinds.to_level(name, misses, range)
  return kinds.by_name[name].is_loss and inequality.rescale(misses, range)
    or name == "false_positive_rate" and misses or 1 - misses
end

return kinds
