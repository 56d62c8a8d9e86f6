-- Goals, comparisons, verdicts, alarms and progressive certificates. What a rule truly does is counted from its outputs
-- on the whole population, without the library's own counting.
local certificates = require "pacile.model.certificate"
local models = require "pacile.model"
local pacile = require "pacile"
local sealed = require "pacile.support.sealed"
local verdict = require "pacile.certify.verdict"

local goals = {}

local POPULATION, GROUP_ROWS = 1500, 3

local function population(seed, row_of, fields)
  local rng = pacile.rng(seed)
  fields.x, fields.y = {}, {}
  for row = 1, POPULATION do
    fields.x[row], fields.y[row] = row_of(rng, row)
  end
  return pacile.data.new(fields)
end

local function two_normals(rng)
  return { rng:normal(), rng:normal() }
end

local rare = population(1, function(rng)
  local x = two_normals(rng)
  return x, x[1] + 0.3 * rng:normal() > 1.3 and 2 or 1
end, { class_names = { "common", "rare" } })

-- Eight different rows, so nearly every score is tied.
local tied = population(2, function(rng)
  local x = { rng:integer(0, 3), rng:integer(0, 1) }
  local level = x[1] + 0.4 * x[2] + 0.6 * rng:normal()
  return x, level < 1 and 1 or level < 2.3 and 2 or 3
end, { class_names = { "low", "middle", "high" } })

local classes = population(3, function(rng)
  local x = two_normals(rng)
  local level = x[1] + 0.5 * rng:normal()
  return x, level < -0.5 and 1 or level < 0.5 and 2 or 3
end, { class_names = { "low", "middle", "high" } })

local labels = population(4, function(rng)
  local x, shared, y = two_normals(rng), rng:normal(), {}
  for label = 1, 3 do
    y[label] = x[label % 2 + 1] + 0.6 * shared > 0.3 * label and 1 or 0
  end
  return x, y
end, {})

local amounts = population(5, function(rng)
  local x = two_normals(rng)
  return x, math.floor(10 * math.exp(0.5 * x[1] + 0.3 * rng:normal()))
end, { quantity_names = { "amount" } })

-- Each run of three rows is a group, whose rows are alike.
local center, answer
local families = population(6, function(rng, row)
  if row % GROUP_ROWS == 1 then
    center = two_normals(rng)
    answer = center[1] + 0.6 * rng:normal() > 0.2 and 2 or 1
  end
  return { center[1] + 0.1 * rng:normal(), center[2] }, answer
end, { class_names = { "no", "yes" } })

local function draw_rows(everyone, count)
  return function(rng)
    local rows = {}
    for index = 1, count do
      rows[index] = rng:integer(1, POPULATION)
    end
    return everyone:select(rows)
  end
end

