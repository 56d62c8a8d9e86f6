-- A linear model of texts or wide sparse rows that chooses its own scaling, surrogate and cost.
local batch = require "pacile.math.batch"
local better = require("pacile.learner.ridge.solve").better
local budget = require "pacile.learner.sparse.budget"
local check = require "pacile.support.check"
local dual = require "pacile.learner.sparse.dual"
local folds = require "pacile.data.folds"
local linear = require "pacile.features.linear"
local links = require "pacile.learner.links"
local paired = require "pacile.learner.sparse.paired"
local recipes = require "pacile.learner.sparse.recipes"
local search = require "pacile.learner.sparse.search"
local steps = require "pacile.features.steps"

-- Further passes move the weights, but no longer the risk.
local TOLERANCE = 0.08
-- A candidate is not tuned if its first try has a risk above another's by this share.
local PRUNING_MARGIN = 0.15
-- With many outputs the vocabulary shrinks, so that a few sets of weights fit in the memory.
local DEFAULT_MEMORY, WEIGHTS_PER_MEGABYTE = 800, 40000
local CELLS_PER_BYTE = 3

---@class pacile.MemberProblem
---@field rows pacile.LinearRows
---@field targets pacile.Matrix
---@field losses pacile.RowLosses
---@field quantities? boolean the targets are measurements, in units of a small error
---@field many? boolean the outputs are too many for a weight on each, and the targets are 0 or 1
---@field terms integer the most in a vocabulary
---@field memory? number megabytes
---@field folds? pacile.Partition by default it chooses them
---@field groups? pacile.Groups
---@field time? number[]
---@field seed integer
---@field progress? pacile.ProgressFunction

---@class pacile.LinearMember
---@field steps pacile.Step[] from the rows to predicted targets
---@field held_rows integer[]
---@field trial? pacile.LinearTrial the winner's, on the folds that it was tuned on: all, unless they were given
---@field held? pacile.Matrix its estimates for all those rows
---@field report table
---@field name? string
---@field plan pacile.PlannedLinear but for its mapping

