-- Finds many sets of rows that share their answer far more than the other columns explain: by a column, or in runs.
--
-- Rows with the same value are compared with three baselines: any two rows; rows with neighbouring values, if those
-- are numbers; and a row with its nearest row by the other columns, among those with another value.
local batch = require "pacile.math.batch"
local core = require "pacile.core"

local shared_answers = {}

shared_answers.FEWEST_SETS = 30

local SMALLEST_SETS, LARGEST_SETS = 1.5, 50
-- Measurements tie by chance, and prices come from a list. So fractions name sets only if at most this share of them is
-- in one row, and the sets are this small.
local LONE_SHARE, LARGEST_OF_FRACTIONS = 1 / 4, 10
-- "Far more": they disagree at most this share as often, and by this many standard errors less.
local SHARE, STANDARD_ERRORS = 1 / 2, 4
-- Rows of a set that are alike in the other columns too, as a city's are not, need less: a model can tell their set
-- without the column. Their squared distance is at most this share of that between any two rows.
local SHARE_IF_ALIKE, ALIKE = 3 / 4, 1 / 10
-- Large sets are usually a category. They count only if they are nearly pure, and their rows are fairly alike.
local SHARE_IF_LARGE, ALIKE_IF_LARGE = 1 / 10, 1 / 3
-- The search for nearest rows is made for so many columns, and from so many rows. For runs, a few pairs come first.
local MOST_SEARCHES, MOST_PROBES, FIRST_PAIRS, CLEAR_DEVIATIONS = 3, 500, 128, 2.5
-- Its coordinates are uniform over this width, so together they vary about as much as one number.
local COORDINATES_OF_A_CATEGORY, CATEGORY_WIDTH = 4, 1.7

---@alias pacile.Disagreement fun(first: integer, second: integer): number of two rows of the sample, from 0 to 1

---The answers as numbers that disagree by their distance, up to 1: classes are whole numbers, and quantities are ranks.
---@param answers any[]
---@param are_quantities boolean
---@return number[]
local function places_of(answers, are_quantities)
  local places, place_of = {}, {}
  for rank, row in ipairs(are_quantities and batch.order(answers) or {}) do
    place_of[answers[row]] = place_of[answers[row]] or rank / #answers
  end
  for row = 1, #answers do
    local answer = answers[row]
    places[row] = place_of[answer] or row
    place_of[answer] = places[row]
  end
  return places
end

---@param places number[]
---@return pacile.Disagreement
local function disagreement_of(places)
  return function(first, second)
    return math.min(1, math.abs(places[first] - places[second]))
  end
end

---The mean over pairs of rows, and its variance.
---@param partners table<integer, integer|false> for some of the rows
---@param rows integer
---@param disagree pacile.Disagreement
local function mean_over(partners, rows, disagree)
  local count, sum, squares = 0, 0, 0
  for row = 1, rows do
    local partner = partners[row]
    if partner then
      local value = disagree(row, partner)
      count, sum, squares = count + 1, sum + value, squares + value * value
    end
  end
  return sum / count, (squares - sum * sum / count) / count ^ 2, count
end

local function is_far_below(own, baseline, variance, share)
  return own < share * baseline and baseline - own >= STANDARD_ERRORS * math.sqrt(variance)
end

---@class pacile.RowSets
---@field column? pacile.Column
---@field values number[]
---@field earlier table<integer, integer|false> for a row, the one before it with the same value
---@field last? table<number, integer> for a value, its last row
---@field are_large boolean
---@field disagreement? number

---Whether the sets of rows with one value are "small" or "large", if they are many in the whole file.
---@param column pacile.Column
---@param sample pacile.RowSample
---@return "small"|"large"|nil
local function size_of_sets(column, sample)
  local ties, scale = sample:ties(column), sample.total / #sample.rows
  if ties.distinct < shared_answers.FEWEST_SETS or ties.fractions > 0
    and (ties.once > LONE_SHARE * ties.distinct or ties.filled > LARGEST_OF_FRACTIONS * ties.distinct) then
    return nil
  end
  -- Sets that stand together are sampled whole. Of scattered ones, Chao's estimate counts those that were missed.
  local missed = 2 * ties.adjacent > ties.filled - ties.distinct and math.huge
    or ties.once * (ties.once - 1) / (2 * ties.twice + 2)
  local count = math.min(ties.distinct * scale, ties.distinct + missed)
  local size = ties.filled * scale / count
  return size >= SMALLEST_SETS and (size > math.min(LARGEST_SETS, count) and "large" or "small") or nil
