-- Rows to learn from, and their folds. Learners that hold out the same folds give scores that can be blended.
local batch = require "pacile.math.batch"
local check = require "pacile.support.check"
local collecting_garbage = require "pacile.support.collecting_garbage"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local folds = require "pacile.data.folds"
local groups = require "pacile.data.groups"
local head = require "pacile.model.head"
local inputs = require "pacile.data.inputs"
local layout = require "pacile.data.layout"
local report_progress = require "pacile.support.progress"
local validation = require "pacile.learner.validation"

local matrix = core.matrix

local samples = {}

-- Few rows are all scored. Of many, a share says enough, and each fold that is held out costs a fit.
local SCHEMES = {
  { above = 0, folds = 5, share = 1 / 5 },
  { above = 10000, folds = 3, share = 1 / 10 },
  { above = 60000, folds = 1, share = 1 / 10 },
}
local MOST_SCORED, FEWEST_SCORED, MOST_SCORED_CELLS = 30000, 1000, 1 << 21
-- Above this many outputs, a head that only passes scores on is stored sparse.
local MOST_DENSE_OUTPUTS = 200
local MOST_ROWS_WITHOUT_COLLECTING, MOST_CELLS_WITHOUT_COLLECTING = 5000, 1 << 18
-- No group has more than one part in this many of a subsample, while other groups have rows to give.
local FEWEST_GROUPS = 20

---@class pacile.Sample: pacile.Units
---@field task pacile.Task of all the rows
---@field coordinates pacile.Coordinates of all the rows
---@field x pacile.Matrix
---@field raw pacile.Raw
---@field targets pacile.Matrix the coordinates over `unit`
---@field unit number 1, unless the squares of the coordinates would overflow or vanish
---@field runs table<integer, integer> for each indicator column of the raw rows, the number of its category
---@field memory number the bytes that learning should keep within, beyond the rows
---@field most_bytes number that the steps should take in a file
---@field rng pacile.Rng
---@field progress? pacile.ProgressFunction
---@field folds pacile.Partition this and `scored` come with `with_folds`
---@field scored integer[] the rows that some fold holds out, fold after fold

---For each indicator column of the raw rows, the number of its category.
---@param task pacile.Task
---@return table<integer, integer>
function samples.category_runs(task)
  local runs, columns = {}, dataset.schema(task.data)
  if #task.steps == 0 and #columns.categories > 0 then
    for feature, _, first, categories in layout.features(columns) do
      for column = first, categories and not categories.list and first + #categories.values - 1 or 0 do
        runs[column] = feature
      end
    end
  end
  return runs
end

---All the rows of a task, with no folds yet.
---@param task pacile.Task
---@param settings { seed: integer, memory?: number, model_size?: number, progress?: pacile.ProgressFunction }
---@param coordinates? pacile.Coordinates by default, the compact ones
---@return pacile.Sample
function samples.of(task, settings, coordinates)
  coordinates = coordinates or head.compact_coordinates(task.loss, task.y)
  local size = math.max(coordinates.targets:max(), -coordinates.targets:min())
  local unit = (size > 1e50 or size > 0 and size < 1e-50) and size or 1
  local rows, outputs = coordinates.targets:shape()
  local is_large = rows > MOST_ROWS_WITHOUT_COLLECTING or rows * outputs > MOST_CELLS_WITHOUT_COLLECTING
  return {
    task = task,
    coordinates = coordinates,
    rows = task.x:shape(),
    x = task.x,
    raw = task.raw,
    targets = unit == 1 and coordinates.targets or coordinates.targets / unit,
    unit = unit,
    groups = task.data.groups,
    time = task.data.time,
    runs = task.runs or samples.category_runs(task),
    rng = core.rng.new(settings.seed),
    progress = is_large and collecting_garbage(settings.progress) or settings.progress,
    memory = 1e6 * (settings.memory or math.huge),
    most_bytes = 1e6 * (settings.model_size or math.huge),
  }