---@param problem pacile.MemberProblem
---@return { surrogate: pacile.Surrogate, link: pacile.Link }[] the likeliest winner first
local function surrogates_for(problem)
  if problem.quantities then
    return { { surrogate = "huber", link = "squared" }, { surrogate = "squared", link = "squared" } }
  end
  local targets = problem.targets
  local link, list = links.for_probabilities(targets), {}
  list[1] = link and { surrogate = link, link = link }
  if problem.many then
    return list
  elseif link and links.are_indicators(targets) then
    list[2] = { surrogate = "margin", link = link }
  end
  list[#list + 1] = { surrogate = "squared", link = "squared" }
  return list
end

---@param problem pacile.MemberProblem
---@return number
local function count_cells(problem)
  local cells = problem.rows.x:count_nonzero()
  for _, column in ipairs(problem.rows.texts or {}) do
    for _, text in ipairs(column) do
      cells = cells + CELLS_PER_BYTE * #text
    end
  end
  return cells
end

---@param problem pacile.MemberProblem
---@param recipe pacile.Recipe
---@param rows pacile.LinearRows
---@return pacile.Step[]
---@return pacile.Matrix features
local function learn_features(problem, recipe, rows)
  local weights = (problem.memory or DEFAULT_MEMORY) * WEIGHTS_PER_MEGABYTE
  local terms = problem.many and problem.terms
    or math.ceil(math.min(problem.terms, weights / select(2, problem.targets:shape())))
  local fitted = recipes.fit(recipe, rows, terms, problem.progress)
  return fitted, recipes.apply(fitted, rows, problem.progress)
end

---@return fun(cost: number): pacile.LinearFit
local function solver(problem, surrogate, x, targets)
  local solve = (problem.many and paired or dual) {
    surrogate = surrogate,
    x = x,
    targets = targets,
    intercept = true,
    seed = problem.seed,
    progress = problem.progress,
  }
  return function(cost)
    return solve(cost, TOLERANCE)
  end
end

---Each fold learns its own vocabulary, so that its held-out rows have unknown words as new rows will.
---@param problem pacile.MemberProblem
---@param list pacile.Fold[]
---@param recipe pacile.Recipe
---@return fun(choice: { surrogate: pacile.Surrogate, link: pacile.Link }): pacile.LinearSearch
local function prepare(problem, list, recipe)
  local parts, held_rows = {}, {}
  for index, fold in ipairs(list) do
    table.move(fold.test, 1, #fold.test, #held_rows + 1, held_rows)
    local fitted, x = learn_features(problem, recipe, recipes.select(problem.rows, fold.train))
    local held = recipes.apply(fitted, recipes.select(problem.rows, fold.test), problem.progress)
    parts[index] = { x = x, targets = problem.targets:select_rows(fold.train), held = held }
  end
  return function(choice)
    local solved = {}
    for index, part in ipairs(parts) do
      solved[index] = { solve = solver(problem, choice.surrogate, part.x, part.targets), held = part.held }
    end
    return {
      surrogate = choice.surrogate,
      link = choice.link,
      calibrates = choice.link ~= "squared" and not problem.many,
      folds = solved,
      targets = problem.targets:select_rows(held_rows),
      losses = function(predicted)
        return problem.losses(predicted, held_rows, problem.progress)
      end,
      mean_square = 1,
      progress = problem.progress,
    }
  end
end

---Compares the recipes under the first surrogate, and then the surrogates on the best recipe.
---@param problem pacile.MemberProblem
---@param list pacile.Fold[]
---@param candidates pacile.Recipe[]
---@return pacile.LinearTrial
---@return pacile.Recipe
local function tune(problem, list, candidates)
  local choices, best, recipe, set_up = surrogates_for(problem), nil, nil, nil
  local least_at_first = math.huge
  local function try(new_setup, choice)
    local setup = new_setup(choice)
    local first = search.try(setup)
    least_at_first = math.min(least_at_first, first.risk)
    local one_mistake = (first.losses:max() - first.losses:min()) / first.losses:shape()
    local is_pruned = first.risk - least_at_first > PRUNING_MARGIN * math.abs(least_at_first) + one_mistake
    local trial = is_pruned and first or search.climb(setup, first)
    best = better(trial, best)
    return best == trial
  end
  for _, candidate in ipairs(candidates) do
    local prepared = prepare(problem, list, candidate)
    if try(prepared, choices[1]) then
      recipe, set_up = candidate, prepared
    end
  end
  for index = 2, #choices do
    try(set_up, choices[index])
  end
  return best --[[@as pacile.LinearTrial]], recipe --[[@as pacile.Recipe]]
end

---@param problem pacile.MemberProblem
---@param chosen pacile.LinearTrial
---@param recipe pacile.Recipe
---@param subset? integer[] all the rows by default
---@return pacile.Step[] features
---@return pacile.Step linear
local function fit_chosen(problem, chosen, recipe, subset)
  local fitted, x = learn_features(problem, recipe, subset and recipes.select(problem.rows, subset) or problem.rows)
  local targets = subset and problem.targets:select_rows(subset) or problem.targets
  local weights = solver(problem, chosen.surrogate, x, targets)(chosen.cost).weights
  weights = chosen.calibration and linear.calibrated(weights, chosen.calibration) or weights
  return fitted, (problem.many and linear.exact or linear.packed)(weights, chosen.link)
end

---@param problem pacile.MemberProblem
---@return pacile.LinearMember
return function(problem)
  local cells, rows, outputs = count_cells(problem), problem.targets:shape()
  local partition = problem.folds or budget.partition(problem, cells)
  local list = folds.list(partition)
  local tuned_on = problem.folds and math.min(#list, budget.folds(cells, outputs)) or #list
  local candidates = recipes.for_rows(problem.rows.x, problem.rows.texts ~= nil)
  local trial, recipe = nil, candidates[1]
  if #list > 0 then
    trial, recipe = tune(problem, table.move(list, 1, tuned_on, 1, {}), candidates)
  end
  local untuned = check.merge(surrogates_for(problem)[1], { cost = 1 }) --[[@as pacile.LinearTrial]]
  local chosen, held = trial or untuned, { trial and trial.predicted }
  for index = tuned_on + 1, #list do
    local features, last = fit_chosen(problem, chosen, recipe, list[index].train)
    local fitted = steps.chain(features, { last })
    held[#held + 1] = recipes.apply(fitted, recipes.select(problem.rows, list[index].test), problem.progress)
  end
  local features, last = fit_chosen(problem, chosen, recipe)
  return {
    steps = steps.chain(features, { last }),
    plan = { method = "linear", features = features, start = last, surrogate = chosen.surrogate, cost = chosen.cost,
      intercept = true, is_tuned = true, has_vocabulary = not problem.many and problem.rows.texts ~= nil },
    held_rows = folds.held_out(partition),
    trial = trial,
    held = trial and batch.stack(held),
    report = { scaling = recipe.name, surrogate = chosen.surrogate, lambda = 1 / (2 * chosen.cost * rows) },
  }
end
