-- Theorems 3, 4 and 10 beside the true excess risk, on a distribution whose g* is known.
-- With a file name as its argument, it draws the table too.
local pacile = require "pacile"

local LABELS, FEATURES, KAPPA = 3, 4, math.sqrt(2)
local loss, rng = pacile.loss.hamming { labels = LABELS }, pacile.rng(1)

-- A row is a unit vector u and a 1. Label j is on with chance (1 + u_j) / 2, so g*(x) = E φ(y) is linear in x.
local function draw(m)
  local x, y, chances, best = {}, {}, {}, {}
  for i = 1, m do
    local direction = rng:normal(1, FEATURES - 1)
    x[i], y[i], chances[i], best[i] = (direction / direction:norm()):row(1), {}, {}, { 1 }
    for j = 1, LABELS do
      local chance = (1 + x[i][j]) / 2
      chances[i][j], y[i][j] = chance, rng:uniform() < chance and 1 or 0
      best[i][2 * j], best[i][2 * j + 1] = -(1 - chance) / math.sqrt(LABELS), -chance / math.sqrt(LABELS)
    end
    x[i][FEATURES] = 1
  end
  return pacile.data.new { x = x, y = y }, pacile.matrix.new(best), pacile.matrix.new(chances)
end

-- A large fresh sample stands in for the distribution of x. The noise of its labels is integrated out.
local fresh, fresh_best, fresh_chances = draw(20000)
local bayes, cost_of_one = loss:decode(fresh_best), 1 - 2 * fresh_chances
local function excess(predictions)
  return (predictions - bayes):dot(cost_of_one) / (fresh:size() * LABELS)
end

local function trial(point)
  local m = point.m
  local data, best = draw(m)
  -- This is ridge with a Gaussian posterior around it. Theorem 10 holds however the posterior was found.
  local model = pacile.learner.kde({ loss = loss, lambda = 1 / m, variance = 1 / m }):fit(data)
  local posterior, distances = model.posterior, (model:scores(fresh.x) - fresh_best):row_norms()
  local gibbs_excess = 0
  for _, predictions in ipairs(model:sample(fresh.x, { draws = 50, rng = rng })) do
    gibbs_excess = gibbs_excess + excess(predictions) / 50
  end
  local prior = pacile.prior { m = m, alpha = 0.5, t = 0.5, kappa = KAPPA }
  local centred = pacile.gaussian { mean = posterior.mean * 0, std = math.sqrt(prior.variance) }
  local function theorem_10(targets)
    local settings = { delta = 0.05, alpha = 0.5, t = 0.5, target_norm = math.sqrt(2), c_delta = loss.c_delta }
    local risk = pacile.estimator.exact({ x = data.x, targets = targets, std = posterior.std }):evaluate(posterior.mean)
    local evidence = { risk = risk, kl = posterior:kl(centred), m = m, parameters = loss.dimension * FEATURES }
    return pacile.bound.excess_risk(settings)(evidence)
  end
  local comparison = { c_delta = loss.c_delta }
  return {
    mean_excess = excess(model:predict(fresh.x)),
    theorem_3 = pacile.bound.strong_comparison(comparison) { distance = distances:mean() },
    theorem_4 = pacile.bound.comparison(comparison) { squared_distance = distances:dot(distances) / fresh:size() },
    gibbs_excess = gibbs_excess,
    theorem_10 = theorem_10(best),
    computable = theorem_10(loss:embed(data.y)),
  }
end

local SIZES = { 30, 300, 3000, 30000 }
local COLUMNS = { "mean_excess", "theorem_3", "theorem_4", "gibbs_excess", "theorem_10", "computable" }
local records = assert(pacile.experiment.run(trial, { grid = { m = SIZES } }))

local series = {}
for k, name in ipairs(COLUMNS) do
  series[k] = { label = name, x = SIZES, y = {}, style = "line_points" }
end
print(("%7s"):format("m") .. ("%14s"):rep(#COLUMNS):format(table.unpack(COLUMNS)))
for row, record in ipairs(records) do
  local line = ("%7d"):format(record.m)
  for k, name in ipairs(COLUMNS) do
    line, series[k].y[row] = line .. ("%14.6f"):format(record[name]), record[name]
  end
  print(line)
end

if arg[1] then
  local settings = { x_label = "m", y_label = "excess risk", log_x = true, log_y = true, legend = "bottom left" }
  assert(pacile.plot.lines(arg[1], series, settings))
end
