-- The default's ridge regressions. Each chooses its scaling and bandwidth in the first round, and keeps them after it.
local batch = require "pacile.math.batch"
local calibration = require "pacile.math.calibration"
local check = require "pacile.support.check"
local core = require "pacile.core"
local in_blocks = require "pacile.learner.auto.ridge_blocks"
local links = require "pacile.learner.links"
local new_path = require "pacile.learner.ridge.cross_validation"
local report_progress = require "pacile.support.progress"
local steps = require "pacile.features.steps"

local matrix = core.matrix

local ridge = {}

-- With millions of rows a kernel gets fewer landmarks, down to a floor.
local FEWEST_LANDMARKS, FEATURE_CELLS = 400, 1 << 27
local MOST_BANDWIDTH_STEPS, MOST_PENALTY_STEPS, CLIMBING_ROWS = 3, 4, 1500
-- Distances come from dot products. With γ‖x‖² below this, their rounding errors leave the kernel positive definite.
local MOST_EXPONENT = 1e6
-- The share of the kernel's width within which a center may move.
local GRID = 2 ^ -9
local CALIBRATED_CELLS, USUAL_GAIN = 1 << 16, 6

---@class pacile.RidgeChoice
---@field scaling pacile.Scaling
---@field gamma? number nil for the linear kernel
---@field penalty? number λ times the rows, which changes little with their number

---@class pacile.RidgeMember: pacile.Member
---@field choice pacile.RidgeChoice
---@field error number squared, on held-out rows
---@field features pacile.Step[] the steps before the weights
---@field fit pacile.RidgeFit
---@field plain? pacile.RidgeMember the same without a link

---Multiplies a setting by the factor while that helps, or else divides it.
---@param best table with its `error`
---@param factor number
---@param most_steps integer
---@param try fun(from: table, factor: number): table
---@return any
local function climb(best, factor, most_steps, try)
  local start = best
  for _, step in ipairs { factor, 1 / factor } do
    for _ = 1, best == start and most_steps or 0 do
      local trial = try(best, step)
      if trial.error >= best.error then
        break
      end
      best = trial
    end
  end
  return best
end

---@param sample pacile.Sample
---@param choice pacile.RidgeChoice
---@param features pacile.Step[]
---@param fit pacile.RidgeFit
---@param held pacile.Matrix
---@return pacile.RidgeMember
local function member(sample, choice, features, fit, held)
  return {
    choice = choice,
    error = (held - sample.targets:select_rows(sample.scored)):norm() ^ 2,
    features = features,
    fit = fit,
    held = held,
    plan = { method = "ridge", features = features, penalty = choice.penalty, intercept = true },
    steps = steps.chain(features, { { kind = "affine", weights = fit.weights, intercept = fit.intercept } }),
    report = {
      kernel = choice.gamma and "rbf" or "linear",
      gamma = choice.gamma,
      scaling = choice.scaling.name,
      lambda = choice.penalty / sample.rows,
    },
  }
end

---Rows on a grid that is far finer than the kernel can tell. Their cells then take two or three bytes in a file.
---@param x pacile.Matrix
---@param gamma? number
---@return pacile.Matrix
local function on_grid(x, gamma)
  if not gamma or x:is_sparse() then
    return x
  end
  -- Adding this drops the bits below the grid.
  local large = 1.5 * 2 ^ (52 + math.floor(math.log(GRID / math.sqrt(gamma * select(2, x:shape())), 2)))
  return (x + large) - large
end