end

---@param column pacile.Column
---@param sample pacile.RowSample
---@return pacile.RowSets
local function sets_of(column, sample)
  local values, earlier, last = sample:cells():column(column.index), {}, {}
  for row, value in ipairs(values) do
    earlier[row] = last[value] or false
    if value == value then
      last[value] = row
    end
  end
  return { column = column, values = values, earlier = earlier, last = last,
    are_large = size_of_sets(column, sample) == "large" }
end

---For the last row of each value, that of the value below it.
---@param sets pacile.RowSets
local function neighbours_by_value(sets)
  local values, partners = {}, {}
  for value in next, sets.last do
    values[#values + 1] = value
  end
  values = batch.select(values, batch.order(values))
  for place = 2, #values do
    partners[sets.last[values[place]]] = sets.last[values[place - 1]]
  end
  return partners
end

---A point for each sampled row. Numbers are standardised, and categories lie at scattered points.
---@param columns pacile.Column[]
---@param sample pacile.RowSample
---@return pacile.Matrix
local function points_of(columns, sample)
  local numbers, parts = {}, { core.matrix.zeros(#sample.rows, 1) }
  for _, column in ipairs(columns) do
    if column.kind.coded or column.declared then
      local codes = sample:cells():select_columns { column.index } + 1
      for turn = 1, COORDINATES_OF_A_CATEGORY do
        parts[#parts + 1] = core.digest.draws(codes, turn):scale(CATEGORY_WIDTH)
      end
    else
      numbers[#numbers + 1] = column.index
    end
  end
  if numbers[1] then
    local x = sample:cells():select_columns(numbers)
    local means, spreads = core.features.summarize(x)
    parts[1] = core.features.rescale(core.features.fill_missing(x, means), means, spreads + 1e-300)
  end
  return core.matrix.join(parts)
end

---Whether rows disagree far more with the nearest row that has another value than within their sets. It tries rows
---until that is clear either way.
---@param sets pacile.RowSets
---@param points pacile.Matrix
---@param own { mean: number, variance: number, share: number } the disagreement within sets, and its most allowed share
local function is_below_nearest_rows(sets, points, disagree, own)
  local later, values, sum, squares = {}, core.matrix.column(sets.values), 0, 0
  for row, earlier in ipairs(sets.earlier) do
    later[#later + 1] = earlier and row or nil
  end
  local needed = math.max(own.mean / own.share, own.mean + STANDARD_ERRORS * math.sqrt(own.variance))
  for count, place in ipairs(core.rng.new(1):permutation(#later)) do
    local value = disagree(later[place], core.read.nearest(points, later[place], values))
    sum, squares = sum + value, squares + value * value
    local variance, margin = (squares - sum * sum / count) / count ^ 2, CLEAR_DEVIATIONS * math.sqrt(needed / count)
    local is_below = is_far_below(own.mean, sum / count, variance + own.variance, own.share)
    if count == math.min(#later, MOST_PROBES) or sum / count < needed - margin
      or is_below and count >= shared_answers.FEWEST_SETS and sum / count > needed + margin then
      return is_below
    end
  end
end

---@param sets pacile.RowSets
---@param points pacile.Matrix
---@param share number
local function are_alike(sets, points, share)
  local later, earlier = {}, {}
  for row, other in ipairs(sets.earlier) do
    later[#later + 1], earlier[#earlier + 1] = other and row or nil, other or nil
  end
  local within = (points:select_rows(later) - points:select_rows(earlier)):norm() ^ 2 / #later
  return within <= share * 2 * (points:norm() ^ 2 / #sets.values - points:column_means():norm() ^ 2)
end

---@param sets pacile.RowSets
---@param features pacile.Column[]
local function is_unexplained(sets, features, sample, disagree)
  local others, has_texts, rows = {}, false, #sample.rows
  for _, column in ipairs(features) do
    has_texts = has_texts or column.kind.mode == "skip"
    others[#others + 1] = column ~= sets.column and column.kind.mode ~= "skip" and not column.is_list and column or nil
  end
  local points = points_of(others, sample)
  -- Copies of a row share its answer whatever the column means, and a certificate deals with them itself.
  local originals = core.digest.first_copies(core.digest.of_rows(points)):column(1)
  for row = 1, has_texts and 0 or rows do
    sets.earlier[row] = sets.earlier[row] and originals[row] ~= originals[sets.earlier[row]] and sets.earlier[row]
  end
  local own, own_variance, count = mean_over(sets.earlier, rows, disagree)
  if count < shared_answers.FEWEST_SETS
    or sets.are_large and not (others[1] and are_alike(sets, points, ALIKE_IF_LARGE)) then
    return false
  elseif not others[1] then
    return true
  end
  return is_below_nearest_rows(sets, points, disagree,
    { mean = own, variance = own_variance, share = are_alike(sets, points, ALIKE) and SHARE_IF_ALIKE or SHARE })
end

---The sets whose rows agree far more than any two rows do, and than rows with neighbouring values.
---@param columns pacile.Column[] with many sets
---@param sample pacile.RowSample
---@param places number[]
---@return pacile.RowSets[]
local function standing_out(columns, sample, places)
  local rows, answers, found = #places, core.matrix.column(places), {}
  local shuffled = answers:select_rows(core.rng.new(1):permutation(rows))
  local by_chance = core.read.ties(core.matrix.zeros(rows, 1), { 1 }, shuffled)[1].disagreement / (rows - 1)
  for _, column in ipairs(columns) do
    local ties = core.read.ties(sample:cells(), { column.index }, answers)[column.index]
    local count = ties.filled - ties.distinct
    local own, share = ties.disagreement / count, size_of_sets(column, sample) == "large" and SHARE_IF_LARGE
    if is_far_below(own, by_chance, (ties.squares / count - own * own) / count + by_chance / rows,
      share or SHARE_IF_ALIKE) then
      local sets = sets_of(column, sample)
      local beside = column.kind.coded and by_chance
        or mean_over(neighbours_by_value(sets), rows, disagreement_of(places))
      sets.disagreement = own
      found[#found + 1] = beside >= SHARE * by_chance and own <= SHARE_IF_ALIKE * beside and sets or nil
    end
  end
  return found
end

---@param values number[]
local function is_sorted(values)
  local rises, falls = false, false
  for row = 2, #values do
    rises, falls = rises or values[row] > values[row - 1], falls or values[row] < values[row - 1]
    if rises and falls then
      return false
    end
  end
  return rises or falls
end

---Whether a row is like the one before it, and shares its answer far more than with its nearest row from another part
---of the file. In a file that is sorted by a feature, that explains it.
---@param features pacile.Column[]
---@param sample pacile.RowSample
---@param are_quantities boolean
---@return boolean
function shared_answers.are_in_runs(features, sample, are_quantities)
  local rows, beside, apart = #sample.rows, 0, 0
  local disagree = disagreement_of(places_of(sample.answers, are_quantities))
  for place = 2, rows, rows // FIRST_PAIRS + 1 do
    beside, apart = beside + disagree(place, place - 1), apart + disagree(place, place * 7919 % rows + 1)
  end
  if beside >= SHARE * apart then
    return false
  end
  for _, column in ipairs(features) do
    if is_sorted(sample:cells():column(column.index)) then
      return false
    end
  end
  local sets = { values = {}, earlier = {}, are_large = true }
  for place, row in ipairs(sample.rows) do
    sets.values[place] = shared_answers.FEWEST_SETS * place // rows
    sets.earlier[place] = sample.rows[place - 1] == row - 1 and place - 1
  end
  return is_unexplained(sets, features, sample, disagree)
end

---@param candidates pacile.Column[] of numbers or of codes
---@param features pacile.Column[] all of them
---@param sample pacile.RowSample
---@param are_quantities boolean
---@return pacile.Column?
function shared_answers.find(candidates, features, sample, are_quantities)
  local columns = {}
  for _, column in ipairs(candidates) do
    columns[#columns + 1] = size_of_sets(column, sample) and column
  end
  local places = columns[1] and places_of(sample.answers, are_quantities)
  local closest = places and standing_out(columns, sample, places) or {}
  table.sort(closest, function(a, b)
    if a.are_large ~= b.are_large then
      return b.are_large
    end
    return a.disagreement < b.disagreement or a.disagreement == b.disagreement and a.column.index < b.column.index
  end)
  for place = 1, math.min(#closest, MOST_SEARCHES) do
    if is_unexplained(closest[place], features, sample, disagreement_of(places)) then
      return closest[place].column
    end
  end
  return nil
end

return shared_answers
