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
---@field places? number[] each row's subgroup

---@alias pacile.AddItem fun(row: integer, confidence: number, miss?: number)

---@class pacile.GoalKind
---@field are_claims boolean see pacile.Items
---@field falls boolean likewise
---@field needs string the losses that it suits, in words
---@field suits fun(loss: pacile.LossDefinition): any
---@field rule fun(calibration: pacile.Scored, asked: number): pacile.DecisionRule but for its threshold
---@field items fun(scored: pacile.Scored, add: pacile.AddItem)
---@field is_loss? boolean its level is a loss to stay below, not a share to reach
---What meeting it costs on each of some rows, by default all.
---@field costs fun(state: pacile.ModelState, data: pacile.Data): number[], integer[]?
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
---@param row integer
---@return string[]?
local function unseen_in(scored, row)
  return scored.unseen and scored.unseen[scored.first + row - 1]
end

---Calls `each` with the probability of the positive class or of each label, and whether the row has it.
---@param scored pacile.Scored
---@param each fun(row: integer, chance: number, is_true: boolean)
local function each_chance(scored, each)
  local chances, positive = probabilities.or_scores(scored.state, scored.scores), scored.state.rule.positive
  if positive then
    local classes = scored.y:column(1)
    for row, chance in ipairs(chances:column(positive)) do
      each(row, chance, classes[row] == positive and not unseen_in(scored, row))
    end
    return
  end
  for row = 1, chances:shape() do
    local labels = scored.y:row(row)
    for label, chance in ipairs(chances:row(row)) do
      each(row, chance, labels[label] == 1)
    end
  end
end

---@param kind pacile.GoalKind
---@param lowest? number no threshold will be lower, so labels that are less likely need no item
---@return pacile.Items
---@return fun(scored: pacile.Scored) extend
local function new_items(kind, lowest)
  local floor, last_row = kind.are_claims and not kind.is_loss and lowest or -math.huge, nil
  local rows, confidences, misses, count = {}, {}, {}, 0
  local items = { are_claims = kind.are_claims, falls = kind.falls, are_errors = true, size = 0, rows = rows,
    confidences = confidences, misses = misses }
  return items, function(scored)
    local before = items.size
    kind.items(scored, function(row, confidence, miss)
      if before + row == last_row or miss and miss % 1 ~= 0 then
        items.are_errors = false
      end
      last_row = before + row
      if confidence < floor then
        return
      end
      count = count + 1
      rows[count], confidences[count], misses[count] = last_row, confidence, miss or 1
    end)
    items.size = before + batch.count(scored.y)
  end
end

---@param name string a goal's
---@param scored pacile.Scored
---@return pacile.Items
function kinds.items_of_scores(name, scored)
  local items, extend = new_items(kinds.by_name[name])
  extend(scored)
  return items
end

---@param name string a goal's
---@param state pacile.ModelState with that goal's rule
---@param data pacile.Data in its columns
---@param progress? pacile.ProgressFunction
---@param lowest? number of the thresholds that they are for
---@return pacile.Items
function kinds.items(name, state, data, progress, lowest)
  local items, extend = new_items(kinds.by_name[name], lowest)
  predict.over_scores(state, dataset.raw(data), function(scores, first, last)
    report_progress(progress, "measuring the goal", first - 1, data:size())
    extend { state = state, scores = predict.rounded(state, scores), y = batch.slice(data.y, first, last),
      unseen = dataset.unseen(data), first = first }
    return {}
  end)
  return items
end

---@param items pacile.Items one for each row
---@param threshold number
---@return number[] 1 for each row that is below the threshold, and otherwise 0
function kinds.below(items, threshold)
  local below = {}
  for row, confidence in ipairs(items.confidences) do
    below[row] = confidence < threshold and 1 or 0
  end
  return below
end

---The same items for the thresholds that a model has, as if each row's were 0.
---@param name string a goal's
---@param state pacile.ModelState
---@param data pacile.Data in its columns
---@return pacile.Items
local function at_own_threshold(name, state, data)
  local rule = state.rule --[[@as pacile.DecisionRule]]
  local places = rule.thresholds and subgroups.of(state.schema, data, dataset.unseen(data))
  local own = places and rules.thresholds_for(rule, places)
  local items = kinds.items(name, state, data, nil, math.min(rule.threshold, table.unpack(rule.thresholds or {})))
  for item, row in ipairs(items.rows) do
    items.confidences[item] = items.confidences[item] < (own and own[row] or rule.threshold) and -1 or 1
  end
  return items
end

