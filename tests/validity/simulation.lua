-- Does a certificate fall below the true risk more often than δ allows?
-- A problem is a finite population of rows. Samples are drawn from it with replacement, so they are independent,
-- and a predictor's true risk is its mean loss on the population.
local loss_cases = require "tests.support.loss_cases"
local pacile = require "pacile"

local simulation = { DELTA = 0.05 }

local POPULATION = 2000

local function population(features, answer_of)
  local rng = pacile.rng(features)
  local x, y = rng:normal(POPULATION, features), {}
  for row = 1, POPULATION do
    y[row] = answer_of(x:row(row), rng)
  end
  return pacile.data.new { x = x, y = y }
end

local function labels_where(count, is_on)
  return function(row, rng)
    local shared, labels = rng:normal(), {}
    for label = 1, count do
      labels[label] = is_on(row, rng, label, shared) and 1 or 0
    end
    return labels
  end
end

local noise = population(60, labels_where(2, function(_, rng)
  return rng:uniform() < 0.5
end))
local rare = population(4, labels_where(8, function(row, rng, label)
  return row[label % 4 + 1] + rng:normal() > 3
end))
local correlated = population(3, labels_where(6, function(row, rng, _, shared)
  return row[1] + shared + 0.1 * rng:normal() > 0
end))

simulation.problems = {
  noise = { name = "noise, 60 features, m = 20", population = noise, m = 20 },
  rare = { name = "rare labels, m = 100", population = rare, m = 100 },
  correlated = { name = "correlated labels, m = 200", population = correlated, m = 200 },
  large = { name = "correlated labels, m = 5000", population = correlated, m = 5000, kernel = "linear" },
}

