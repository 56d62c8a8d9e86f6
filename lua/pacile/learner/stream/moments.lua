-- The members that need only the moments of a stream: ridge regression, and the discriminants for many outputs.
local auto_ridge = require "pacile.learner.auto.ridge"
local batch = require "pacile.math.batch"
local check = require "pacile.support.check"
local core = require "pacile.core"
local discriminants = require "pacile.learner.many_outputs.discriminants"
local moments = require "pacile.learner.ridge.moments"
local report_progress = require "pacile.support.progress"
local steps = require "pacile.features.steps"
local system = require "pacile.learner.ridge.system"

local matrix = core.matrix

local methods = {}

-- The memory that a pair of features takes, in the moments and in solving.
local BYTES_PER_PAIR, MEMORY_SHARE = 40, 0.4
-- The penalty mλ changes little with the number of rows, so the sample's is the middle of these.
local FACTORS = { 1, 1 / 9, 1 / 3, 3, 9 }

---@param context pacile.StreamContext
---@param features pacile.Step[]
---@param are_sparse boolean the targets
---@param solve fun(sums: pacile.Moments): pacile.Member in the leader, on the moments of all the ranks
---@return pacile.BatchFit
local function from_moments(context, features, are_sparse, solve)
  local comm = context.job.comm
  local sums = moments.new(comm:broadcast(function()
    return core.linear.origin((context.apply(features, context.some_rows)))
  end), context.outputs)
  return {
    add = function(data, targets)
      context.in_blocks(features, data, function(x, first, last)
        local own = batch.slice(targets, first, last)
        moments.add(sums, x, are_sparse and own:to_sparse() or own)
      end)
    end,
    finish = function()
      local total = context.has_time and moments.copy(sums) or sums
      for _, name in ipairs { "sums", "gram", "cross", "target_sums" } do
        total[name] = comm:sum(total[name])
      end
      total.count = math.floor(comm:sum_list({ total.count })[1])
      matrix.check_cells(total.gram, "the rows are too large: their Gram matrix")
      return comm.rank == 0 and solve(total) or nil
    end,
  }
end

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

---The fit with the least squared error on the tuning rows.
---@param context pacile.StreamContext
---@param features pacile.Step[]
---@param equations pacile.RidgeSystem
---@param penalties number[]
---@return pacile.RidgeMember|{ penalty: number }
local function best_ridge(context, features, equations, penalties)
  local solve, branches, truth = system.solver(equations, features[#features]), {}, context.tuning.targets
  for index, penalty in ipairs(penalties) do
    report_progress(context.job.progress, "solving", index - 1, #penalties)
    local fit = solve(penalty)
    local intercept = fit.intercept or matrix.zeros(1, context.outputs)
    branches[index] = { { kind = "affine", weights = fit.weights, intercept = intercept } }
  end
  local all, best = context.estimate(steps.chain(features, { { kind = "joined", branches = branches } })), nil
  for index, branch in ipairs(branches) do
    local held = all:select_columns(batch.range((index - 1) * context.outputs + 1, index * context.outputs))
    local error = (held - truth):norm() ^ 2
    if not best or error < best.error then
      best = { error = error, held = held, features = features, fit = branch[1], steps = steps.chain(features, branch),
        penalty = penalties[index], report = { lambda = penalties[index] / equations.rows } }
    end
  end
  return best
end

---@param context pacile.StreamContext
---@param planned { features: pacile.Step[], penalty: number, lambda?: number, intercept: boolean } λ is the user's
---@return pacile.BatchFit?
function methods.ridge(context, planned)
  local rows, most = context.first.learnt_rows,
    math.floor(math.sqrt(MEMORY_SHARE * context.job.budget / BYTES_PER_PAIR))
  local features = affordable(planned.features, rows, most)
  local width, penalties = context.width_after(features), {}
  if width > most or width == 0 then
    return nil
  end
  for index, factor in ipairs(FACTORS) do
    penalties[index] = factor * planned.penalty
  end
  local held
  local fit = from_moments(context, features, false, function(sums)
    local equations = system.from_moments(sums, planned.intercept)
    penalties = planned.lambda and { planned.lambda * sums.count } or penalties
    local member = best_ridge(context, features, equations, penalties)
    held, penalties = held or member.held, { member.penalty }
    member.held = held
    return context.blends and auto_ridge.calibrated(member, context.tuning.targets) or member
  end)
  fit.is_smaller = width < context.width_after(planned.features)
  return fit
end

---@param context pacile.StreamContext
---@param planned { features: pacile.Step[], solve: string, report: { lambda: number, sharpness: number } }
---@return pacile.BatchFit
function methods.discriminant(context, planned)
  return from_moments(context, planned.features, true, function(sums)
    local solved = discriminants[planned.solve](sums, planned.report.lambda, planned.report.sharpness)
    return { steps = steps.chain(planned.features, solved), report = {} }
  end)
end

return methods
