-- Goals: gives a model the decision rule that meets one at the least cost, and says what held-out rows show of it.
local candidates = require "pacile.certify.goal.candidates"
local check = require "pacile.support.check"
local core = require "pacile.core"
local curve = require "pacile.certify.goal.curve"
local dataset = require "pacile.data.dataset"
local gather = require "pacile.certify.gather"
local kinds = require "pacile.certify.goal.kinds"
local layout = require "pacile.data.layout"
local model = require "pacile.model"
local predict = require "pacile.model.predict"
local probabilities = require "pacile.model.probabilities"
local protocol = require "pacile.loss.protocol"
local rules = require "pacile.model.rules"
local search = require "pacile.certify.goal.search"
local spelling = require "pacile.data.spelling"
local subgroups = require "pacile.data.subgroups"
local sweep = require "pacile.certify.goal.sweep"

local goal = {}

-- The goals' share of δ. They are what the user asked for, so they get more than the bound on the loss.
goal.SHARE = 0.8

---@class pacile.Goal
---@field name string
---@field asked number

local LEVELS = {
  recall = check.probability,
  precision = check.probability,
  false_positive_rate = check.probability,
  coverage = check.probability,
  error = check.number,
}

-- One threshold serves these, so they may be asked together.
local OF_A_THRESHOLD = { recall = true, precision = true, false_positive_rate = true }

---The settings `goal` and `positive`.
goal.validators = {
  goal = check.validator("a table such as { recall = 0.9 }", check.table.accepts, function(given, what)
    local levels, list = check.settings(what, given, LEVELS), {}
    local names = check.sorted_keys(levels)
    for index, name in ipairs(names) do
      list[index] = (OF_A_THRESHOLD[name] or not names[2]) and { name = name, asked = levels[name] } or nil
    end
    if #list ~= #names or not list[#names] then
      check.fail("%s must have coverage, or error, or any of recall, precision and false_positive_rate", what)
    end
    return list
  end),
  positive = check.either(check.string, check.number),
}

---@param settings { goal?: pacile.Goal[], positive?: string|number }
function goal.check_settings(settings)
  if settings.positive and not (settings.goal and OF_A_THRESHOLD[settings.goal[1].name]) then
    check.fail("positive goes with the goal recall or precision, or false_positive_rate")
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

