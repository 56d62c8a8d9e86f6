-- Given outputs, several goals and subgroups. What a rule truly does is counted on the whole population, from the
-- model's outputs alone.
local certificates = require "pacile.model.certificate"
local models = require "pacile.model"
local pacile = require "pacile"
local predict = require "pacile.model.predict"
local sealed = require "pacile.support.sealed"
local verdict = require "pacile.certify.verdict"

local outputs = {}

local POPULATION, GROUP_ROWS, REGIONS = 2400, 4, 8

-- Each run of four rows is a group, whose rows are alike. The last region is rare, and the model is poor there.
local people, lines = {}, { "region,truth,guess,margin,stars,p_no,p_yes,price,estimate,grade" }
local rng = pacile.rng(27)
for first = 1, POPULATION, GROUP_ROWS do
  local region = rng:uniform() < 0.02 and REGIONS or rng:integer(1, REGIONS - 1)
  local is_yes, shared = rng:uniform() < 0.4, rng:normal()
  for row = first, first + GROUP_ROWS - 1 do
    local margin = (is_yes and 1 or -1) * (region == REGIONS and 0.1 or 1) + shared + 0.2 * rng:normal()
    local is_wrong, chance = (margin > 0) ~= is_yes, 1 / (1 + math.exp(-margin))
    people[row] = { region = "r" .. region, class = is_yes and 2 or 1, price = math.floor(1000 + 300 * margin) / 100,
      grade = is_wrong and 1 or rng:integer(0, 1) / 4 }
    lines[row + 1] = ("r%d,%s,%s,%.4f,%d,%.2f,%.2f,%.2f,%d,%g"):format(region, is_yes and "yes" or "no",
      margin > 0 and "yes" or "no", margin, math.floor(2 * margin), 1 - chance, chance, people[row].price,
      is_yes and 12 or 7, people[row].grade)
  end
end

-- A row's loss from its output z, and its miss of each goal: nil where it does not count.
local function best_guess_loss(z, person, model)
  return model.loss.name == "given" and person.grade
    or model.loss.name == "absolute" and math.min(math.abs(z[1] - person.price), model.loss.range[2])
    or z[1] ~= person.class and 1 or 0
end

local LEVELS = {
  recall = function(z, person)
    return person.class == 2 and z[1] - 1 or nil
  end,
  false_positive_rate = function(z, person)
    return person.class == 1 and z[1] - 1 or nil
  end,
  precision = function(z, person)
    return z[1] == 2 and person.class - 1 or nil
  end,
  coverage = function(z, person, model)
    return model.class_names and z[person.class] or z[1] <= person.price and person.price <= z[2] and 1 or 0
  end,
  error = function(z, person, model)
    return z and (z == true or z[1] == z[1]) and best_guess_loss(z, person, model) or nil
  end,
}

-- The mean over the runs of `run` rows that count, each by the mean of its rows that do.
local function mean(level, model, predicted, run, subgroup)
  local total, count = 0, 0
  for first = 1, POPULATION, run do
    local sum, counted = 0, 0
    for row = first, first + run - 1 do
      local person = people[row]
      local value = (not subgroup or subgroup == person.region or subgroup == (person.class == 2 and "yes" or "no"))
        and level(predicted[row], person, model)
      sum, counted = sum + (value or 0), counted + (value and 1 or 0)
    end
    total, count = total + sum / math.max(counted, 1), count + math.min(counted, 1)
  end
  return count > 0 and total / count or nil
end

local function as_rows(predicted)
  return type(predicted) == "table" and predicted or predicted:to_table()
end

-- Calls `each` with every claim, the field that holds it, its true value, and whether it is an upper bound.
local function each_claim(model, fields, everyone, run, each)
  local predicted, name = as_rows(model:predict(everyone)), fields.goal and fields.goal.name
  local guesses = (name == "coverage" or name == "error") and as_rows(model:with {}:predict(everyone)) or predicted
  for _, part in ipairs { fields, table.unpack(fields.subgroups or {}) } do
    local subgroup = part ~= fields and part.name or nil
    each(part, "bound", mean(best_guess_loss, model, guesses, run, subgroup), true)
    for _, goal in ipairs(part.goals or { part.goal }) do
      each(goal, "supported", mean(LEVELS[goal.name], model, predicted, run, subgroup),
        goal.name == "error" or goal.name == "false_positive_rate")
    end
  end
end

