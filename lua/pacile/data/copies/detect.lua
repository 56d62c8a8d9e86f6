-- Tells rows that were copied from rows that coincide by chance. Copies are more common than they would be if the
-- columns were independent, and they agree on the answer far more than a row and its nearest different row do.
local batch = require "pacile.math.batch"
local columns = require "pacile.data.copies.columns"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local digest = require "pacile.data.digest"
local groups = require "pacile.data.groups"
local interpolated = require "pacile.data.copies.interpolated"
local sketch = require "pacile.data.copies.sketch"

local detect = {}

-- Fewer different rows than this are a short list of cases, which new data will repeat.
local FEWEST_DISTINCT = 30
local MOST_PROBES, MOST_UNIT_PROBES, MOST_PAIRS = 250, 31, 150
local OVER_CHANCE, DISAGREEMENT_RATIO, LEVEL = 2, 1 / 4, 0.01
-- Copies may have been labelled apart. They may then disagree more often, if the test is the surer.
local NOISY_RATIO, NOISY_LEVEL = 1 / 2, 1e-4
-- Rows don't coincide by chance in so many numbers that hardly ever repeat. If this share of them do, in sets of at
-- most this size, the answers have no say.
local FEWEST_MEASURED, MEASURED_SHARE, LARGEST_SET = 3, 1 / 3, 20
local HOPELESS, HOPELESS_RATIO = 8, 3 / 4
-- Where neighbours agree anyway, the sign test has no power. Then it is enough that many rows have copies, which
-- hardly ever disagree. One common row counts for only a few.
local COMMON_SHARE, FEWEST_COMMON, MOST_COUNTED, COMMON_RATIO = 0.15, 8, 5, 1 / 10
-- The radii to try. For numbers, 1 is the distance to a row's nearest neighbour if the columns were independent.
-- The index can't find texts that have less than half in common.
local RADII, TEXT_RADII = { 0.75, 0.5, 0.25, 0.1 }, { 0.5, 0.25, 0.1 }
-- Near copies are this many times closer to each other than to other rows. Mere neighbours are not, and they disagree
-- in step with their distance. So rows that all but never disagree need no such gap, if the test leaves no doubt.
local GAP, BEYOND_DOUBT = 4, 1e-6

---@class pacile.CopySearch
---@field data pacile.Data in random order
---@field sketches pacile.Matrix
---@field different pacile.Data one of each set of equal rows
---@field scaling pacile.Matrix
---@field progress? pacile.ProgressFunction

---@alias pacile.Pair { row: integer, copy: integer, distance: number }

---@return pacile.CopySearch
local function new_search(data, scaling, progress)
  return { data = data, different = data, scaling = scaling, sketches = sketch.of(data, scaling), progress = progress }
end