local function draw_families(rng)
  local rows, names = {}, {}
  for group = 1, 120 do
    local first = rng:integer(0, POPULATION // GROUP_ROWS - 1) * GROUP_ROWS
    for offset = 1, GROUP_ROWS do
      rows[#rows + 1], names[#rows + 1] = first + offset, group
    end
  end
  local sample = families:select(rows)
  sample.groups = names
  return sample
end

local function share_of(some, among)
  local both, count = 0, 0
  for label, cell in ipairs(among) do
    both, count = both + cell * some[label], count + cell
  end
  return count > 0 and both / count or nil
end

-- One row's level from its output z and its answer y, or nil if it does not count.
local LEVELS = {
  recall = function(z, y)
    return share_of(z, y)
  end,
  precision = function(z, y)
    return share_of(y, z)
  end,
  coverage = function(z, y, model)
    return (model.class_names and z[y[1]] == 1 or not model.class_names and z[1] <= y[1] and y[1] <= z[2]) and 1 or 0
  end,
  error = function(z, y, model)
    local wrong = 0
    for column, cell in ipairs(z) do
      wrong = wrong + (cell ~= y[column] and 1 or 0)
    end
    return z[1] == z[1] and (model.loss.name == "absolute" and math.min(math.abs(z[1] - y[1]), model.loss.range[2])
      or wrong / #z) or nil
  end,
}

-- The mean over the runs of `run` rows that count, each by the mean of its rows that do.
function goals.true_level(model, goal, everyone, run)
  local outputs, answers = model:predict(everyone):to_table(), everyone.y:to_table()
  local positive, total, count = nil, 0, 0
  for class, name in ipairs(everyone.class_names or {}) do
    positive = name == goal.positive and class or positive
  end
  for first = 1, #outputs, run do
    local sum, counted = 0, 0
    for row = first, first + run - 1 do
      local z, y = outputs[row], answers[row]
      if positive then
        z[1], y[1] = z[1] == positive and 1 or 0, y[1] == positive and 1 or 0
      end
      local level = LEVELS[goal.name](z, y, model)
      sum, counted = sum + (level or 0), counted + (level and 1 or 0)
    end
    total, count = total + (counted > 0 and sum / counted or 0), count + math.min(counted, 1)
  end
  return count > 0 and total / count or nil
end

local function problem(name, everyone, m, draw)
  local function fails(model, certificate)
    local goal = certificate.goal
    local level = goal and goals.true_level(model, goal, everyone, draw and GROUP_ROWS or 1)
    return level and (level - goal.supported) * (goal.name == "error" and 1 or -1) > 0
      or (certificate.predictor == "gibbs" and model.gibbs_risk or model.risk)(model, everyone) > certificate.bound
  end
  return { name = ("%s, m = %d"):format(name, m), m = m, draw = draw or draw_rows(everyone, m), fails = fails }
end

goals.problems = {
  rare = problem("a rare class", rare, 600),
  tied = problem("tied scores", tied, 300),
  classes = problem("three classes", classes, 300),
  labels = problem("three labels", labels, 300),
  amounts = problem("whole amounts", amounts, 200),
  families = problem("groups of three", families, 120, draw_families),
}

local ridge = pacile.learner.ridge { lambda = 0.01 }

-- The default learner leaves held-out scores. With ridge, a second model has to make them.
function goals.method(name, level, by_default)
  return {
    name = ("%s = %s%s"):format(name, level, by_default and "" or ", own learner"),
    run = function(sample, _, seed)
      return pacile.certify(sample, { goal = { [name] = level }, seed = seed, learner = not by_default and ridge or nil,
        kernel = by_default and "linear" or nil })
    end,
  }
end

local fitted = ridge:fit(draw_rows(classes, 200)(pacile.rng(0)))

local on_fresh_rows = {
  name = "model:certify, recall = 0.8",
  run = function(sample)
    local certificate, model = fitted:certify(sample, { goal = { recall = 0.8 }, positive = "high" })
    return model, certificate
  end,
}

goals.progressive = {
  name = "progressive",
  run = function(sample, _, seed)
    return pacile.certify(sample, { method = "progressive", stages = 4, learner = ridge, seed = seed })
  end,
}

local progressive_by_default = {
  name = "progressive, default learner",
  run = function(sample, _, seed)
    return pacile.certify(sample, { method = "progressive", stages = 3, kernel = "linear", seed = seed })
  end,
}

-- Two models that differ on some rows, and whose risks are close.
local function comparison(name, everyone, m, draw)
  local pair = {}
  for index = 1, 2 do
    pair[index] = ridge:fit(draw_rows(everyone, 25)(pacile.rng(index)))
  end
  local difference = pair[1]:risk(everyone) - pair[2]:risk(everyone)
  return {
    problem = {
      name = ("%s, m = %d"):format(name, m),
      m = m,
      draw = draw or draw_rows(everyone, m),
      fails = function(found)
        return difference < found.low or difference > found.high
          or found.better and found.better ~= (difference < 0 and "first" or "second")
      end,
    },
    method = {
      name = "compare",
      run = function(sample)
        return pacile.compare(pair[1], pair[2], sample)
      end,
    },
  }
end

goals.comparison = comparison("three classes", classes, 300)

-- The hardest certificate to stay quiet on: one whose claims are exactly true.
local function exactly_certified(everyone, goal)
  local model, certificate = pacile.certify(draw_rows(everyone, 400)(pacile.rng(0)), { goal = goal, learner = ridge })
  local fields = sealed.copy(certificates.fields(certificate))
  fields.bound = model:risk(everyone)
  if goal then
    fields.goal.supported = goals.true_level(model, fields.goal, everyone, 1)
  end
  return models.certified(model, certificates.new(fields))
end

local function watching(name, everyone, goal)
  local model = exactly_certified(everyone, goal)
  return {
    name = name .. ", m = 1000",
    m = 1000,
    model = model,
    draw = draw_rows(everyone, 1000),
    fails = function(is_contradicted)
      return is_contradicted
    end,
  }
end

goals.watched = {
  watching("an exact bound", classes),
  watching("an exact bound, labels", labels),
  watching("an exact recall", rare, { recall = 0.7 }),
  watching("an exact error, ties", tied, { error = 0.3 }),
}

local monitor = {
  name = "monitor",
  run = function(sample, own)
    return pacile.monitor(own.model):add(sample).alarm
  end,
}

local evaluate = {
  name = "evaluate's verdict",
  run = function(sample, own)
    return verdict(models.state(own.model), sample, 0.05) == "contradicted"
  end,
}

local problems, method = goals.problems, goals.method
goals.cases = {
  goals.comparison,
  comparison("a rare class", rare, 100),
  comparison("three labels", labels, 1000),
  comparison("groups of three", families, 120, draw_families),
}
for _, case in ipairs {
  { problems.rare, method("recall", 0.7) },
  { problems.rare, method("recall", 0.7, true) },
  { problems.rare, method("recall", 0.95) },
  { problems.rare, method("precision", 0.5) },
  { problems.rare, method("precision", 0.9) },
  { problems.tied, method("recall", 0.8) },
  { problems.tied, method("precision", 0.6) },
  { problems.tied, method("coverage", 0.93) },
  { problems.tied, method("error", 0.3) },
  { problems.classes, method("coverage", 0.9, true) },
  { problems.classes, method("error", 0.25, true) },
  { problems.classes, on_fresh_rows },
  { problems.labels, method("recall", 0.8) },
  { problems.labels, method("precision", 0.7) },
  { problems.labels, method("error", 0.17) },
  { problems.amounts, method("coverage", 0.8) },
  { problems.amounts, method("error", 3.8) },
  { problems.families, method("recall", 0.7) },
  { problems.families, method("precision", 0.6) },
  { problems.families, method("coverage", 0.85) },
  { problems.classes, goals.progressive },
  { problems.labels, goals.progressive },
  { problems.families, goals.progressive },
  { problems.amounts, progressive_by_default },
} do
  table.insert(goals.cases, { problem = case[1], method = case[2] })
end
for _, watched in ipairs(goals.watched) do
  table.insert(goals.cases, { problem = watched, method = monitor })
  table.insert(goals.cases, { problem = watched, method = evaluate })
end
return goals
