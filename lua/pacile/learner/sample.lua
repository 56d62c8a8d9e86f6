-- Rows to learn from, dealt at random into folds. A group stays whole. Learners that hold out the same folds give
-- scores that can be compared and blended.
local batch = require "pacile.math.batch"
local check = require "pacile.support.check"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local groups = require "pacile.data.groups"
local head = require "pacile.model.head"
local inputs = require "pacile.data.inputs"
local layout = require "pacile.data.layout"
local report_progress = require "pacile.support.progress"
local tidying = require "pacile.support.tidying"

local matrix = core.matrix

local samples = {}

-- Few rows are all scored. Of many, a share says enough, and each fold that is held out costs a fit.
local PLANS = {
  { above = 0, folds = 5, share = 1 / 5 },
  { above = 10000, folds = 3, share = 1 / 10 },
  { above = 60000, folds = 1, share = 1 / 10 },
}
local MOST_SCORED, FEWEST_SCORED, MOST_SCORED_CELLS = 30000, 1000, 1 << 21
-- Above this many outputs, a head that only passes scores on is stored sparse.
local MOST_DENSE_OUTPUTS = 200
local MOST_UNTIDY_ROWS = 5000

---@class pacile.Sample
---@field task pacile.Task of all the rows
---@field coordinates pacile.Coordinates of all the rows
---@field rows integer
---@field x pacile.Matrix
---@field raw pacile.Raw
---@field targets pacile.Matrix the coordinates over `unit`
---@field unit number 1, unless the squares of the coordinates would overflow or vanish
---@field groups? pacile.Groups
---@field runs table<integer, integer> for each indicator column of the raw rows, the number of its category
---@field memory number the bytes that learning should keep within, beyond the rows
---@field rng pacile.Rng
---@field progress? pacile.ProgressFunction
---@field order integer[] the rows at random, with each group's side by side. This and the rest come with `deal`
---@field folds pacile.Folds
---@field scored integer[] the rows that some fold holds out: the first of `order`
---@field fold_ends integer[] where each fold's rows end in `scored`

---@param task pacile.Task
---@return table<integer, integer>
local function category_runs(task)
  local runs, columns = {}, dataset.schema(task.data)
  if #task.steps == 0 and #columns.categories > 0 then
    for feature, _, first, categories in layout.features(columns) do
      for column = first, categories and first + #categories.values - 1 or 0 do
        runs[column] = feature
      end
    end
  end
  return runs
end

---All the rows of a task, not yet dealt.
---@param task pacile.Task
---@param settings { seed: integer, memory?: number, progress?: pacile.ProgressFunction }
---@return pacile.Sample
function samples.of(task, settings)
  local coordinates = head.compact_coordinates(task.loss, task.y)
  local size = math.max(coordinates.targets:max(), -coordinates.targets:min())
  local unit = (size > 1e50 or size > 0 and size < 1e-50) and size or 1
  return {
    task = task,
    coordinates = coordinates,
    rows = task.x:shape(),
    x = task.x,
    raw = task.raw,
    targets = unit == 1 and coordinates.targets or coordinates.targets / unit,
    unit = unit,
    groups = task.data.groups,
    runs = category_runs(task),
    rng = core.rng.new(settings.seed),
    progress = task.x:shape() > MOST_UNTIDY_ROWS and tidying(settings.progress) or settings.progress,
    memory = 1e6 * (settings.memory or math.huge),
  }
end

---@param sample pacile.Sample
---@return integer[] order
---@return integer count of the groups, or rows
local function random_order(sample)
  if not sample.groups then
    return sample.rng:permutation(sample.rows), sample.rows
  end
  local members, order = groups.members(sample.groups), {}
  for _, group in ipairs(sample.rng:permutation(#members)) do
    table.move(members[group], 1, #members[group], #order + 1, order)
  end
  return order, #members
end

---Gives each row its group's place in the order, as a share of all the groups. From the limit on, that is 1.
---@param sample pacile.Sample
---@param limit number
---@param order integer[]
---@param count integer
---@return pacile.Matrix
local function draws_for(sample, limit, order, count)
  local draws, names, before = matrix.zeros(sample.rows, 1) + 1, sample.groups, -1
  for place, row in ipairs(order) do
    before = before + (names and names[row] == names[order[place - 1]] and 0 or 1)
    if before / count >= limit then
      break
    end
    draws:set(row, 1, before / count)
  end
  return draws
end

---Deals the rows into folds, in place. If they are all one group, each counts on its own.
---@param sample pacile.Sample
---@return pacile.Sample
function samples.deal(sample)
  report_progress(sample.progress, "dealing rows", 0)
  local order, count = random_order(sample)
  if sample.groups and count == 1 then
    sample.groups = nil
    return samples.deal(sample)
  end
  local plan, ends, last = PLANS[1], {}, 0
  for _, candidate in ipairs(PLANS) do
    plan = #order > candidate.above and candidate or plan
  end
  local most = math.min(MOST_SCORED, math.max(FEWEST_SCORED, MOST_SCORED_CELLS // select(2, sample.targets:shape())))
  local share = math.min(plan.share, most / (plan.folds * #order))
  local draws = draws_for(sample, plan.folds * share, order, count)
  for fold = 1, plan.folds do
    while last < #order and draws:get(order[last + 1], 1) < fold * share do
      last = last + 1
    end
    ends[fold] = last
  end
  sample.order, sample.scored, sample.fold_ends = order, table.move(order, 1, last, 1, {}), ends
  sample.folds = { draws = draws, count = plan.folds, share = share }
  return sample
end

---A smaller sample, of the first rows in the order of a dealt one.
---@param whole pacile.Sample
---@param count integer
---@return pacile.Sample
function samples.first(whole, count)
  local chosen, sample = batch.slice(whole.order, 1, count), check.merge(whole)
  sample.rows, sample.x = count, batch.select(whole.x, chosen)
  sample.targets, sample.groups = batch.select(whole.targets, chosen), batch.select(whole.groups, chosen)
  sample.raw = inputs.map(whole.raw, function(column)
    return batch.select(column, chosen)
  end)
  sample.raw.x = whole.raw.x == whole.x and sample.x or batch.select(whole.raw.x, chosen)
  return samples.deal(sample)
end

---A fresh number from [0, 1) for each row, the same within a group. Few rows get evenly spread ones.
---@param sample pacile.Sample
---@return pacile.Matrix
function samples.redraw(sample)
  if sample.groups or sample.rows < 50 then
    return draws_for(sample, 1, random_order(sample))
  end
  return sample.rng:uniform(sample.rows, 1)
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

---The head that sums several estimates of the targets, which lie side by side, with these weights.
---@param sample pacile.Sample
---@param weights number[]
---@param intercept? pacile.Matrix
---@return pacile.Head
function samples.head(sample, weights, intercept)
  local outputs, rows = select(2, sample.targets:shape()), {}
  for output = 1, outputs do
    rows[output] = {}
    for index, weight in ipairs(weights) do
      rows[output][(index - 1) * outputs + output] = weight * sample.unit
    end
  end
  local summing = matrix.sparse(rows, #weights * outputs)
  return head.new({
    weights = outputs > MOST_DENSE_OUTPUTS and summing or summing:to_dense(),
    intercept = intercept and intercept * sample.unit,
  }, sample.coordinates)
end

return samples
