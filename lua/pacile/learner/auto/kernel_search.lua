-- Learns the best predictor it can from the first part alone, searching over scalings, kernels and bandwidths.
local batch = require "pacile.math.batch"
local core = require "pacile.core"
local head = require "pacile.model.head"
local report_progress = require "pacile.support.progress"
local ridge = require "pacile.learner.ridge.solve"
local run_trial = require "pacile.learner.auto.kernel_trial"
local scaling = require "pacile.features.scaling"
local steps = require "pacile.features.steps"
local supported_columns = require "pacile.learner.supported_columns"

local matrix = core.matrix

-- Candidates are compared on this many rows at most, where a factorisation takes a tenth of a second.
local SEARCH_ROWS = 1000
local MOST_BANDWIDTH_STEPS = 3

---@param x pacile.Matrix
---@return pacile.Candidate[]
local function scalings(x)
  local standardize = scaling.standardize(x, {})
  -- One divisor for all columns keeps their proportions, and their squares in range.
  local common = { kind = standardize.kind, shift = standardize.shift,
    divisor = standardize.divisor * 0 + standardize.divisor:max() }
  return {
    { scaling = "common", steps = { common } },
    { scaling = "standardize", steps = { standardize } },
    { scaling = "unit rows", steps = { x:is_sparse() and common or standardize, scaling.normalize() } },
  }
end

---@param candidate pacile.Candidate
---@param gamma number
---@return pacile.Candidate
local function with_gamma(candidate, gamma)
  return { scaling = candidate.scaling, steps = candidate.steps, gamma = gamma }
end

---2 over the median squared distance. The rows are in random order, so neighbours are random pairs.
---@param candidate pacile.Candidate
---@param x pacile.Matrix
---@return number
local function typical_gamma(candidate, x)
  local rows, width = x:shape()
  local count = math.min(rows, SEARCH_ROWS, math.max(20, (1 << 21) // width))
  local scaled, distances = steps.apply(candidate.steps, batch.slice(x, 1, count)), {}
  local differences = matrix.slice(scaled, 1, count - 1) - matrix.slice(scaled, 2, count)
  for _, distance in ipairs(differences:row_norms():column(1)) do
    distances[#distances + 1] = distance > 1e-100 and distance or nil
  end
  table.sort(distances)
  return 2 / (distances[#distances // 2 + 1] or 1) ^ 2
end

---Doubles γ while that helps, or else halves it.
---@param best pacile.Trial
---@param try fun(candidate: pacile.Candidate): pacile.Trial
---@return pacile.Trial
local function climb(best, try)
  local start = best
  for _, factor in ipairs { 2, 0.5 } do
    for _ = 1, best == start and MOST_BANDWIDTH_STEPS or 0 do
      local trial = try(with_gamma(best.candidate, best.candidate.gamma * factor))
      if ridge.better(trial, best) == best then
        break
      end
      best = trial
    end
  end
  return best
end

---The best linear and the best RBF candidate meet on all the rows, as a kernel gains more from them.
---@param tuning pacile.Tuning
---@param kernel string
---@return pacile.Trial
local function search(tuning, kernel)
  local rows, done = tuning.x:shape(), 0
  local function try(candidate, count)
    report_progress(tuning.progress, "choosing the model", done)
    done = done + 1
    return run_trial(tuning, candidate, count or math.min(rows, SEARCH_ROWS))
  end
  local linear, rbf, best
  for _, candidate in ipairs(scalings(tuning.x)) do
    if kernel ~= "rbf" then
      linear = ridge.better(try(candidate), linear)
    end
    if kernel ~= "linear" then
      rbf = ridge.better(try(with_gamma(candidate, typical_gamma(candidate, tuning.x))), rbf)
    end
  end
  local finalists = { linear }
  finalists[#finalists + 1] = rbf and climb(rbf, try)
  for _, finalist in ipairs(finalists) do
    best = ridge.better(rows > SEARCH_ROWS and try(finalist.candidate, rows) or finalist, best)
  end
  return best
end

---@param task pacile.Task on the first part, whose rows are in random order
---@param settings { kernel: string, seed: integer, progress?: pacile.ProgressFunction }
---@param landmarks integer above this many rows, a kernel is approximated on this many of them
---@return pacile.Fit
return function(task, settings, landmarks)
  local coordinates, selection = head.coordinates(task.loss, task.y, true), supported_columns.of_task(task)
  if #selection.columns == 0 then
    local mean = coordinates.targets:column_means()
    local constant = head.new({ weights = matrix.zeros(select(2, mean:shape()), 0), intercept = mean }, coordinates)
    return { head = constant, steps = { selection }, report = { kernel = "constant" } }
  end
  local best = search({
    task = task,
    x = steps.apply({ selection }, task.x),
    coordinates = coordinates,
    landmarks = landmarks,
    seed = settings.seed,
    progress = settings.progress,
  }, settings.kernel)
  local candidate = best.candidate
  return {
    head = head.new(best.fit, coordinates),
    held_out = { losses = best.losses },
    steps = steps.chain({ selection }, candidate.steps, { best.step }),
    report = {
      kernel = candidate.gamma and "rbf" or "linear",
      gamma = candidate.gamma,
      scaling = candidate.scaling,
      lambda = best.lambda,
      sharpness = best.sharpness,
    },
  }
end
