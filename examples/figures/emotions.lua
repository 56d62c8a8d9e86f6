-- The set-up of Figures 7 to 11: all of emotions, standardised and with a column of ones, on a grid of priors.
local common = require "examples.figures.common"
local pacile = require "pacile"

local emotions = {}

local M, KAPPA = 593, 22
local GRID = {
  alpha = { 1e-4, 1e-3, 0.01, 0.1, 0.2, 0.3, 0.4, 0.5 },
  t = { 0.5, 0.6, 0.7, 0.8, 0.9, 0.99, 0.999, 0.9999 },
}

-- Each convention gives the posterior's standard deviation and the penalty's weight.
emotions.conventions = {}

function emotions.conventions.text(alpha, t)
  local prior = pacile.prior { m = M, alpha = alpha, t = t, kappa = KAPPA }
  return prior:std("wide"), prior.lambda
end

-- The published figures use the prior's variance as a standard deviation.
function emotions.conventions.published(alpha, t)
  local std = pacile.prior({ m = M, alpha = alpha, t = t, kappa = KAPPA }).variance
  return std, 1 / (2 * t * std ^ 2 * M ^ alpha)
end

-- The data set, and its embedded labels.
function emotions.read()
  local folder = os.getenv("PACILE_DATA") or ""
  assert(folder ~= "", "Figures 7 to 9 need emotions: set PACILE_DATA to the folder that `make data` fills")
  local data = assert(pacile.data.read(folder .. "/emotions.arff"))
  local x = pacile.features.standardize({}):fit(data.x)(data.x)
  x = pacile.features.bias({}):fit(x)(x)
  return pacile.data.new { x = x, y = data.y }, pacile.loss.hamming({ labels = 6 }):embed(data.y)
end

-- The least value of Equation 31 among the candidate weights, or nil without any.
function emotions.least_objective(data, targets, std, lambda, candidates)
  local objective, least = pacile.estimator.exact { x = data.x, targets = targets, std = std, lambda = lambda }, nil
  for _, weights in ipairs(candidates) do
    least = math.min(least or math.huge, (objective:evaluate(weights)))
  end
  return least
end

-- Ridge's weights for each candidate λ. The published runs fitted an intercept and then dropped it, and their
-- list of mλ ends at 1, far below the best.
function emotions.ridge_candidates(data, targets, convention)
  local published, candidates = convention == "published", {}
  for exponent = -6, published and 0 or 9, 1.5 do
    local settings = { x = data.x, targets = targets, lambda = 10 ^ exponent / M, intercept = published }
    candidates[#candidates + 1] = pacile.estimator.ridge(settings).weights
  end
  return candidates
end

-- The weights that a learner reaches from zero at each constant rate, less the runs that diverge.
function emotions.descent_candidates(data, learner, steps, rates, std, lambda)
  local candidates = {}
  for _, rate in ipairs(rates) do
    local schedule = pacile.schedule.constant { rate = rate }
    local built = learner { posterior = std, lambda = lambda, steps = steps, tolerance = 1e-12, schedule = schedule }
    local finished, result = pcall(built.fit, built, data)
    if finished then
      candidates[#candidates + 1] = result.posterior.mean
    elseif not result:find("diverged") then
      error(result, 0)
    end
  end
  return candidates
end

-- The script's second argument.
function emotions.convention()
  local name = arg[2] or "text"
  return assert(emotions.conventions[name] and name, 'the convention is "text" or "published"')
end

-- Draws value_at(std, lambda) over the grid, and writes its table beside the picture.
function emotions.heat_map(number, title, value_at)
  local convention = emotions.convention()
  local name = ("figure_%02d_%s"):format(number, convention)
  local records = assert(pacile.experiment.run(function(point)
    return { value = value_at(emotions.conventions[convention](point.alpha, point.t)) }
  end, { grid = GRID, output = common.path(name), resume = false }))
  common.draw(pacile.plot.heat_map, name, records, {
    title = ("Figure %d: %s (%s convention)"):format(number, title, convention),
    x = "t",
    y = "alpha",
    y_label = "α",
    value = "value",
    log = true,
    width = 1000,
  })
end

return emotions
