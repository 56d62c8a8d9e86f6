-- A linear model of texts or wide rows on a stream. The features go to the temporary file once, and each step of
-- L-BFGS is a pass over it, whose gradient the ranks add up. The cost is the sample's.
local calibration = require "pacile.math.calibration"
local check = require "pacile.support.check"
local core = require "pacile.core"
local linear = require "pacile.features.linear"
local mapped = require("pacile.learner.sparse.outputs").mapped
local new_vocabulary = require "pacile.learner.stream.vocabulary"
local primal = require "pacile.learner.sparse.primal"
local report_progress = require "pacile.support.progress"
local steps = require "pacile.features.steps"
local text = require "pacile.features.text"

local matrix, solvers = core.matrix, core.solvers

-- L-BFGS keeps two copies of the weights for each step that it remembers, and the others beside.
local MEMORY_SHARE, OTHER_COPIES, FEWEST_REMEMBERED, MOST_REMEMBERED = 0.7, 12, 2, 7
local TOLERANCE, MOST_STEPS = 1e-3, 100
-- The sample's solver stops early, which hides the harm of a very high cost. These bounds are for rows of length 1.
local MOST_COST = { squared = 5, margin = 5, logistic = 100, softmax = 150 }

---@param step pacile.Step
---@param width integer
---@return pacile.Matrix
local function weights_of(step, width)
  if step.weights then
    return step.weights:to_dense()
  end
  local cells = {}
  for feature = 1, width do
    cells[feature] = { [feature] = 1 }
  end
  local rows = solvers.packed_scores(matrix.sparse(cells, width), step.bytes, step.units, step.intercept * 0)
  return matrix.stack { rows, step.intercept }
end

---@class pacile.PlannedLinear: pacile.PlannedMember
---@field start pacile.Step the sample's weights and link
---@field mapping pacile.OutputMapping
---@field to_targets? pacile.Step undoes the mapping in a blend. Alone, the model's head does
---@field surrogate pacile.Surrogate
---@field cost number
---@field lambda? number the user's, in place of the cost
---@field intercept boolean
---@field tolerance? number
---@field is_tuned? boolean it is the default's, on rows of length 1, and is calibrated and packed
---@field has_vocabulary? boolean the last of its features is a vocabulary that may be learnt again

---@param context pacile.StreamContext
---@param planned pacile.PlannedLinear
---@return pacile.BatchFit?
return function(context, planned)
  local job, link, surrogate = context.job, planned.start.link, planned.surrogate
  local features, outputs, start = steps.chain(planned.features), #planned.mapping.columns, nil
  local weight_rows = MEMORY_SHARE * job.budget / (8 * outputs)
  if planned.has_vocabulary then
    local old = table.remove(features)
    local terms = math.floor(weight_rows / (OTHER_COPIES + 2 * FEWEST_REMEMBERED)) - context.width_after(features) - 1
    terms = math.max(#old.vocabularies, math.min(terms, text.validators.terms.default))
    features[#features + 1] = new_vocabulary(context, old, terms)
    start = matrix.zeros(context.width_after(features) + 1, outputs)
  end
  local width = context.width_after(features)
  local remembered = math.floor((weight_rows / (width + 1) - OTHER_COPIES) / 2)
  if remembered < 1 then
    return nil
  end
  local records, own_rows, calibrated = {}, 0, nil

  local function add(data, wanted)
    local values = mapped(planned.mapping, wanted)
    own_rows = own_rows + data:size()
    context.in_blocks(features, data, function(x, from, to)
      local record = job.spool:add { x = x, targets = matrix.slice(values, from, to) }
      table.insert(records, record)
    end)
  end

  local passes = 0
  local function add_gradient(weights, sums)
    local total = 0
    for _, record in ipairs(records) do
      report_progress(job.progress, "fitting a linear model", passes)
      local block = job.spool:read(record)
      total = total + primal.add_gradient(check.merge(block, { surrogate = surrogate }), weights, sums)
    end
    passes = passes + 1
    matrix.assign(sums, job.comm:sum(sums))
    return job.comm:sum_list({ total })[1]
  end

  local function finish()
    local summed = job.comm:broadcast(function()
      local means, spreads = core.features.summarize((context.apply(features, context.some_rows)))
      return { means = means, spreads = spreads, surrogate = surrogate, intercept = planned.intercept }
    end)
    summed.rows, summed.add_gradient = job.comm:sum_list({ own_rows })[1], add_gradient
    local cost = planned.lambda and 1 / (2 * planned.lambda * summed.rows) or planned.cost
    cost = planned.is_tuned and math.min(cost, MOST_COST[surrogate] or cost) or cost
    local fit = primal.minimize(summed, start or weights_of(planned.start, width), cost, planned.tolerance or TOLERANCE,
      { steps = MOST_STEPS, memory = math.min(MOST_REMEMBERED, remembered) })
    start = context.has_time and fit.weights:copy() or nil
    if job.comm.rank > 0 then
      return nil
    end
    if planned.is_tuned and link ~= "squared" and not calibrated then
      local scores = context.estimate(steps.chain(features, { linear.exact(fit.weights:copy(), "squared") }))
      local truth = mapped(planned.mapping, context.tuning.targets)
      calibrated = calibration.fit { link = link, terms = { scores }, targets = truth, gains = { 1 } }
    end
    local weights = calibrated and linear.calibrated(fit.weights, calibrated) or fit.weights
    local fitted = steps.chain(features,
      { (planned.is_tuned and linear.packed or linear.exact)(weights, link), planned.to_targets })
    local report = { lambda = 1 / (2 * cost * summed.rows), steps = fit.steps, converged = fit.converged }
    return { steps = fitted, report = report }
  end

  return { add = add, finish = finish }
end