---@param values number[]
---@return number
local function median(values)
  table.sort(values)
  return values[(#values + 1) // 2]
end

---@param data pacile.Data
---@return fun(a: integer, b: integer): number how far apart two rows' answers are
local function disagreement_in(data)
  if dataset.schema(data).quantities then
    return function(a, b)
      return (data.y:select_rows { a } - data.y:select_rows { b }):norm()
    end
  end
  local answers = digest.answers(data):column(1)
  return function(a, b)
    return answers[a] == answers[b] and 0 or 1
  end
end

---@param data pacile.Data
---@return fun(row: integer): number the rows of its class; infinite for other answers
local function class_sizes(data)
  local classes, sizes = dataset.schema(data).classes and data.y:column(1) or {}, {}
  for _, class in ipairs(classes) do
    sizes[class] = (sizes[class] or 0) + 1
  end
  return function(row)
    return sizes[classes[row]] or math.huge
  end
end

---@param search pacile.CopySearch
---@param pairs_found pacile.Pair[] one from each set of rows that are alike
---@param radius number
---@param share number of the rows that are in such sets
---@return number? radius in the gap between copies and other rows, if these are copies
local function test(search, pairs_found, radius, share)
  local apart, within, beyond = disagreement_in(search.data), {}, {}
  local size_of, whole_classes, sizes = class_sizes(search.data), 0, {}
  local need_no_answers = share >= MEASURED_SHARE and #pairs_found >= FEWEST_DISTINCT
    and #columns.unique(search.different, search.scaling, FEWEST_MEASURED) == FEWEST_MEASURED
  local between_copies, between_neighbours, worse, better = 0, 0, 0, 0
  local tested, rows = table.move(pairs_found, 1, MOST_PAIRS, 1, {}), {}
  for index, pair in ipairs(tested) do
    rows[index] = pair.row
  end
  local around = sketch.neighbours(search.sketches, rows, radius, search.progress)
  for index, pair in ipairs(tested) do
    local neighbour, distance, width, inside = around(index)
    local own, other = apart(pair.row, pair.copy), apart(pair.row, neighbour)
    between_copies, between_neighbours = between_copies + own, between_neighbours + other
    worse, better = worse + (own > other and 1 or 0), better + (own < other and 1 or 0)
    within[index], beyond[index], sizes[index] = width, math.min(distance, 1), inside
    whole_classes = whole_classes + (2 * inside > size_of(pair.row) and 1 or 0)
    -- Each pair takes a pass over the rows, so it gives up on those that are far from passing.
    if worse >= HOPELESS and between_copies > HOPELESS_RATIO * between_neighbours
      and not (need_no_answers and 2 * median(beyond) >= GAP * median(within)) then
      return nil
    end
  end
  -- Close rows that make up most of their class are that class, and new rows will be like them.
  if radius > sketch.EXACT and 2 * whole_classes > #within then
    return nil
  end
  local function is_significant(level)
    return better > 0 and core.bound.binomial { delta = level } { errors = worse, m = worse + better } < 0.5
  end
  local hardly_disagree = between_copies <= COMMON_RATIO * between_neighbours
  local are_copies = is_significant(LEVEL) and between_copies <= DISAGREEMENT_RATIO * between_neighbours
    or is_significant(NOISY_LEVEL) and between_copies <= NOISY_RATIO * between_neighbours
    or hardly_disagree and #pairs_found >= FEWEST_COMMON and share >= COMMON_SHARE
    or need_no_answers and median(sizes) <= LARGEST_SET
  local near, far = median(within), median(beyond)
  if are_copies and far >= GAP * near then
    return math.max(math.sqrt(near * far), sketch.EXACT)
  end
  -- With no gap, the radius must reach well past the usual copy, though it then takes in other rows too.
  return hardly_disagree and is_significant(BEYOND_DOUBT) and near + far / 2 or nil
end

---Sketches of the rows as they would be if the columns were independent. Words are not, so texts have none.
---@param data pacile.Data
---@param scaling pacile.Matrix
---@return pacile.Matrix?
local function by_chance(data, scaling)
  return not dataset.has_inputs(data) and core.copies.project(data.x, scaling, true) or nil
end

---@param data pacile.Data
---@param scaling pacile.Matrix
---@param progress? pacile.ProgressFunction
---@return number? radius if rows that are equal under this scaling are copies
---@return pacile.Data distinct one row of each such set
local function exact_copies(data, scaling, progress)
  local search, rows = new_search(data, scaling, progress), data:size()
  local firsts, pairs_found, sizes, in_sets = sketch.firsts(search.sketches, sketch.EXACT), {}, {}, 0
  local apart, pair_of = disagreement_in(data), {}
  for row, first in ipairs(firsts) do
    sizes[first] = (sizes[first] or 0) + 1
    if sizes[first] == 2 then
      pair_of[first] = { row = row, copy = first, distance = 0 }
      pairs_found[#pairs_found + 1] = pair_of[first]
    elseif sizes[first] > 2 and apart(row, first) > apart(pair_of[first].row, first) then
      -- Copies all agree, so a set is judged by the rows that differ most.
      pair_of[first].row = row
    end
    in_sets = in_sets + (sizes[first] == 2 and 2 or sizes[first] > 2 and sizes[first] <= MOST_COUNTED and 1 or 0)
  end
  local distinct = sketch.distinct(firsts)
  if #distinct == rows then
    return nil, data
  end
  search.different = data:select(distinct)
  local shuffled = by_chance(data, scaling)
  local expected = shuffled and rows - #sketch.distinct(sketch.firsts(shuffled, sketch.EXACT)) or 0
  local are_many = #distinct >= FEWEST_DISTINCT and rows - #distinct > OVER_CHANCE * expected
  return are_many and test(search, pairs_found, sketch.EXACT, in_sets / rows) or nil, search.different
end

---The nearest different row to each of the first rows.
---@param sketches pacile.Matrix
---@param count integer
---@param progress? pacile.ProgressFunction
---@return pacile.Pair[]
local function nearest_rows(sketches, count, progress)
  local rows, found = batch.range(1, math.min(count, (sketches:shape()))), {}
  local around = sketch.neighbours(sketches, rows, sketch.EXACT, progress)
  for row in ipairs(rows) do
    local copy, distance = around(row)
    found[row] = { row = row, copy = copy, distance = distance }
  end
  return found
end

---@param found pacile.Pair[]
---@param radius number
---@return pacile.Pair[] those within the radius, with no row in two of them
---@return integer count of all those within it
local function within(found, radius)
  local apart, is_taken, count = {}, {}, 0
  for _, pair in ipairs(found) do
    count = count + (pair.distance <= radius and 1 or 0)
    if pair.distance <= radius and not (is_taken[pair.row] or is_taken[pair.copy]) then
      apart[#apart + 1], is_taken[pair.row], is_taken[pair.copy] = pair, true, true
    end
  end
  return apart, count
end

---The same for all the rows, by the index, which is quick at a small radius.
---@param sketches pacile.Matrix
---@param radius number
---@return pacile.Pair[]
local function indexed_pairs(sketches, radius)
  local found = {}
  for row, first in ipairs(sketch.firsts(sketches, radius)) do
    found[row] = { row = row, copy = first, distance = first == row and math.huge or 0 }
  end
  return found
end

---@param data pacile.Data with no two rows equal under the scaling
---@param scaling pacile.Matrix
---@param is_partial boolean it has only some of the rows, so few near copies are in it together
---@param progress? pacile.ProgressFunction
---@return pacile.Likeness?
local function near_copies(data, scaling, is_partial, progress)
  local distances = {}
  for row, pair in ipairs(nearest_rows(core.copies.project(data.x, scaling, true), MOST_UNIT_PROBES)) do
    distances[row] = pair.distance
  end
  local unit = median(distances)
  scaling = unit < math.huge and sketch.in_units(scaling, unit) or scaling
  local search = new_search(data, scaling, progress)
  local found, expected = nearest_rows(search.sketches, MOST_PROBES, progress), nil
  for _, tried in ipairs(dataset.has_inputs(data) and TEXT_RADII or RADII) do
    found = is_partial and tried == RADII[#RADII] and indexed_pairs(search.sketches, tried) or found
    local pairs_found, count = within(found, tried)
    local radius = pairs_found[1] and test(search, pairs_found, tried, count / #found)
    local shuffled = radius and not expected and by_chance(data, scaling)
    expected = shuffled and nearest_rows(shuffled, MOST_PROBES, progress) or expected
    if radius and count / #found > OVER_CHANCE * (expected and select(2, within(expected, tried)) / #expected or 0) then
      return { scaling = scaling, radius = radius }
    end
  end
end

---One row of each group: the first, which for a sample by content is the same row in a group and in its copy.
---@param data pacile.Data
---@return pacile.Data in random order
local function independent_rows(data)
  local rows = {}
  for group, members in ipairs(groups.members(data.groups or {})) do
    rows[group] = members[1]
  end
  rows = data.groups and rows or batch.range(1, data:size())
  return data:select(batch.select(rows, core.rng.new(1):permutation(#rows)))
end

---Whether equal rows are copies.
---@param sample pacile.Data
---@return boolean
function detect.exact(sample)
  return exact_copies(independent_rows(sample), sketch.standardizing(sample)) ~= nil
end

---The loosest likeness under which the rows have copies, if there is any.
---@param sample pacile.Data
---@param is_partial boolean it has only some of the rows
---@param progress? pacile.ProgressFunction
---@return pacile.Likeness?
---@return string? class that has rows interpolated between others
function detect.any(sample, is_partial, progress)
  local data, all_columns, likeness = independent_rows(sample), sketch.standardizing(sample), nil
  for pass = 1, 2 do
    local scaling = data:size() >= FEWEST_DISTINCT
      and (pass == 1 and all_columns or columns.without_stamps(data, all_columns))
    if scaling then
      local radius
      radius, data = exact_copies(data, scaling, progress)
      local near = data:size() >= FEWEST_DISTINCT and near_copies(data, scaling, is_partial, progress)
      likeness = near or radius and { scaling = scaling, radius = radius } or likeness
      data = near and data:select(sketch.distinct(sketch.firsts(sketch.of(data, near.scaling), near.radius))) or data
    end
  end
  local in_common = data:size() >= FEWEST_DISTINCT and (not likeness or likeness.radius == sketch.EXACT)
    and columns.in_common(data, all_columns)
  if in_common and exact_copies(data, in_common, progress) then
    return { scaling = in_common, radius = sketch.EXACT }
  end
  return likeness, interpolated(data, all_columns)
end

return detect