local function problem(name, read, m, run)
  local everyone = assert(pacile.data.parse(table.concat(lines, "\n"), read))
  everyone.groups = nil
  local function draw(own)
    local rows, names = {}, {}
    for unit = 1, m do
      local first = own:integer(0, POPULATION // run - 1) * run
      for offset = 1, run do
        rows[#rows + 1], names[#rows + 1] = first + offset, unit
      end
    end
    local sample = everyone:select(rows)
    sample.groups = run > 1 and names or nil
    return sample
  end
  local function fails(model, certificate)
    local is_false = false
    each_claim(model, certificates.fields(certificate), everyone, run, function(holder, field, truth, is_upper)
      is_false = is_false or truth and (truth - holder[field]) * (is_upper and 1 or -1) > 0
    end)
    return is_false
  end
  return { name = ("%s%s, m = %d"):format(name, run > 1 and " in groups" or "", m), m = m, draw = draw, fails = fails,
    everyone = everyone, run = run }
end

-- Rows that are drawn twice from so few would be taken for copies, whose higher bound could hide a fault.
local function case(name, read, goal, m, run, learner)
  read.target, read.groups = not (read.quantity or read.row_loss) and "truth" or nil, false
  read.ignore = learner and { "guess", "grade", "p_no", "p_yes", "estimate", "price", read.ignore } or read.ignore
  local asked = {}
  for key, level in pairs(goal or {}) do
    asked[#asked + 1] = key .. " = " .. level
  end
  table.sort(asked)
  local of_a_class = goal and not (goal.coverage or goal.error)
  return {
    goal = goal,
    problem = problem(name .. (read.by and " by " .. read.by or ""), read, m, run or 1),
    method = {
      name = goal and table.concat(asked, ", ") or "holdout",
      run = function(sample, _, seed)
        return pacile.certify(sample, { goal = goal, positive = of_a_class and "yes" or nil, seed = seed,
          learner = learner, copies = "independent" })
      end,
    },
  }
end

local ridge = pacile.learner.ridge { lambda = 0.01 }
local own_learner = {
  fit = function()
    return {
      predict = function(_, x)
        return (x:select_columns { 1 } * 0) + 1
      end,
      scores = function(_, x)
        return x:select_columns { select(2, x:shape()) }
      end,
    }
  end,
}

local both = { "p_no", "p_yes" }
outputs.named = {
  groups = case("given predictions", { predicted = "guess" }, nil, 60, GROUP_ROWS),
  subgroups = case("given predictions", { predicted = "guess", by = "region" }, nil, 800),
  false_positives = case("given tied scores", { score = "stars" }, { false_positive_rate = 0.16 }, 300),
  several = case("given scores", { score = "margin" }, { recall = 0.84, false_positive_rate = 0.19 }, 400),
  in_subgroups = case("given scores", { score = "margin", by = "region" }, { recall = 0.7 }, 1000),
  by_class = case("given scores", { score = both, by = "truth" }, { coverage = 0.9 }, 300),
  interval = case("given quantities", { quantity = "price", predicted = "estimate" }, { coverage = 0.8 }, 300),
  tied_groups = case("given tied scores", { score = "stars", by = "region" }, { false_positive_rate = 0.3 }, 300,
    GROUP_ROWS),
  graded = case("given losses", { row_loss = "grade", score = "p_yes" }, { error = 0.25 }, 500),
}

outputs.cases = {
  case("given predictions", { predicted = "guess" }, nil, 100),
  case("given predictions", { predicted = "guess", by = "region" }, nil, 200, GROUP_ROWS),
  case("given predictions", { predicted = "guess", by = "truth" }, nil, 200),
  case("given losses", { row_loss = "grade", by = "region" }, nil, 300),
  case("given quantities", { quantity = "price", predicted = "estimate" }, nil, 100),
  case("given scores", { score = "margin" }, { false_positive_rate = 0.1 }, 300),
  case("given scores", { score = "margin" }, { recall = 0.9 }, 50),
  case("given scores", { score = "margin" }, { false_positive_rate = 0.2 }, 150, GROUP_ROWS),
  case("given scores", { score = "margin" }, { recall = 0.95, false_positive_rate = 0.05 }, 300),
  case("given tied scores", { score = "stars" }, { recall = 0.7, precision = 0.65, false_positive_rate = 0.3 }, 600),
  case("given tied scores", { score = "stars" }, { recall = 0.6, false_positive_rate = 0.35 }, 200, GROUP_ROWS),
  case("given scores", { score = both }, { coverage = 0.92 }, 200),
  case("given scores", { score = both, by = "region" }, { error = 0.2 }, 1500),
  case("learnt scores", { by = "region" }, { false_positive_rate = 0.3 }, 1500, 1, ridge),
  case("learnt scores", {}, { recall = 0.7, false_positive_rate = 0.3 }, 600, 1, ridge),
  case("a user's predictor", { ignore = "region" }, { recall = 0.7 }, 400, 1, own_learner),
}
for _, name in ipairs { "groups", "subgroups", "false_positives", "several", "in_subgroups", "by_class", "interval",
  "tied_groups", "graded" } do
  table.insert(outputs.cases, outputs.named[name])
end

local function repeated(own, times)
  return function(drawn)
    local list = { own.draw(drawn) }
    for place = 2, times do
      list[place] = list[1]
    end
    return pacile.data.concat(list)
  end
end

-- With no option, on a file that has each row four times.
for _, once in ipairs { outputs.cases[1], outputs.named.false_positives, outputs.named.by_class } do
  local own, goal = once.problem, once.goal
  local copied = {
    problem = { name = "copies of " .. own.name, m = own.m, draw = repeated(own, 4), fails = own.fails },
    method = { name = once.method.name, run = function(sample, _, seed)
      return pacile.certify(sample, { goal = goal, positive = goal and not goal.coverage and "yes" or nil,
        seed = seed })
    end },
  }
  outputs.named.copies = outputs.named.copies or copied
  table.insert(outputs.cases, copied)
end

-- A saved rule on fresh rows. It comes from the negatives with low scores, so its threshold misses its goal.
local function again(once, goal, times)
  local own, rule = once.problem, nil
  local function run(sample)
    if not rule then
      local easy = {}
      for row, person in ipairs(people) do
        easy[#easy + 1] = (person.class == 2 or person.price < 10.5 or row % 2 == 0) and row or nil
      end
      rule = once.method.run(own.everyone:select(easy), nil, 1)
    end
    local certificate, model = rule:certify(sample, { goal = goal, positive = goal and "yes",
      copies = not times and "independent" or nil })
    return model, certificate
  end
  local made = { method = { name = "model:certify, " .. (goal and "fitted anew" or "as it is"), run = run },
    problem = { name = (times and "copies of " or "") .. own.name .. ", " .. once.method.name, m = own.m,
      draw = times and repeated(own, times) or own.draw, fails = own.fails } }
  table.insert(outputs.cases, made)
  return made
end

local tied, tied_groups = outputs.named.false_positives, outputs.named.tied_groups
outputs.named.refitted = again(tied, tied.goal)
outputs.named.retested = again(case("given scores", { score = "margin" }, { false_positive_rate = 0.16 }, 300))
outputs.named.refitted_on_copies = again(case("given tied scores", { score = "stars", ignore = { "p_no", "p_yes" } },
  tied.goal, 100), { precision = 0.75 }, 16)
again(tied_groups, tied_groups.goal)
again(tied_groups)

-- Rows for a certificate whose every claim, in every subgroup, is exactly true.
local function watching(name, once, draw)
  local own, exact = once.problem, nil
  local function certified()
    if not exact then
      local model, certificate = once.method.run(own.draw(pacile.rng(0)), nil, 1)
      local fields = sealed.copy(certificates.fields(certificate))
      each_claim(model, fields, own.everyone, own.run, function(holder, field, truth)
        holder[field] = truth
      end)
      exact = models.certified(model, certificates.new(fields))
    end
    return exact
  end
  return { name = ("%s, m = %d"):format(name, own.m), m = own.m, draw = draw or own.draw, model = certified,
    fails = function(is_contradicted) return is_contradicted end }
end

function outputs.monitor(options)
  return { name = options.goal_only and "monitor, goal only" or "monitor", run = function(sample, own)
    return pacile.monitor(own.model(), options):add(sample, { copies = "independent" }).alarm
  end }
end

outputs.verdict = { name = "evaluate's verdict", run = function(sample, own)
  local state = models.state(own.model())
  return verdict(state, predict.examples(state, sample), 0.05, { copies = "independent" }) == "contradicted"
end }

outputs.watched = watching("exact claims in subgroups", outputs.named.in_subgroups)
-- Most rows are positive, so the loss rises while the false-positive rate stays.
outputs.wave = watching("an exact false-positive rate in a wave of positives", tied, function(drawn)
  local rows = {}
  while #rows < tied.problem.m do
    local row = drawn:integer(1, POPULATION)
    rows[#rows + 1] = (people[row].class == 2 or drawn:uniform() < 0.2) and row or nil
  end
  return tied.problem.everyone:select(rows)
end)
for _, pair in ipairs {
  { outputs.watched, outputs.monitor {} },
  { outputs.watched, outputs.monitor { goal_only = true } },
  { outputs.watched, outputs.verdict },
  { outputs.wave, outputs.monitor { goal_only = true } },
  { watching("exact claims on tied scores, in groups and subgroups", tied_groups), outputs.monitor {} },
} do
  table.insert(outputs.cases, { problem = pair[1], method = pair[2] })
end

return outputs
