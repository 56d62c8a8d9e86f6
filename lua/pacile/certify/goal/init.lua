-- Goals: gives a model the decision rule that meets one at the least cost, and says what held-out rows show of it.
local check = require "pacile.support.check"
local core = require "pacile.core"
local gather = require "pacile.certify.gather"
local kinds = require "pacile.certify.goal.kinds"
local model = require "pacile.model"
local predict = require "pacile.model.predict"
local probabilities = require "pacile.model.probabilities"
local protocol = require "pacile.loss.protocol"
local rules = require "pacile.model.rules"
local search = require "pacile.certify.goal.search"
local spelling = require "pacile.data.spelling"
local sweep = require "pacile.certify.goal.sweep"

local goal = {}

-- The goal's share of δ. It is what the user asked for, so it gets more than the main bound.
local SHARE = 0.8

---@class pacile.Goal
---@field name string
---@field asked number

local LEVELS = {
  recall = check.probability,
  precision = check.probability,
  coverage = check.probability,
  error = check.number,
}

---The settings `goal` and `positive`.
goal.validators = {
  goal = check.validator("a table such as { recall = 0.9 }", check.table.accepts, function(given, what)
    local levels = check.settings(what, given, LEVELS)
    local names = check.sorted_keys(levels)
    if #names ~= 1 then
      check.fail("%s must have one of recall, precision, coverage and error, not %d of them", what, #names)
    end
    return { name = names[1], asked = levels[names[1]] }
  end),
  positive = check.either(check.string, check.number),
}

---@param settings { goal?: pacile.Goal, positive?: string|number }
function goal.check_settings(settings)
  local name = settings.goal and settings.goal.name
  if settings.positive and name ~= "recall" and name ~= "precision" then
    check.fail("positive goes with the goal recall or precision")
  end
end

---A class is given by its name. A number is also its place, unless the names themselves are numbers.
---@param positive string|number
---@param names? string[]
---@param count integer
---@return integer
local function class_named(positive, names, count)
  local text = type(positive) == "number" and core.format_number(positive) or positive --[[@as string]]
  local bare, place = {}, core.read.number(text, ".")
  for class, name in ipairs(names or {}) do
    -- Some files put their classes in single quotes.
    bare[class] = name:match("^'(.*)'$") or name
    place = type(positive) == "number" and not core.read.number(bare[class], ".") and place or nil
  end
  local found = names and (spelling.finder(names)(text) or spelling.finder(bare)(text))
  found = found or check.whole(1, count).accepts(place) and math.tointeger(place) or nil
  if not found then
    check.fail("positive is %s, but there is no such class%s", check.show(positive),
      names and check.suggest(text, names) or "")
  end
  return found --[[@as integer]]
end

---Raises unless the goal suits the loss and the data. It needs no model, so it can come before learning.
---@param settings { goal: pacile.Goal, positive?: string|number }
---@param loss pacile.LossDefinition
---@param data pacile.Data
function goal.check(settings, loss, data)
  local name, asked, range = settings.goal.name, settings.goal.asked, loss.range
  local kind = kinds.by_name[name]
  if not kind.suits(loss) then
    check.fail("the goal %s needs %s, and does not go with the %s", name, kind.needs, loss.title)
  elseif kind.is_loss and not (asked > range[1] and asked < range[2]) then
    check.fail("the goal error must be strictly between %s and %s, the range of the %s, not %s", check.show(range[1]),
      check.show(range[2]), loss.title, check.show(asked))
  elseif settings.positive and loss.output == "class" then
    class_named(settings.positive, data.class_names, loss.dimension)
  elseif settings.positive and not (#data.label_names == 1 and (settings.positive == data.label_names[1]
    or tonumber(settings.positive) == 1)) then
    check.fail("positive names a class, but these answers are label sets: the goal is then over all of a row's labels")
  end
end

---The class with the fewest rows. One with none is taken only if no two have any.
---@param y pacile.Matrix
---@param classes integer
---@return integer
function goal.rarest_class(y, classes)
  local counts, seen, rarest = {}, 0, nil
  for _, class in ipairs(y:column(1)) do
    seen, counts[class] = seen + (counts[class] and 0 or 1), (counts[class] or 0) + 1
  end
  for class = 1, classes do
    if (counts[class] or seen < 2) and (not rarest or (counts[class] or 0) <= (counts[rarest] or 0)) then
      rarest = class
    end
  end
  return rarest --[[@as integer]]
end

---A model's scores on rows that it did not learn from.
---@param state pacile.ModelState
---@param data pacile.Data
---@return pacile.Scored
function goal.scores_on(state, data)
  local aligned, raw = predict.examples(state, data)
  local scores = predict.over_scores(state, raw, function(block)
    return block
  end)
  return { state = state, scores = scores, y = aligned.y }
end

---The held-out scores that a learner left in its model.
---@param state pacile.ModelState
---@return pacile.Scored?
function goal.held_out_scores(state)
  local held_out = state.held_out
  return held_out and held_out.scores and { state = state, scores = held_out.scores, y = held_out.y } or nil