-- Each label's chance of being wrong: the risk under a loss that weighs that label alone.
local function label_fails(model, certificate, everyone, risk_of)
  for label, entry in ipairs(certificate.labels or {}) do
    local weights = {}
    for other = 1, #certificate.labels do
      weights[other] = other == label and 1 or 0
    end
    if risk_of(model:with { loss = pacile.loss.hamming { labels = #weights, weights = weights } },
      everyone) > entry.bound then
      return true
    end
  end
  return false
end

local function gibbs_risk(model, everyone)
  return model:gibbs_risk(everyone, { draws = 10 })
end

-- Whether any claim of the certificate is false.
function simulation.fails(model, certificate, everyone)
  local risk_of = certificate.predictor == "gibbs" and gibbs_risk or model.risk
  return risk_of(model, everyone) > certificate.bound
    or certificate.predictor == "gibbs" and certificate.mean_bound and model:risk(everyone) > certificate.mean_bound
    or label_fails(model, certificate, everyone, risk_of)
end

local function by_certify(options)
  return function(sample, problem, seed)
    local settings = { delta = simulation.DELTA, seed = seed, loss = problem.loss }
    settings.kernel = not options.learner and problem.kernel or nil
    for key, value in pairs(options) do
      settings[key] = value
    end
    return pacile.certify(sample, settings)
  end
end

local function fixed_model(problem)
  problem.model = problem.model or pacile.learner.ridge { lambda = 1 }:fit(simulation.draw(problem, pacile.rng(0)))
  return problem.model
end

simulation.methods = {
  { name = "holdout", run = by_certify {} },
  { name = "holdout, per label", run = by_certify { per_label = true } },
  { name = "holdout, own learner", run = by_certify { learner = pacile.learner.ridge { lambda = 1e-4 } } },
  { name = "pac_bayes", run = by_certify { method = "pac_bayes" } },
  { name = "pac_bayes, share 0.1, per label", run = by_certify { prior_share = 0.1, per_label = true } },
  { name = "pac_bayes, share 0", run = by_certify { prior_share = 0 } },
  {
    name = "model:certify",
    run = function(sample, problem)
      return fixed_model(problem), (fixed_model(problem):certify(sample, { delta = simulation.DELTA }))
    end,
  },
  {
    name = "certify_losses",
    run = function(sample, problem)
      local wrong = (fixed_model(problem):predict(sample) - sample.y):row_norms():column(1)
      for row, norm in ipairs(wrong) do
        wrong[row] = math.floor(norm ^ 2 + 0.5) / #sample.label_names
      end
      return fixed_model(problem), pacile.certify_losses(wrong, { delta = simulation.DELTA })
    end,
  },
}

-- A problem may draw its samples in a way of its own.
function simulation.draw(problem, rng)
  if problem.draw then
    return problem.draw(rng)
  end
  local rows = {}
  for index = 1, problem.m do
    rows[index] = rng:integer(1, POPULATION)
  end
  return problem.population:select(rows)
end

-- The first feature picks the answer, except that a third of the answers are random.
local function problem_for(case)
  local answers = case.answers
  local everyone = population(2, function(row, rng)
    local place = rng:uniform() < 1 / 3 and rng:uniform() or 1 / (1 + math.exp(-2 * row[1]))
    return answers[math.floor(place * #answers) + 1]
  end)
  return { name = case.name .. ", m = 60", population = everyone, m = 60, loss = case.loss }
end

-- Every method on the Hamming problems, and both of certify's on every loss.
simulation.cases = {}
for _, key in ipairs { "noise", "rare", "correlated", "large" } do
  for _, method in ipairs(simulation.methods) do
    table.insert(simulation.cases, { problem = simulation.problems[key], method = method })
  end
end
for _, case in ipairs(loss_cases) do
  local problem = problem_for(case)
  table.insert(simulation.cases, { problem = problem, method = simulation.methods[1] })
  table.insert(simulation.cases, { problem = problem, method = simulation.methods[4] })
end

-- Further families of cases. Each module has a list `cases`; a problem may judge a trial itself, by `fails`. A costly
-- case gets only its `share` of the trials of the long run.
for _, name in ipairs {
  "files",
  "ordinary_use",
  "items",
  "sequences",
  "goals",
  "outputs",
  "quantities",
  "streams",
  "texts",
  "trees",
} do
  local cases = require("tests.validity." .. name).cases
  table.move(cases, 1, #cases, #simulation.cases + 1, simulation.cases)
end

local function is_false(problem, run, seed)
  local model, certificate = run(simulation.draw(problem, pacile.rng(-seed)), problem, seed)
  return (problem.fails or simulation.fails)(model, certificate, problem.population)
end

function simulation.failures(problem, run, trials)
  local failures = 0
  for seed = 1, trials do
    failures = failures + (is_false(problem, run, seed) and 1 or 0)
  end
  return failures
end

-- The chance of at most so many failures, if each trial fails at this rate.
function simulation.at_most(count, trials, rate)
  local log_mass, total = trials * math.log(1 - rate), 0
  for failures = 0, count do
    total = total + math.exp(log_mass)
    log_mass = log_mass + math.log((trials - failures) / (failures + 1) * rate / (1 - rate))
  end
  return total
end

-- The 99.9% quantile of the number of failures, if each trial fails with chance δ.
function simulation.allowed(trials)
  local count = 0
  while simulation.at_most(count, trials, simulation.DELTA) < 0.999 do
    count = count + 1
  end
  return count
end

-- Wald's sequential test of a rate of δ against one of 15%. By Ville's inequality, it rejects the first at most once in
-- 1,000 times, and accepts the second at most once in ten. With no failure it takes 21 trials.
function simulation.accepts(fails_at)
  local ratio, trial = 1, 0
  while ratio > 0.1 and ratio < 1000 do
    trial = trial + 1
    ratio = ratio * (fails_at(trial) and 0.15 / simulation.DELTA or 0.85 / (1 - simulation.DELTA))
  end
  return ratio <= 0.1
end

-- Declares the specs of every `parts`-th case, so that several files can share the cores.
function simulation.declare(it, assert, part, parts)
  for index, case in ipairs(simulation.cases) do
    if index // 2 % parts + 1 == part then
      it(case.problem.name .. ", by " .. case.method.name, function()
        assert.is_true(simulation.accepts(function(seed)
          return is_false(case.problem, case.method.run, seed)
        end))
      end)
    end
  end
end

return simulation
