-- Gradient boosting: each round's trees take a damped Newton step on the loss that the link implies. Several folds
-- may be boosted in step. They stop together, when the squared error on their held-out rows no longer falls.
local core = require "pacile.core"
local report_progress = require "pacile.support.progress"

local matrix = core.matrix

-- Small trees grow side by side, each on one thread, while that keeps a call short and its memory modest.
local MOST_SIDE_BY_SIDE, MOST_CELLS_IN_A_CALL, MOST_HISTOGRAM_CELLS = 16, 1 << 24, 1 << 21

---@class pacile.Boosting
---@field rounds integer the most
---@field patience? integer stop after this many rounds without a gain
---@field leaves integer
---@field rate number
---@field least_rows integer in a leaf
---@field penalty number on the squares of the leaves' values
---@field feature_share number for each tree
---@field together boolean one tree for all outputs, and not one for each
---@field bins integer the most of a column
---@field compact? boolean leaves keep few bits, and only their larger values
---@field most_bytes? number with folds, it also stops once the trees are this large
---@field price? number the share of the held error that each byte of trees must save

---@class pacile.BinnedProblem
---@field bins pacile.Bins
---@field block pacile.Block
---@field targets pacile.TreeTargets

---@param problem pacile.BinnedProblem
---@param settings pacile.Boosting
---@param jobs integer
---@return pacile.Grower[]
local function new_growers(problem, settings, jobs)
  local rows, outputs = problem.targets.values:shape()
  local width, growers = settings.together and 4 or 1, {}
  local most = math.min(MOST_SIDE_BY_SIDE, MOST_CELLS_IN_A_CALL // (width * rows * (problem.bins.cells + 4)),
    MOST_HISTOGRAM_CELLS // (width * settings.leaves * (problem.bins.slots + 1)))
  for index = 1, math.ceil(jobs / math.ceil(jobs / math.max(1, most))) do
    growers[index] = core.trees.grower(problem.bins.binning, {
      rows = rows,
      outputs = outputs,
      together = settings.together,
      compact = settings.compact,
      link = problem.targets.learnt_link,
      leaves = settings.leaves,
      batch = 1,
      rate = settings.rate,
      feature_share = settings.feature_share,
      penalty = settings.penalty,
      least_rows = settings.least_rows,
    })
  end
  return growers
end

---A column of the fold that holds each row out, or 0.
---@param folds pacile.Partition
---@return pacile.Matrix
local function fold_numbers(folds)
  local numbers = matrix.zeros(folds.rows, 1)
  for fold, last in ipairs(folds.ends) do
    for place = (folds.ends[fold - 1] or 0) + 1, last do
      numbers:set(folds.order[place], 1, fold)
    end
  end
  return numbers
end

---A job is one tree in each round: a fold and an output.
local function plan(targets, together, folds)
  local rows, outputs = targets.values:shape()
  local states, jobs, numbers = {}, {}, folds and fold_numbers(folds)
  for index = 1, folds and #folds.ends or 1 do
    local state = { scores = matrix.add_row(matrix.zeros(rows, outputs), targets.start) }
    state.means, state.best_means = state.scores:copy(), folds and state.scores:copy()
    state.draws, state.low, state.high = numbers, index, index + 1
    states[index] = state
    for output = 1, together and 1 or outputs do
      jobs[#jobs + 1] = { state = state, output = output }
    end
  end
  return states, jobs
end

---@param growers pacile.Grower[]
---@param count integer
---@param report fun()
local function grow(growers, count, report)
  if #growers > 1 then
    report()
    return core.trees.grow(table.unpack(growers, 1, count))
  end
  repeat
    report()
    growers[1]:add()
  until growers[1]:split()
end

---@class pacile.Boosted
---@field trees string of every fold, round by round
---@field rounds integer
---@field held? pacile.Matrix the estimates for the rows that the folds held out

---@param problem pacile.BinnedProblem
---@param settings pacile.Boosting
---@param sample { rng: pacile.Rng, progress?: pacile.ProgressFunction }
---@param folds? pacile.Partition
---@return pacile.Boosted
return function(problem, settings, sample, folds)
  local targets, trees, rounds, bytes = problem.targets, {}, 0, 0
  local states, jobs = plan(targets, settings.together, folds)
  local growers = new_growers(problem, settings, #jobs)
  local function report()
    report_progress(sample.progress, "boosting trees", rounds, not folds and settings.rounds or nil)
  end

  ---Returns the held error before the round.
  local function add_round()
    local held_error = 0
    for _, state in ipairs(states) do
      core.link.apply(targets.learnt_link, state.scores, state.means)
    end
    for first = 1, #jobs, #growers do
      local count = math.min(#growers, #jobs - first + 1)
      for index = 1, count do
        local state = jobs[first + index - 1].state
        growers[index]:begin(jobs[first + index - 1].output, sample.rng)
        growers[index]:take(problem.block, state.means, targets.values, state.draws, state.low, state.high)
      end
      grow(growers, count, report)
      for index = 1, count do
        growers[index]:score(jobs[first + index - 1].state.scores)
        trees[#trees + 1], held_error = growers[index]:tree(), held_error + growers[index]:held_error()
        bytes = bytes + #trees[#trees]
      end
    end
    rounds = rounds + 1
    return held_error
  end

  if not folds then
    while rounds < settings.rounds do
      add_round()
    end
    return { trees = table.concat(trees), rounds = rounds }
  end
  local least_error, best_rounds, held_means = math.huge, 0, {}
  local most_bytes = settings.most_bytes or math.huge
  while rounds <= settings.rounds and rounds - best_rounds <= settings.patience and bytes <= most_bytes do
    local held_error = add_round() * (1 + (settings.price or 0) * bytes)
    if held_error < least_error * (1 - 1e-5) then
      least_error, best_rounds = held_error, rounds - 1
      for index, state in ipairs(states) do
        held_means[index], state.best_means, state.means = state.means, state.means, state.best_means
      end
    end
  end
  for fold, last in ipairs(folds.ends) do
    local rows = table.move(folds.order, (folds.ends[fold - 1] or 0) + 1, last, 1, {})
    held_means[fold] = held_means[fold]:select_rows(rows)
  end
  local kept = table.concat(trees, "", 1, best_rounds * #jobs)
  return { trees = kept, rounds = best_rounds, held = matrix.stack(held_means) }
end