---How a model's rule does on a goal.
---@param name string a goal's
---@param state pacile.ModelState
---@param data pacile.Data in its columns
---@return number[] shares of misses
---@return integer[] rows that count
function kinds.misses(name, state, data)
  return sweep.at(at_own_threshold(name, state, data), 0)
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
  items = function(scored, add)
    each_chance(scored, function(row, chance, is_true)
      if is_true then
        add(row, chance)
      end
    end)
    for row = 1, scored.unseen and not scored.state.rule.positive and scored.y:shape() or 0 do
      for _ in ipairs(unseen_in(scored, row) or {}) do
        add(row, NEVER)
      end
    end
  end,
})

local precision = by_threshold("recall", {
  are_claims = true,
  falls = true,
  items = function(scored, add)
    each_chance(scored, function(row, chance, is_true)
      add(row, chance, is_true and 0 or 1)
    end)
  end,
})

local false_positive_rate = by_threshold("recall", {
  are_claims = false,
  falls = true,
  items = function(scored, add)
    each_chance(scored, function(row, chance, is_true)
      if not is_true then
        add(row, chance)
      end
    end)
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

---@param outputs pacile.Matrix|integer[][]
---@param lines? pacile.Spread[] if they are intervals
---@return pacile.Matrix each set's size, or each row's mean width
local function sizes(outputs, lines)
  if type(outputs) == "table" then
    local lengths = {}
    for row, list in ipairs(outputs) do
      lengths[row] = #list
    end
    return core.matrix.column(lengths)
  end
  local signs = {}
  for column = 1, 2 * #(lines or {}) do
    signs[column] = (-1) ^ column / #lines
  end
  return lines and outputs * core.matrix.column(signs) or outputs:row_sums()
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

---@type pacile.GoalKind
local coverage = {
  are_claims = false,
  falls = false,
  needs = "classes or quantities, or a choice among items",
  suits = function(loss)
    return loss.output == "quantity" or loss.output == "class" and probabilities.exist_for(loss)
      or shortlist.suits(loss)
  end,
  rule = function(calibration, asked)
    local loss = protocol.of(calibration.state.loss)
    return loss.output == "class" and { kind = "set" } or loss.parts and { kind = "shortlist" }
      or { kind = "interval", spread = narrowest_spread(calibration, asked) }
  end,
  items = function(scored, add)
    local state = scored.state
    if state.rule.spread then
      local predicted = decoder.decide(state, scored.scores)
      for row, confidence in ipairs(interval.confidences(state.rule.spread, predicted, scored.y)) do
        add(row, confidence)
      end
      return
    elseif state.rule.kind == "shortlist" then
      for row, scores in ipairs(scored.scores) do
        add(row, shortlist.confidence(state, scores, scored.y[row]))
      end
      return
    end
    local confidences = set.confidences(state, scored.scores)
    for row, class in ipairs(scored.y:column(1)) do
      add(row, unseen_in(scored, row) and NEVER or confidences:get(row, class))
    end
  end,
  costs = function(state, data)
    return sizes(predict.outputs(state, dataset.raw(data)), state.rule.spread):column(1)
  end,
  costs_at = function(scored, rising)
    local state, lines, widths = scored.state, scored.state.rule.spread, {}
    if state.rule.kind == "shortlist" then
      return shortlist.mean_lengths(scored.scores, rising)
    elseif not lines then
      return mean_set_sizes(set.confidences(state, scored.scores), rising)
    end
    -- A width is in proportion to its threshold.
    local unit = interval.decide(check.merge(state, { rule = { spread = lines, threshold = -1 } }), scored.scores)
    for index, threshold in ipairs(rising) do
      widths[index] = -threshold * sizes(unit, lines):mean()
    end
    return widths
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
  items = function(scored, add)
    local loss, guesses, confidences = protocol.of(scored.state.loss), abstain.guess(scored.state, scored.scores)
    local losses = unseen.values(loss, guesses, scored.y, scored.unseen, scored.first)
    for row, miss in ipairs(inequality.unit_losses(losses, loss.range):column(1)) do
      if type(guesses) == "table" and guesses[row] == false then
        check.fail("a model that may abstain can't have the output false, which stands for an abstention")
      end
      add(row, confidences[row], miss)
    end
  end,
  costs = function(state, data)
    return kinds.below(at_own_threshold("error", state, data), 0)
  end,
  costs_at = function(scored, rising)
    local items = check.merge(kinds.items_of_scores("error", scored),
      { are_claims = false, falls = false, are_errors = true })
    items.misses = (core.matrix.zeros(items.size, 1) + 1):column(1)
    return sweep.means(items, rising)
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