---Raises unless the goal suits the loss and the columns. It needs no model, so it can come before learning.
---@param settings { goal: pacile.Goal[], positive?: string|number }
---@param loss pacile.LossDefinition
---@param schema pacile.Schema
function goal.check(settings, loss, schema)
  local name, asked, range = settings.goal[1].name, settings.goal[1].asked, loss.range
  local kind = kinds.by_name[name]
  if not kind.suits(loss) then
    check.fail("the goal %s needs %s, and does not go with the %s", name, kind.needs, loss.title)
  elseif name ~= "coverage" and subgroups.are_classes(schema) then
    check.fail("a row's class is not known when it is predicted, so by the answer the only goal is coverage")
  elseif kind.is_loss and not (asked > range[1] and asked < range[2]) then
    check.fail("the goal error must be strictly between %s and %s, the range of the %s, not %s", check.show(range[1]),
      check.show(range[2]), loss.title, check.show(asked))
  elseif settings.positive and loss.output == "class" then
    class_named(settings.positive, schema.classes, loss.dimension)
  elseif settings.positive and not (schema.outputs == 1 and (settings.positive == layout.label_names(schema)[1]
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
  for _, pair in ipairs(core.sweep.histogram(y, core.matrix.zeros(0, 1), 0, classes):to_table()) do
    seen, counts[pair[1]] = seen + 1, pair[2]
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
  local scores = state.head.kind == "given" and raw or predict.over_scores(state, raw, function(block)
    return block
  end)
  return { state = state, scores = scores, y = aligned.y,
    places = subgroups.of(state.schema, aligned, dataset.unseen(aligned)) }
end

---The held-out scores that a learner left in its model. They do not say which subgroup a row is in.
---@param state pacile.ModelState
---@return pacile.Scored?
function goal.held_out_scores(state)
  local held_out = not state.schema.by and state.held_out
  return held_out and held_out.scores and { state = state, scores = held_out.scores, y = held_out.y } or nil
end

---What meeting a goal costs a model on each of some rows, by default all.
---@param state pacile.ModelState
---@param data pacile.Data in its columns
---@param name? string by default its first goal
---@return pacile.Matrix
---@return pacile.Matrix?
function goal.costs(state, data, name)
  return kinds.by_name[name or state.rule.goal].costs(state, data)
end

---Whether the threshold on given outputs can be an order statistic of the rows that test it. It can if each
---independent row is one miss or none, and counts or not whatever the threshold.
---@param goals pacile.Goal[]
---@param loss pacile.LossDefinition
---@param schema pacile.Schema
---@param unit pacile.UnitKind
---@return boolean
function goal.needs_no_calibration(goals, loss, schema, unit)
  for _, own in ipairs(goals) do
    if kinds.by_name[own.name].are_claims then
      return false
    end
  end
  return unit == "row" and schema.outputs == 1 and not loss.adapt
end

---By subgroup, of which there is one if the model has none, and then by goal.
---@alias pacile.GoalPlan pacile.Tests[][]

---The plan that tests the rule that a model already has.
---@param state pacile.ModelState
---@return pacile.GoalPlan
function goal.plan_of(state)
  local rule, plan = state.rule --[[@as pacile.DecisionRule]], {}
  for part = 1, #(subgroups.names(state.schema) or { true }) do
    plan[part] = {}
    for place, own in ipairs(rules.goals(rule)) do
      plan[part][place] = { thresholds = { rule.thresholds and rule.thresholds[part] or rule.threshold },
        are_claims = kinds.by_name[own.name].are_claims,
        allowed = kinds.to_misses(own.name, own.asked, protocol.of(state.loss).range) }
    end
  end
  return plan
end

---@param plan pacile.GoalPlan it gets the lists
---@param scored pacile.Scored whose model has the rule
---@param is_chosen? boolean
local function list_thresholds(plan, scored, is_chosen)
  local state, items, for_all = scored.state, {}, {}
  local function list(own, place)
    local allowed = plan[1][place].allowed
    return is_chosen and candidates.chosen(own, allowed) or candidates.fixed(own, allowed, state.head.kind == "given")
  end
  for place, own in ipairs(rules.goals(state.rule)) do
    local all = kinds.items_of_scores(own.name, scored)
    items[place] = sweep.by_subgroup(all, scored.places, #plan)
    -- A small subgroup's own calibration rows would give it a coarse list.
    for_all[#for_all + 1] = scored.places and not is_chosen and list(all, place) or nil
  end
  for part, plans in ipairs(plan) do
    local lists = check.merge(for_all)
    for place in ipairs(plans) do
      lists[#lists + 1] = list(items[place][part], place)
    end
    for place, tests in ipairs(plans) do
      local own = items[place][part]
      tests.thresholds, tests.rows = candidates.merge(lists, own.falls), own.size
      tests.choices = is_chosen and (state.rule.positive and protocol.of(state.loss).dimension or 1) or nil
      tests.forecasts = not is_chosen and search.forecasts(own, tests.thresholds) or nil
    end
  end
end

---Gives a model the rule for its goals, and lists the thresholds to test.
---@param given pacile.ModelState
---@param scored pacile.Scored the calibration rows
---@param known pacile.Answers that may be looked at
---@param settings { goal: pacile.Goal[], positive?: string|number }
---@param is_chosen? boolean those rows will also test the thresholds; see `needs_no_calibration`
---@return pacile.Model whose threshold is yet to be fitted
---@return pacile.GoalPlan
function goal.plan(given, scored, known, settings, is_chosen)
  local state, calibration, goals = check.merge(given), check.merge(scored), settings.goal
  local name, asked, loss = goals[1].name, goals[1].asked, protocol.of(state.loss)
  goal.check(settings, loss, state.schema)
  local rule = check.merge(kinds.by_name[name].rule(calibration, asked),
    { goal = name, asked = asked, threshold = 0, others = goals[2] and { table.unpack(goals, 2) } })
  if rule.kind == "threshold" and loss.output == "class" then
    rule.positive = settings.positive and class_named(settings.positive, state.schema.classes, loss.dimension)
      or goal.rarest_class(known, loss.dimension)
  end
  state.rule, state.certificate, state.stages = rule, nil, nil
  state.calibration = state.calibration
    or probabilities.calibration(protocol.of(scored.state.loss), scored --[[@as any]])
  calibration.state = check.merge(scored.state, { rule = rule, calibration = state.calibration })
  state.report = check.merge(state.report, { goal_curves = curve.of(calibration) })
  local plan = goal.plan_of(state)
  list_thresholds(plan, calibration, is_chosen)
  return model.new(state), plan
end

---The evidence at each threshold of a plan, in the plan's order, and last the units.
---@param state pacile.ModelState
---@param plan pacile.GoalPlan
---@param measured pacile.Measured
---@return pacile.Evidence[][]
---@return table<pacile.Tests, integer> offsets
local function observe(state, plan, measured)
  local offsets, count = {}, 0
  for _, plans in ipairs(plan) do
    for _, tests in ipairs(plans) do
      offsets[tests], count = count, count + #tests.thresholds
    end
  end
  return gather(measured, {
    stage = "measuring the goal",
    claims = count + 1,
    prepare = function(batch)
      return check.merge(batch, { data = (predict.examples(state, batch.data)) })
    end,
    observe = function(batch, emit, emit_errors)
      local data = batch.data
      local places = subgroups.of(state.schema, data, dataset.unseen(data))
      for place, own in ipairs(rules.goals(state.rule)) do
        local lowest = math.huge
        for _, plans in ipairs(plan) do
          lowest = math.min(lowest, table.unpack(plans[place].thresholds))
        end
        local all = kinds.items(own.name, state, data, measured.rows.progress, lowest)
        for part, items in ipairs(sweep.by_subgroup(all, places, #plan)) do
          local tests = plan[part][place]
          if items.are_errors and not data.groups then
            emit_errors(offsets[tests] + 1, function(among)
              return sweep.errors(sweep.by_subgroup(items, among, 1)[1], tests.thresholds)
            end)
          else
            for index, threshold in ipairs(tests.thresholds) do
              emit(offsets[tests] + index, sweep.at(items, threshold))
            end
          end
        end
      end
      if data.groups then
        return emit(count + 1, core.matrix.zeros(data:size(), 1))
      end
      emit_errors(count + 1, function(among)
        return core.matrix.new { { among and among:sum() or data:size(), 0 } }
      end)
    end,
  }), offsets
end

---Gives a model the least conservative thresholds of a plan that are shown to meet its goals.
---@param given pacile.Model
---@param plan pacile.GoalPlan
---@param measured pacile.Measured
---@param delta number the certificate's
---@return pacile.Model
---@return pacile.Choice[] for each subgroup
function goal.fit_threshold(given, plan, measured, delta)
  local state = model.parts(given) ---@cast state pacile.ModelState
  state.certificate = nil
  local found, offsets = observe(state, plan, measured)
  local choices, thresholds, own_delta = {}, {}, goal.SHARE * (state.schema.by and delta / (2 * #plan) or delta)
  for part, plans in ipairs(plan) do
    local own = {}
    for place, tests in ipairs(plans) do
      own[place] = table.move(found, offsets[tests] + 1, offsets[tests] + #tests.thresholds, 1, {})
    end
    choices[part] = search.run(plans, own, found[#found][1].m, own_delta, measured)
    -- The loss of a best single guess does not depend on the threshold.
    choices[part].share, thresholds[part] = rules.of(state).gives_sets_or_abstains and 1 or choices[part].share,
      choices[part].threshold
  end
  state.rule = check.merge(state.rule, { threshold = candidates.merge({ thresholds },
    kinds.by_name[state.rule.goal].falls)[1] })
  state.rule.thresholds = state.schema.by and thresholds
  return model.new(state), choices
end

return goal