end

---Rounds up to two digits.
---@param count number
---@return integer
local function roughly(count)
  local unit = 10 ^ math.max(0, math.floor(math.log(count, 10)) - 1)
  return math.floor(math.ceil(count / unit) * unit)
end

---What meeting its goal costs a model on each of some rows, by default all.
---@param state pacile.ModelState
---@param data pacile.Data in its columns
---@return number[]
---@return integer[]?
function goal.costs(state, data)
  return kinds.by_name[state.rule.goal].costs(state, data)
end

---@param state pacile.ModelState with the rule
---@param outcome pacile.GoalOutcome
---@param cost number
---@param rows integer all that the user gave
---@return pacile.GoalCertificate
function goal.record(state, outcome, cost, rows)
  local rule, range = state.rule --[[@as pacile.DecisionRule]], protocol.of(state.loss).range
  local allowed, m, mean = kinds.to_misses(rule.goal, rule.asked, range), outcome.evidence.m, outcome.evidence:mean()
  local met = outcome.bound <= allowed
  local needed = not met and m > 0
    and search.rows_needed(outcome.hoped or mean, allowed, outcome.delta, outcome.inequality.name == "binomial")
  return {
    name = rule.goal,
    asked = rule.asked,
    met = met,
    supported = met and rule.asked or kinds.to_level(rule.goal, outcome.bound, range),
    measured = kinds.to_level(rule.goal, mean, range),
    m = m,
    cost = cost,
    cost_meaning = kinds.by_name[rule.goal].cost_meaning(state),
    positive = rule.positive and tostring((state.schema.classes or {})[rule.positive] or rule.positive),
    more_rows = needed and needed > m and roughly(rows * (needed / m - 1)) or nil,
    inequality = outcome.inequality,
  }
end

---The plan that tests the rule that a model already has.
---@param state pacile.ModelState
---@return pacile.GoalPlan
function goal.plan_of(state)
  local rule = state.rule --[[@as pacile.DecisionRule]]
  return { thresholds = { rule.threshold }, are_claims = kinds.by_name[rule.goal].are_claims,
    allowed = kinds.to_misses(rule.goal, rule.asked, protocol.of(state.loss).range) }
end

---Gives a model the rule for a goal, and lists the thresholds to test.
---@param given pacile.ModelState
---@param scored pacile.Scored the calibration rows
---@param known pacile.Data whose answers may be looked at
---@param settings { goal: pacile.Goal, positive?: string|number }
---@return pacile.Model whose threshold is yet to be fitted
---@return pacile.GoalPlan
function goal.plan(given, scored, known, settings)
  local state, calibration = check.merge(given), check.merge(scored)
  local name, asked, loss = settings.goal.name, settings.goal.asked, protocol.of(state.loss)
  goal.check(settings, loss, known)
  local rule = check.merge(kinds.by_name[name].rule(calibration, asked), { goal = name, asked = asked, threshold = 0 })
  if rule.kind == "threshold" and loss.output == "class" then
    rule.positive = settings.positive and class_named(settings.positive, known.class_names, loss.dimension)
      or goal.rarest_class(known.y, loss.dimension)
  end
  state.rule, state.certificate, state.stages = rule, nil, nil
  state.calibration = state.calibration or probabilities.calibration(protocol.of(scored.state.loss), scored)
  calibration.state = check.merge(scored.state, { rule = rule, calibration = state.calibration })
  local items, plan = kinds.items_of_scores(name, calibration), goal.plan_of(state)
  plan.thresholds = search.thresholds(items, plan.allowed)
  plan.forecasts, plan.rows = search.forecasts(items, plan.thresholds), items.size
  return model.new(state), plan
end

---Gives a model the least conservative threshold of a plan that is shown to meet its goal.
---@param given pacile.Model
---@param plan pacile.GoalPlan
---@param measured pacile.Measured
---@param delta number the certificate's
---@return pacile.Model
---@return pacile.GoalOutcome
function goal.fit_threshold(given, plan, measured, delta)
  local state, count = model.parts(given), #plan.thresholds ---@cast state pacile.ModelState
  state.certificate = nil
  local found = gather(measured, {
    stage = "measuring the goal",
    claims = count + 1,
    prepare = function(batch)
      return check.merge(batch, { data = (predict.examples(state, batch.data)) })
    end,
    observe = function(batch, emit)
      local items = kinds.items(state.rule.goal, state, batch.data, measured.rows.progress)
      for index, shares, rows in sweep.over(items, plan.thresholds) do
        emit(index, shares, rows)
      end
      emit(count + 1, core.matrix.zeros(items.size, 1):column(1))
    end,
  })
  local outcome = search.run(plan, found, found[count + 1][1].m, SHARE * delta, measured)
  outcome.main_share = (1 - SHARE) / (rules.of(state).gives_sets_or_abstains and 1 or count)
  state.rule = check.merge(state.rule, { threshold = outcome.threshold })
  return model.new(state), outcome
end

return goal
