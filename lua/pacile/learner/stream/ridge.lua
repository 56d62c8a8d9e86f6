-- Ridge regression on a stream, by its sums. On a kernel's sections, the penalty is the landmarks' own kernel matrix.
local auto_ridge = require "pacile.learner.auto.ridge"
local batch = require "pacile.math.batch"
local check = require "pacile.support.check"
local core = require "pacile.core"
local kernel = require "pacile.math.kernel"
local report_progress = require "pacile.support.progress"
local steps = require "pacile.features.steps"
local system = require "pacile.learner.ridge.system"

local linear, matrix = core.linear, core.matrix

-- The memory that a pair of features takes, in the sums and in solving.
local BYTES_PER_PAIR, ROOM = 40, 0.4
-- λ times the rows changes little with their number, so the sample's is the middle of these.
local FACTORS = { 1, 1 / 9, 1 / 3, 3, 9 }
-- Times its trace, this keeps a system positive definite whatever its rounding errors.
local JITTER = 1e-13

---The features for so many rows: a kernel keeps only the first of its landmarks, which are in random order.
---@param features pacile.Step[]
---@param rows integer
---@param most integer
---@return pacile.Step[]
local function affordable(features, rows, most)
  local last = features[#features]
  if not last or last.kind ~= "sections" then
    return features
  end
  local count = auto_ridge.size(rows, 0, true, math.min(most, (last.centers:shape())))
  local fewer = check.merge(last, { centers = batch.slice(last.centers, 1, count) })
  return steps.chain(table.move(features, 1, #features - 1, 1, {}), { fewer })
end

---@param equations pacile.RidgeSystem
---@param last? pacile.Step
---@param penalties number[] each is λ times the rows
---@param job pacile.StreamJob
---@return pacile.RidgeFit[]
local function solve(equations, last, penalties, job)
  local shape = last and last.kind == "sections" and kernel.gram(last.kernel, last.centers)
  local jitter, fits = JITTER * linear.trace(equations.gram), {}
  for index, penalty in ipairs(penalties) do
    report_progress(job.progress, "solving", index - 1, #penalties)
    local gram = shape and equations.gram:copy():add_scaled(shape, penalty) or equations.gram:copy()
    local factor = linear.cholesky(gram, jitter + (shape and JITTER * linear.trace(shape) or 1) * penalty)
    local half = linear.triangular_solve(factor, equations.sides:copy(), false)
    fits[index] = equations.finish(linear.triangular_solve(factor, half, true))
  end
  return fits
end

---@param fit pacile.RidgeFit
---@return pacile.Step
local function as_step(fit)
  return { kind = "affine", weights = fit.weights, intercept = fit.intercept or matrix.zeros(1, (fit.weights:shape())) }
end

---The fit with the least squared error on the tuning rows.
---@param context pacile.Refitting
---@param features pacile.Step[]
---@param fits pacile.RidgeFit[]
---@return integer index
---@return pacile.Matrix held
local function best_fit(context, features, fits)
  local branches, truth = {}, context.tuning.targets
  for index, fit in ipairs(fits) do
    branches[index] = { as_step(fit) }
  end
  local all = context.estimate(steps.chain(features, { { kind = "joined", branches = branches } })):transpose()
  local outputs, best, held, least = select(2, truth:shape()), 1, nil, math.huge
  for index = 1, #fits do
    local own = matrix.slice(all, (index - 1) * outputs + 1, index * outputs):transpose()
    if not held or (own - truth):norm() < least then
      best, held, least = index, own, (own - truth):norm()
    end
  end
  return best, held
end

---@param context pacile.Refitting
---@param chosen pacile.ChosenMember whose steps end in an affine one, and perhaps a link
---@return pacile.Trainee?
return function(context, chosen)
  local job, given, rows = context.job, chosen.settings, context.first.learnt_rows
  local most = math.floor(math.sqrt(ROOM * job.room / BYTES_PER_PAIR))
  local place = #chosen.steps - (chosen.steps[#chosen.steps].kind == "link" and 1 or 0)
  local features = affordable(table.move(chosen.steps, 1, place - 1, 1, {}), rows, most)
  local width, outputs = context.width_after(features), chosen.steps[place].weights:shape()
  if width > most or width == 0 then
    return nil
  end
  local origin = job.team:decide(function()
    return linear.origin(context.apply(features, context.some_rows))
  end)
  local gram, cross = matrix.zeros(width, width), matrix.zeros(outputs + 1, width)
  local target_sums = matrix.zeros(1, outputs)

  local function add(data, wanted)
    context.in_blocks(features, data, function(x, first, last)
      linear.accumulate(gram, cross, target_sums, x, batch.slice(wanted, first, last), origin, 1, last - first + 1)
    end)
  end

  local function finish()
    gram, cross, target_sums = job.team:sum(gram), job.team:sum(cross), job.team:sum(target_sums)
    if job.team.rank > 0 then
      return nil
    end
    matrix.check_cells(gram, "the rows are too large: their Gram matrix")
    local sums = { count = rows, origin = origin, gram = gram, target_sums = target_sums }
    sums.cross, sums.sums = matrix.slice(cross, 1, outputs), matrix.slice(cross, outputs + 1, outputs + 1)
    local penalties = {}
    for index, factor in ipairs(type(given.lambda) ~= "number" and FACTORS or {}) do
      penalties[index] = factor * chosen.report.lambda * context.first.sample_rows
    end
    penalties[1] = penalties[1] or given.lambda * rows
    local fits = solve(system.from_moments(sums, given.intercept ~= false), features[#features], penalties, job)
    local best, held = best_fit(context, features, fits)
    local step = as_step(fits[best])
    local member = { features = features, fit = step, held = held, steps = steps.chain(features, { step }) }
    member.report = check.merge(chosen.report, { lambda = penalties[best] / rows })
    return context.blends and auto_ridge.calibrated(member, context.tuning.targets) or member
  end

  return { add = add, finish = finish, is_smaller = width < select(2, chosen.steps[place].weights:shape()) }
end