end

---Gives a sample its folds, in place.
---@param sample pacile.Sample
---@return pacile.Sample
function samples.with_folds(sample)
  report_progress(sample.progress, "making folds", 0)
  local scheme = SCHEMES[1]
  for _, candidate in ipairs(SCHEMES) do
    scheme = sample.rows > candidate.above and candidate or scheme
  end
  local most = math.min(MOST_SCORED, math.max(FEWEST_SCORED, MOST_SCORED_CELLS // select(2, sample.targets:shape())))
  local share = math.min(scheme.share, most / (scheme.folds * sample.rows))
  sample.folds = validation(sample, { count = scheme.folds, share = share }, sample.rng)
  sample.groups, sample.time = sample.folds.groups, sample.folds.time
  sample.scored = sample.rows > 1 and folds.held_out(sample.folds) or { 1 }
  return sample
end

---The first rows in random order, but for those of large groups, which could otherwise fill a subsample.
---@param whole pacile.Sample with folds
---@param count integer
---@return integer[]
function samples.random_rows(whole, count)
  local order = whole.time and folds.shuffle(whole, whole.rng) or whole.folds.order
  local chosen, surplus, taken = {}, {}, {}
  for _, row in ipairs(order) do
    local unit = whole.groups and whole.groups[row] or row
    taken[unit] = (taken[unit] or 0) + 1
    table.insert(taken[unit] <= count / FEWEST_GROUPS and chosen or surplus, row)
    if #chosen == count then
      break
    end
  end
  return table.move(surplus, 1, count - #chosen, #chosen + 1, chosen)
end

---These rows of a sample, with no folds yet.
---@param whole pacile.Sample
---@param rows integer[]
---@return pacile.Sample
function samples.select(whole, rows)
  local sample = check.merge(whole)
  sample.rows, sample.folds, sample.scored = #rows, nil, nil
  for _, field in ipairs { "x", "targets", "groups", "time" } do
    sample[field] = batch.select(whole[field], rows)
  end
  sample.raw = inputs.map(whole.raw, function(column)
    return batch.select(column, rows)
  end)
  sample.raw.x = whole.raw.x == whole.x and sample.x or batch.select(whole.raw.x, rows)
  return sample
end

---What estimates for the first scored rows of the whole sample say about a model.
---@param sample pacile.Sample
---@param held pacile.Matrix
---@return pacile.HeldOut
function samples.held_out(sample, held)
  local task = sample.task
  local rows = math.min(held:shape(), math.max(200, MOST_SCORED_CELLS // head.width(sample.coordinates, task.loss)))
  local chosen = batch.slice(sample.scored, 1, rows)
  local scores = head.expand(sample.coordinates, batch.slice(held, 1, rows) * sample.unit)
  local y = batch.select(task.y, chosen)
  local losses = task.loss.values(task.loss.decode(scores), y)
  return { losses = groups.means(losses, batch.select(task.data.groups, chosen)), scores = scores, y = y }
end

---The sparse matrix that sums several estimates, which lie side by side, with these weights.
---@param weights number[]
---@param outputs integer
---@return pacile.Matrix
function samples.summing(weights, outputs)
  local rows = {}
  for output = 1, outputs do
    rows[output] = {}
    for index, weight in ipairs(weights) do
      rows[output][(index - 1) * outputs + output] = weight
    end
  end
  return matrix.sparse(rows, #weights * outputs)
end

---The head that does so for estimates of the targets.
---@param sample pacile.Sample
---@param weights number[]
---@param intercept? pacile.Matrix
---@return pacile.Head
function samples.head(sample, weights, intercept)
  local outputs = select(2, sample.targets:shape())
  local summing = samples.summing(weights, outputs) * sample.unit
  return head.new({
    weights = outputs > MOST_DENSE_OUTPUTS and summing or summing:to_dense(),
    intercept = intercept and intercept * sample.unit,
  }, sample.coordinates)
end

return samples
