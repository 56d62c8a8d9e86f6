-- Cross-validation and grid search. Each fold fits the learner afresh, so its feature steps never see the test rows.
local check = require "pacile.support.check"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local folds = require "pacile.data.folds"
local report_progress = require "pacile.support.progress"
local split = require "pacile.evaluate.split"

local selection = {}

---@class pacile.CrossValidation
---@field values number[] one for each fold
---@field mean number their unweighted mean
---@field std number their sample standard deviation

---@param value any
---@param method string
---@return boolean
local function has_method(value, method)
  local indexable = type(value) == "table" or type(value) == "userdata" and getmetatable(value) ~= nil
  return indexable and type(value[method]) == "function"
end

local learner_validator = check.validator("an object with a method fit", function(value)
  return has_method(value, "fit")
end)

local rows_validator = check.required(check.list_of(check.count))
local fold_validator = check.validator("a table { train = rows, test = rows }", check.table.accepts,
  function(fold, what)
    return check.settings(what, fold, { train = rows_validator, test = rows_validator })
  end)

---@param model any
---@param test pacile.Data
---@return number
local function risk(model, test)
  if not has_method(model, "risk") then
    check.fail("fit returned %s without a method risk, so the setting metric is needed", check.show(model))
  end
  return model:risk(test)
end

local VALIDATORS = {
  folds = check.default(check.either(check.whole(2), check.list_of(fold_validator)), 5),
  seed = check.seed,
  metric = check.default(check.callback, risk),
  progress = check.callback,
}

---@param fold pacile.Fold
---@param index integer
---@param rows integer
local function check_fold(fold, index, rows)
  local side_of = {}
  for _, side in ipairs { "train", "test" } do
    if #fold[side] == 0 then
      check.fail("fold %d has no %s rows", index, side)
    end
    for _, row in ipairs(fold[side]) do
      if row > rows then
        check.fail("fold %d names row %d, but the data has %d rows", index, row, rows)
      elseif (side_of[row] or side) ~= side then
        check.fail("fold %d has row %d among both its train and its test rows", index, row)
      end
      side_of[row] = side
    end
  end
end

---@param data pacile.Data
---@param settings table
---@return pacile.Fold[]
local function folds_for(data, settings)
  if type(settings.folds) == "number" and data.time then
    local periods = folds.partition({ rows = data:size(), time = data.time }, { count = settings.folds },
      core.rng.new(settings.seed))
    if #periods.ends < settings.folds then
      check.fail("%d folds in time need at least %d different times", settings.folds, settings.folds + 1)
    end
    return folds.list(periods)
  elseif type(settings.folds) == "number" then
    local make_folds = data.groups and split.grouped_folds or split.random_folds
    return make_folds(data, { k = settings.folds, seed = settings.seed })
  elseif #settings.folds == 0 then
    check.fail("folds is an empty list")
  end
  for index, fold in ipairs(settings.folds) do
    check_fold(fold, index, data:size())
  end
  return settings.folds
end

---@param values number[]
---@return pacile.CrossValidation
local function summarize(values)
  local column = core.matrix.column(values)
  local mean = column:mean()
  return { values = values, mean = mean, std = (column - mean):norm() / math.sqrt(math.max(#values - 1, 1)) }
end

---Measures every learner on the same folds, and copies each fold's rows once.
---@param learners table[]
---@param data pacile.Data
---@param settings table
---@param stage string
---@return pacile.CrossValidation[]
local function measure(learners, data, settings, stage)
  local list, results = folds_for(data, settings), {}
  local total = #list * #learners
  report_progress(settings.progress, stage, 0, total)
  for number, fold in ipairs(list) do
    local train, test = data:select(fold.train), data:select(fold.test)
    for index, learner in ipairs(learners) do
      local value = settings.metric(learner:fit(train), test)
      results[index] = results[index] or {}
      results[index][number] = check.value(("the metric on fold %d"):format(number), value, check.number)
      report_progress(settings.progress, stage, (number - 1) * #learners + index, total)
    end
  end
  for index, values in ipairs(results) do
    results[index] = summarize(values)
  end
  return results
end

---Fits the learner, with its feature steps, on each fold's training rows, and measures it on the test rows.
---@param learner { fit: fun(self: any, data: pacile.Data): any }
---@param data pacile.Data
---@param options? pacile.CrossValidationOptions
---@return pacile.CrossValidation
function selection.cross_validate(learner, data, options)
  check.value("pacile.cross_validate: the learner", learner, learner_validator)
  local settings = check.settings("pacile.cross_validate", options, VALIDATORS)
  return measure({ learner }, dataset.check(data, "the data"), settings, "cross-validating")[1]
end

---Every combination of a grid's values. The names are in byte order, and the last varies fastest.
---@param grid table
---@return table[]
local function combinations(grid)
  local count = 1.0
  for name, values in next, grid do
    check.value("a name in the grid", name, check.string)
    if not check.is_list(values) or rawlen(values) == 0 then
      check.fail("pacile.grid_search: grid.%s must be a list of at least one value, not %s", name, check.show(values))
    end
    count = count * rawlen(values)
  end
  core.check_memory(1024 * count, ("a grid of %s combinations"):format(core.format_number(count)))
  local points = { {} }
  for _, name in ipairs(check.sorted_keys(grid)) do
    local longer, values = {}, rawget(grid, name)
    for _, point in ipairs(points) do
      for index = 1, rawlen(values) do
        longer[#longer + 1] = check.merge(point, { [name] = rawget(values, index) })
      end
    end
    points = longer
  end
  return points
end

local GRID_VALIDATORS = check.merge(VALIDATORS, {
  grid = check.required(check.table),
  fixed = check.default(check.table, {}),
  maximize = check.default(check.boolean, false),
})

---@class pacile.GridResult: pacile.CrossValidation
---@field settings table this combination of the grid

---Cross-validates a learner for each combination of settings, and fits the best on all the rows.
---@param make_learner fun(settings: table): table such as pacile.learner.ridge
---@param data pacile.Data
---@param options pacile.GridSearchOptions
---@return any model
---@return { best: pacile.GridResult, results: pacile.GridResult[] } search
function selection.grid_search(make_learner, data, options)
  check.value("pacile.grid_search: the first argument, which makes a learner,", make_learner, check.callback)
  local settings = check.settings("pacile.grid_search", options, GRID_VALIDATORS)
  if settings.maximize and settings.metric == risk then
    check.fail("pacile.grid_search: maximize needs a metric, since the default is a loss")
  end
  data = dataset.check(data, "the data")
  local points, learners = combinations(settings.grid), {}
  for name in next, settings.grid do
    if rawget(settings.fixed, name) ~= nil then
      check.fail("pacile.grid_search: %s is in both grid and fixed", name)
    end
  end
  for index, point in ipairs(points) do
    learners[index] = make_learner(check.merge(settings.fixed, point))
    check.value("pacile.grid_search: what the first argument returns", learners[index], learner_validator)
  end
  local results, best, sign = measure(learners, data, settings, "searching the grid"), 1, settings.maximize and -1 or 1
  for index, result in ipairs(results) do
    results[index] = { values = result.values, mean = result.mean, std = result.std, settings = points[index] }
    best = sign * result.mean < sign * results[best].mean and index or best
  end
  return learners[best]:fit(data), { best = results[best], results = results }
end

return selection
