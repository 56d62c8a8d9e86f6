-- A linear model of texts or wide rows on a stream. The features go to the temporary file once, and each step of
-- L-BFGS is a pass over it, whose gradient the ranks add up. The cost is the sample's.
local calibration = require "pacile.math.calibration"
local check = require "pacile.support.check"
local core = require "pacile.core"
local linear = require "pacile.features.linear"
local packing = require "pacile.support.packing"
local new_vocabulary = require "pacile.learner.stream.vocabulary"
local primal = require "pacile.learner.sparse.primal"
local report_progress = require "pacile.support.progress"
local steps = require "pacile.features.steps"
local text = require "pacile.features.text"

local matrix, solvers = core.matrix, core.solvers

-- L-BFGS keeps two copies of the weights for each step that it remembers, and the others beside.
local ROOM, OTHER_COPIES, FEWEST_REMEMBERED, MOST_REMEMBERED = 0.7, 12, 2, 7
local TOLERANCE, MOST_STEPS = 1e-3, 100
-- The sample's solver stops early, which hides the harm of a very high cost. These bounds are for rows of length 1.
local MOST_COST = { squared = 5, margin = 5, logistic = 100, softmax = 150 }

---@param step pacile.Step
---@param width integer
---@return pacile.Matrix
local function weights_of(step, width)
  if step.weights then
    return step.weights:copy()
  end
  local cells = {}
  for feature = 1, width do
    cells[feature] = { [feature] = 1 }
  end
  local rows = solvers.packed_scores(matrix.sparse(cells, width), step.bytes, step.units, step.intercept * 0)
  return matrix.stack { rows, step.intercept }
end

---Undoes the affine step that gives each of the model's outputs its place and unit among the targets.
---@param back pacile.Step
---@return fun(wanted: pacile.Matrix): pacile.Matrix
local function inverse_of(back)
  local units, places = back.weights:column_sums(), {}
  for place = 1, select(2, units:shape()) do
    for target, weight in ipairs(back.weights:column(place)) do
      places[place] = weight ~= 0 and target or places[place]
    end
  end
  local origins = back.intercept:select_columns(places)
  return function(wanted)
    return core.features.rescale(wanted:select_columns(places):to_dense(), origins, units)
  end
end

---@param context pacile.Refitting
---@param chosen pacile.ChosenMember whose steps end in a linear one and an affine one
---@return pacile.Trainee?
return function(context, chosen)
  local job, first, given = context.job, context.first, chosen.settings
  local old, back = table.unpack(chosen.steps, #chosen.steps - 1)
  local features, own_targets = table.move(chosen.steps, 1, #chosen.steps - 2, 1, {}), inverse_of(back)
  local outputs, is_exact, start = select(2, back.weights:shape()), old.weights ~= nil, nil
  local weight_rows = ROOM * job.room / (8 * outputs)
  -- A user's own step stays as it was set.
  if not is_exact and features[#features].kind == "text" then
    local others = context.width_after(table.move(features, 1, #features - 1, 1, {}))
    local terms = math.floor(weight_rows / (OTHER_COPIES + 2 * FEWEST_REMEMBERED)) - others - 1
    features[#features] = new_vocabulary(context, features[#features],
      math.max(#features[#features].vocabularies, math.min(terms, text.rules.terms.default)))
    start = matrix.zeros(context.width_after(features) + 1, outputs)
  end
  local width = context.width_after(features)
  local remembered = math.floor((weight_rows / (width + 1) - OTHER_COPIES) / 2)
  if remembered < 1 then
    return nil
  end
  local surrogate, records = chosen.report.surrogate or old.link, {}
  local rows_for_lambda = type(given.lambda) == "number" and first.learnt_rows or first.sample_rows
  local cost = 1 / (2 * chosen.report.lambda * rows_for_lambda)
  cost = is_exact and cost or math.min(cost, MOST_COST[surrogate])

  local function add(data, wanted)
    local values = own_targets(wanted)
    context.in_blocks(features, data, function(x, from, to)
      local record = job.spool:add(packing.pack { x = x, targets = matrix.slice(values, from, to) })
      table.insert(records, record)
    end)
  end

  local passes = 0
  local function add_gradient(weights, sums)
    local total = 0
    for _, record in ipairs(records) do
      report_progress(job.progress, "fitting a linear model", passes)
      local block = packing.unpack(job.spool:read(record))
      total = total + primal.add_gradient(check.merge(block, { surrogate = surrogate }), weights, sums)
    end
    passes = passes + 1
    matrix.assign(sums, job.team:sum(sums))
    return job.team:sum_list({ total })[1]
  end

  local function finish()
    local summed = job.team:decide(function()
      local means, spreads = core.features.summarize((context.apply(features, context.some_rows)))
      return { means = means, spreads = spreads, surrogate = surrogate, intercept = given.intercept ~= false }
    end)
    summed.rows, summed.add_gradient = first.learnt_rows, add_gradient
    local fit = primal.minimize(summed, start or weights_of(old, width), cost, given.tolerance or TOLERANCE,
      { steps = MOST_STEPS, memory = math.min(MOST_REMEMBERED, remembered) })
    if job.team.rank > 0 then
      return nil
    end
    local weights = fit.weights
    if not is_exact and old.link ~= "squared" then
      local scores = context.estimate(steps.chain(features, { linear.exact(weights:copy(), "squared") }))
      local truth = own_targets(context.tuning.targets)
      weights = linear.calibrated(weights,
        calibration.fit { link = old.link, terms = { scores }, targets = truth, gains = { 1 } })
    end
    local step = (is_exact and linear.exact or linear.packed)(weights, old.link)
    local member = { steps = steps.chain(features, { step, back }) }
    member.held = context.estimate(member.steps)
    member.report = check.merge(chosen.report,
      { lambda = 1 / (2 * cost * first.learnt_rows), steps = fit.steps, converged = fit.converged })
    return member
  end

  return { add = add, finish = finish }
end
