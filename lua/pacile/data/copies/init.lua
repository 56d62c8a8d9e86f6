-- Splits rows so that a bound holds whether those that repeat were copied or were drawn again by chance.
local batch = require "pacile.math.batch"
local batches = require "pacile.data.batches"
local check = require "pacile.support.check"
local dataset = require "pacile.data.dataset"
local detect = require "pacile.data.copies.detect"
local digest = require "pacile.data.digest"
local find_originals = require "pacile.data.copies.originals"
local reservoir = require "pacile.data.reservoir"
local sketch = require "pacile.data.copies.sketch"
local split = require "pacile.data.split"

local copies = {}

local MOST_SEARCHED, SEARCH_BUDGET_SHARE = 50000, 0.15

---A sample that is chosen and ordered by the rows' inputs, so that exact copies are in it together.
---@param rows pacile.Batches
---@param most integer
---@return fun(batch: pacile.Batch) add
---@return fun(rows_of?: fun(batch: pacile.Batch): integer[]): pacile.Data? finish those rows of it, or all
local function sample_by_content(rows, most)
  local whole = rows.count <= most and rows.whole
  local sample = reservoir.new { share = 1.2 * most / rows.count, rows = most,
    bytes = SEARCH_BUDGET_SHARE * rows.budget }
  local function draws(given)
    return digest.draws(given.input_digests, 0)
  end
  return function(given)
    if not whole then
      sample:add(given, draws(given))
    end
  end, function(rows_of)
    local drawn = whole or sample:finish(rows, true)
    local chosen = drawn and (rows_of and rows_of(drawn) or batch.range(1, drawn.data:size())) or {}
    chosen = whole and batch.select(chosen, batch.order(batch.select(draws(whole):column(1), chosen))) or chosen
    return drawn and chosen[1] and dataset.compacted(drawn.data):select(chosen)
  end
end

---Whether a data set's equal rows are copies. It looks at a small sample.
---@param data pacile.Data
---@return boolean
function copies.are_exact(data)
  local rows = batches.of(data)
  local add, finish = sample_by_content(rows, MOST_SEARCHED // 20)
  add(rows.whole)
  local sample = finish()
  return sample ~= nil and detect.exact(sample)
end

---@class pacile.Partitioned
---@field rows pacile.Batches
---@field split pacile.Split
---@field likeness? pacile.Likeness if the rows have copies
---@field originals? pacile.Originals likewise
---@field learnt? pacile.Learnt if they are fresh rows for some models
---@field reduced_from? pacile.Data the rows as they were, if only one of each set of copies is left

---Splits the rows, and looks for copies among the training rows: among all, if there are none of those.
---@param rows pacile.Batches
---@param settings { seed: integer, groups?: any, copies?: "independent" }
---@param training_share fun(units: integer, unit: pacile.UnitKind): number
---@param visit? fun(batch: pacile.Batch) shares the pass that this takes
---@return pacile.Partitioned
function copies.split(rows, settings, training_share, visit)
  local is_forced = settings.groups == "duplicates"
  if is_forced and settings.copies then
    check.fail('groups = "duplicates" says that equal rows are copies, and copies = "independent" that they are not')
  elseif settings.copies then
    return { rows = rows, split = split.new(rows, settings.seed, training_share, visit) }
  end
  local add, finish = sample_by_content(rows, MOST_SEARCHED)
  local made = split.new(rows, settings.seed, training_share, function(given)
    add(given)
    if visit then
      visit(given)
    end
  end)
  local data = finish(function(drawn)
    return made.training_share > 0 and made:training(drawn) or made:held_out(drawn)
  end)
  local likeness = rows.comm:broadcast(function()
    local found, oversampled
    if data and data.y then
      found, oversampled = detect.any(data, rows.count > MOST_SEARCHED, rows.progress)
    end
    if oversampled then
      rows.refuse(("rows of the class %s lie on the lines between others, as those that SMOTE makes do, so no row is "
        .. 'new to a model of the rest. Give the rows as they were before oversampling, or set copies = "independent" '
        .. "if they were measured so"):format(check.show(oversampled)))
    end
    return found or is_forced and { scaling = sketch.standardizing(data), radius = sketch.EXACT } or nil
  end)
  if likeness and made.unit == "row" and made.training_share > 0 and made.training_share < 0.5 then
    made.boundary, made.training_share = made:boundary_at(0.5)
  end
  return { rows = rows, split = made, likeness = likeness,
    originals = likeness and find_originals(rows, made, likeness) }
end

---The rows of a batch that a model may learn from.
---@param parted pacile.Partitioned
---@param given pacile.Batch
---@return integer[]
function copies.training(parted, given)
  local rows = parted.split:training(given)
  return parted.originals and parted.originals.learnt(given, rows) or rows
end

---Training rows with each set of copies as a group, so that a learner's own folds do not reward memorising.
---@param parted pacile.Partitioned
---@param data pacile.Data
---@return pacile.Data
function copies.as_groups(parted, data)
  local likeness, parts = parted.likeness, dataset.parts(data)
  if not likeness or parted.split.unit ~= "row" then
    return data
  end
  parts.groups = sketch.firsts(sketch.of(data, likeness.scaling), likeness.radius)
  return dataset.wrap(parts)
end

---Splits the rows in memory anew, with one of each set of copies.
---@param parted pacile.Partitioned that has found copies
---@param seed integer
---@param training_share fun(units: integer): number
---@return pacile.Partitioned
function copies.one_of_each(parted, seed, training_share)
  local data, likeness = parted.rows.whole.data, parted.likeness --[[@as pacile.Likeness]]
  local kept = data:select(sketch.distinct(sketch.firsts(sketch.of(data, likeness.scaling), likeness.radius, true)))
  local rows = check.merge(parted.rows, batches.of(kept, parted.rows.progress))
  return { rows = rows, split = split.new(rows, seed, training_share), reduced_from = data }
end

---Looks for copies among rows that nothing is learnt from.
---@param rows pacile.Batches
---@param settings { groups?: any, copies?: "independent" }
---@return pacile.Partitioned
function copies.unsplit(rows, settings)
  return copies.split(rows, { seed = 1, groups = settings.groups, copies = settings.copies }, function()
    return 0
  end)
end

---The first row of each set of copies among those.
---@param data pacile.Data
---@param settings { groups?: any, copies?: "independent", progress?: pacile.ProgressFunction }
---@return integer[]? nil if it has no copies
function copies.originals(data, settings)
  local rows = batches.of(data, settings.progress)
  local originals = copies.unsplit(rows, settings).originals
  return originals and originals.measured(rows.whole)
end

return copies
