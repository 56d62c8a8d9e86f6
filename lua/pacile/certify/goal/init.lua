-- Goals: gives a model the decision rule that meets one at the least cost, and says what the held rows show of it.
local check = require "pacile.support.check"
local core = require "pacile.core"
local kinds = require "pacile.certify.goal.kinds"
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

---The main bound's share of δ, where the rule was fixed in advance.
goal.MAIN_SHARE = 1 - SHARE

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
goal.rules = {
  goal = check.rule("a table such as { recall = 0.9 }", check.table.accepts, function(given, what)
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
function goal.practice_on(state, data)
  local aligned, raw = predict.examples(state, data)
  local scores = predict.over_scores(state, raw, function(block)
    return block
  end)
  return { state = state, scores = scores, y = aligned.y }
end

---The held-out scores that a learner left in its model.
---@param state pacile.ModelState
---@return pacile.Scored?
function goal.practice_of(state)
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

---@param state pacile.ModelState with the rule
---@param held pacile.Data
---@param outcome pacile.Outcome
---@param delta number the goal's own
---@param rows integer all that the user gave
---@return pacile.GoalCertificate
local function record_of(state, held, outcome, delta, rows)
  local rule, range = state.rule --[[@as pacile.DecisionRule]], protocol.of(state.loss).range
  local allowed = kinds.to_misses(rule.goal, rule.asked, range)
  local met, cost, cost_meaning = outcome.bound <= allowed, kinds.by_name[rule.goal].cost(state, held)
  local needed = not met and outcome.m > 0
    and search.rows_needed(outcome.hoped or outcome.mean, allowed, delta, outcome.inequality.name == "binomial")
  return {
    name = rule.goal,
    asked = rule.asked,
    met = met,
    supported = met and rule.asked or kinds.to_level(rule.goal, outcome.bound, range),
    measured = kinds.to_level(rule.goal, outcome.mean, range),
    m = outcome.m,
    cost = cost,
    cost_meaning = cost_meaning,
    positive = rule.positive and tostring((state.schema.classes or {})[rule.positive] or rule.positive),
    more_rows = needed and needed > outcome.m and roughly(rows * (needed / outcome.m - 1)) or nil,
    inequality = outcome.inequality,
  }
end

---@class pacile.Pursuit
---@field practice pacile.Scored made without the held rows
---@field y any the answers that may be looked at
---@field held pacile.Data in the model's columns
---@field rows integer all that the user gave

---Gives the state the rule that meets the goal most boldly.
---@param state pacile.ModelState a copy, which it changes
---@param pursuit pacile.Pursuit
---@param settings { goal: pacile.Goal, positive?: string|number, delta: number, progress?: pacile.ProgressFunction }
---@return pacile.GoalCertificate
---@return number share of δ for a main bound that holds whichever threshold was chosen
function goal.pursue(state, pursuit, settings)
  local name, asked, loss, held = settings.goal.name, settings.goal.asked, protocol.of(state.loss), pursuit.held
  local practice = check.merge(pursuit.practice)
  goal.check(settings, loss, held)
  local rule = check.merge(kinds.by_name[name].rule(practice, asked), { goal = name, asked = asked })
  if rule.kind == "threshold" and loss.output == "class" then
    rule.positive = settings.positive and class_named(settings.positive, held.class_names, loss.dimension)
      or goal.rarest_class(pursuit.y, loss.dimension)
  end
  state.rule, state.certificate, state.stages = rule, nil, nil
  state.calibration = state.calibration or probabilities.calibration(protocol.of(practice.state.loss), practice)
  practice.state = check.merge(practice.state, { rule = rule, calibration = state.calibration })
  local items, allowed = kinds.items_of_scores(name, practice), kinds.to_misses(name, asked, loss.range)
  local thresholds = search.thresholds(items, allowed)
  local outcome = search.run {
    practice = items,
    held = kinds.items(name, state, held, settings.progress),
    groups = held.groups,
    thresholds = thresholds,
    allowed = allowed,
    delta = SHARE * settings.delta,
    progress = settings.progress,
  }
  rule.threshold = outcome.threshold
  return record_of(state, held, outcome, SHARE * settings.delta, pursuit.rows),
    goal.MAIN_SHARE / (rules.of(state).hedges and 1 or #thresholds)
end

---The misses of a model's own rule.
---@param state pacile.ModelState
---@param data pacile.Data in its columns
---@return pacile.Tally
function goal.tally(state, data)
  return sweep.at(kinds.items(state.rule.goal, state, data), state.rule.threshold, data.groups)
end

---Tests the rule that a model already has.
---@param state pacile.ModelState
---@param fresh pacile.Data in its columns
---@param delta number the certificate's
---@return pacile.GoalCertificate
function goal.test(state, fresh, delta)
  local tally = goal.tally(state, fresh)
  local bound, used = search.test(tally, SHARE * delta)
  local outcome = { threshold = state.rule.threshold, m = tally.m, mean = tally.mean, bound = bound, inequality = used }
  return record_of(state, fresh, outcome, SHARE * delta, fresh:size())
end

return goal