---On few rows, one factorisation serves every λ.
---@param sample pacile.Sample
---@param scaling pacile.Scaling
---@param gamma? number
---@return pacile.RidgeMember
local function by_path(sample, scaling, gamma)
  report_progress(sample.progress, "choosing the model", 0)
  local x, kernel = on_grid(steps.apply(scaling.steps, sample.x), gamma), gamma and { name = "rbf", gamma = gamma }
  local targets = sample.targets:to_dense()
  local path = new_path({ x = x, targets = targets, intercept = true, kernel = kernel, groups = sample.groups,
    time = sample.time, progress = sample.progress }, sample.folds)
  local best = { error = math.huge }
  local function consider(index)
    if path.lambdas[index] then
      report_progress(sample.progress, "choosing lambda", index - 1, #path.lambdas)
      local held, error = path.held_out(path.lambdas[index])
      best = error < best.error and { held = held, error = error, index = index } or best
    end
  end
  for index = 1, #path.lambdas, 3 do
    consider(index)
  end
  local middle = best.index
  consider(middle - 1)
  consider(middle + 1)
  local lambda, place_of = path.lambdas[best.index], {}
  for place, row in ipairs(path.rows) do
    place_of[row] = place
  end
  local features = steps.chain(scaling.steps, { kernel and { kind = "sections", kernel = kernel, centers = x } })
  return member(sample, { scaling = scaling, gamma = gamma, penalty = lambda * sample.rows }, features,
    path.fit(lambda), best.held:select_rows(batch.select(place_of, sample.scored)))
end

---@param gamma number
---@param rows pacile.Matrix
---@return number
local function safe_gamma(gamma, rows)
  return math.min(gamma, MOST_EXPONENT / rows:row_norms():max() ^ 2)
end

---2 over the median squared distance of random pairs.
---@param sample pacile.Sample
---@param scaling pacile.Scaling
---@return number
function ridge.typical_gamma(sample, scaling)
  local scaled, distances = steps.apply(scaling.steps, sample.x), {}
  local differences = matrix.slice(scaled, 1, sample.rows - 1) - matrix.slice(scaled, 2, sample.rows)
  for _, distance in ipairs(differences:row_norms():column(1)) do
    distances[#distances + 1] = distance > 1e-100 and distance or nil
  end
  table.sort(distances)
  return safe_gamma(2 / (distances[#distances // 2 + 1] or 1) ^ 2, scaled)
end

---@param sample pacile.Sample of few rows
---@param scalings pacile.Scaling[]
---@param is_rbf boolean
---@return pacile.RidgeMember
function ridge.search(sample, scalings, is_rbf)
  local best
  for _, scaling in ipairs(scalings) do
    local trial = by_path(sample, scaling, is_rbf and ridge.typical_gamma(sample, scaling) or nil)
    best = best and best.error <= trial.error and best or trial
  end
  return not is_rbf and best or climb(best, 2, MOST_BANDWIDTH_STEPS, function(from, factor)
    return by_path(sample, from.choice.scaling, from.choice.gamma * factor)
  end)
end

---Ridge estimates 0s and 1s by a line, which may decide well and yet err widely in square. This is the member with
---calibrated estimates, if they are nearer, so that it can be compared with others.
---@param given pacile.RidgeMember
---@param truth pacile.Matrix the targets of its held-out rows
---@return pacile.RidgeMember
function ridge.calibrated(given, truth)
  local link, rows, outputs = links.for_indicators(truth), truth:shape()
  if link == "identity" then
    return given
  end
  local some, scores = math.min(rows, math.max(200, CALIBRATED_CELLS // outputs)), given.held - 0.5
  local fitted = calibration.fit { link = link, terms = { batch.slice(scores, 1, some) },
    targets = batch.slice(truth, 1, some), gains = { USUAL_GAIN }, shares_shift = true, by_squares = true }
  local held = core.link.apply(link, calibration.logits(fitted, { scores }))
  if (held - truth):norm() >= (given.held - truth):norm() then
    return given
  end
  local logits = { kind = "affine", weights = given.fit.weights * fitted.gains[1],
    intercept = calibration.logits(fitted, { given.fit.intercept - 0.5 }) }
  return check.merge(given,
    { plain = given, held = held, steps = steps.chain(given.features, { logits, { kind = "link", link = link } }) })
end

---How many weights each output has.
---@param rows integer
---@param columns integer
---@param is_rbf boolean
---@param landmarks integer the most
---@return integer
function ridge.size(rows, columns, is_rbf, landmarks)
  if not is_rbf and columns <= landmarks then
    return columns
  end
  return math.min(rows, landmarks, math.max(FEWEST_LANDMARKS, FEATURE_CELLS // rows))
end

---@param sample pacile.Sample
---@param choice pacile.RidgeChoice from fewer rows
---@param landmarks integer
---@param tunes boolean it looks for a better penalty, which takes as long as the rest
---@return pacile.RidgeMember
function ridge.refit(sample, choice, landmarks, tunes)
  local features = choice.scaling.steps
  local columns = #features[1].columns
  local size = ridge.size(sample.rows, columns, choice.gamma ~= nil, landmarks)
  if choice.gamma or size < columns then
    local chosen = batch.slice(sample.rng:permutation(sample.rows), 1, size)
    local centers = steps.apply(features, sample.x:select_rows(chosen))
    choice = check.merge(choice, { gamma = choice.gamma and safe_gamma(choice.gamma, centers) })
    local kernel = { name = choice.gamma and "rbf" or "linear", gamma = choice.gamma }
    centers = on_grid(centers, choice.gamma)
    features = steps.chain(features, { { kind = "sections", kernel = kernel, centers = centers } })
  end
  local solver, count = in_blocks(sample, features), math.min(#sample.scored, CLIMBING_ROWS)
  local targets = sample.targets:select_rows(batch.slice(sample.scored, 1, count))
  local function try(penalty)
    local held = solver.held(penalty, 1, count)
    return { penalty = penalty, held = held, error = (held - targets):norm() }
  end
  local best = climb(try(choice.penalty), 1 / 3, tunes and MOST_PENALTY_STEPS or 0, function(from, factor)
    return try(from.penalty * factor)
  end)
  local held = matrix.stack { best.held, count < #sample.scored and solver.held(best.penalty, count + 1, #sample.scored)
    or nil }
  return member(sample, check.merge(choice, { penalty = best.penalty }), features, solver.fit(best.penalty), held)
end

return ridge
