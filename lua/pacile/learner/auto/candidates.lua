-- The candidates for the default's blend. To add one, list it here.
local costs = require "pacile.learner.auto.costs"
local defaults = require "pacile.learner.trees.defaults"
local discriminant = require "pacile.learner.auto.discriminant"
local fit_trees = require "pacile.learner.trees.fit"
local quantities = require "pacile.learner.auto.quantities"
local ridge = require "pacile.learner.auto.ridge"
local scalings = require "pacile.learner.auto.scalings"

local candidates = {}

---@class pacile.Candidate
---@field name string
---`earlier` is what it gave in the round before. It `leads` if it was the best there and this round is final.
---@field fit fun(sample: pacile.Sample, earlier?: pacile.Member, leads: boolean, is_final: boolean): pacile.Member
---@field seconds fun(leads: boolean): number a rough guess for all the rows on one core, from their shape alone
---@field improves? boolean it gains so much from more rows that an early round says little
---@field member? pacile.Member from its last round
---@field leads? boolean it was the best in that round

-- With fewer rows, trees have nothing to add. With more outputs, they take too long.
local FEWEST_ROWS_FOR_TREES, MOST_BOOSTED_OUTPUTS, MOST_AVERAGED_OUTPUTS = 30, 100, 1000
local FEWEST_DISCRIMINATED = 16
local MOST_TREES, EARLY_TREES, FOREST_BYTES = 240, 100, 7e6
-- With many outputs and few rows, boosting or a kernel would grow to a hundred times their size.
local USUAL_BYTES, USUAL_ROW_BYTES = 3e6, 500
local MOST_LANDMARKS, USUAL_LANDMARKS = 2500, 1000
-- The memory that it takes, with garbage, to solve for a pair of landmarks, and to make a byte of trees.
local BYTES_PER_PAIR, BYTES_PER_TREE_BYTE = 64, 30
-- No member aims for more than this share of `model_size`. A landmark takes so many bytes a column, and an output.
local MEMBER_SHARE, LANDMARK_CELL_BYTES, LANDMARK_WEIGHT_BYTES = 0.7, 3, 10

---@param name string "linear" or "rbf"
---@param whole pacile.Sample
---@param columns pacile.SupportedColumns
---@param choices pacile.Scaling[]
---@param landmarks? integer for one that is fitted alone. Among others it gets the most only if it leads
---@return pacile.Candidate
local function ridge_candidate(name, whole, columns, choices, landmarks)
  local function most(leads)
    local wanted = landmarks or (leads or name == "linear") and MOST_LANDMARKS or USUAL_LANDMARKS
    local weights = LANDMARK_WEIGHT_BYTES * select(2, whole.targets:shape())
    local each = LANDMARK_CELL_BYTES * #columns.selection.columns + weights
    local affordable = name == "rbf" and math.min(MEMBER_SHARE * whole.most_bytes / each,
      (USUAL_BYTES + USUAL_ROW_BYTES * whole.rows) / weights) or math.huge
    return math.ceil(math.min(wanted, affordable, math.sqrt(whole.memory / BYTES_PER_PAIR)))
  end
  return {
    name = name,
    fit = function(sample, earlier, leads)
      ---@cast earlier pacile.RidgeMember?
      local member = earlier and ridge.refit(sample, earlier.choice, most(leads), sample == whole)
        or ridge.search(sample, choices, name == "rbf")
      if name == "rbf" and not earlier and sample == whole and most(leads) < sample.rows then
        member = ridge.refit(sample, member.choice, most(leads), true)
      end
      return landmarks and member or ridge.calibrated(member, sample.targets:select_rows(sample.scored))
    end,
    seconds = function(leads)
      local size = ridge.size(whole.rows, #columns.selection.columns, name == "rbf", most(leads))
      local passes = whole.rows + #whole.scored + 3 * math.min(whole.rows, 1500) + size
      return 3e-11 * size ^ 2 * passes + 1e-8 * size * whole.rows
    end,
  }
end

---@param whole pacile.Sample
---@return number of trees as they grow
local function most_tree_bytes(whole)
  return math.min(whole.memory / BYTES_PER_TREE_BYTE, MEMBER_SHARE * costs.TREE_COMPRESSION * whole.most_bytes)
end

---@param whole pacile.Sample
---@param columns pacile.SupportedColumns
---@param name string
---@param logarithms? boolean
---@return pacile.Candidate
local function boosting(whole, columns, name, logarithms)
  return {
    name = name,
    improves = true,
    fit = function(sample)
      local settings = defaults(sample.rows, select(2, sample.targets:shape()), columns.cells)
      settings.compact, settings.price = true, costs.PRICE_OF_BYTE
      settings.most_bytes = math.min(most_tree_bytes(whole), USUAL_BYTES + USUAL_ROW_BYTES * whole.rows)
      return fit_trees.boosted(sample, settings, logarithms)
    end,
    seconds = function()
      local rows, outputs = whole.targets:shape()
      local fits = #whole.folds.ends + (whole.time and 1 or 0)
      return 2e-7 * fits * rows * (columns.cells + 10) * math.min(outputs, 4 + outputs / 5)
    end,
  }
end

---Small leaves suit answers that the features determine, and larger ones suit noise.
---@param whole pacile.Sample
---@param columns pacile.SupportedColumns
---@param least_rows integer
---@return pacile.Candidate
function candidates.forest(whole, columns, least_rows)
  -- Larger leaves vary less, so fewer trees average them as well.
  local most_trees, most_visits = math.floor(MOST_TREES / math.sqrt(least_rows)), math.min(4e8, 1e5 * whole.rows)
  local most_bytes = math.min(FOREST_BYTES / math.sqrt(least_rows), most_tree_bytes(whole))
  return {
    name = "forest",
    fit = function(sample, _, _, is_final)
      return fit_trees.forest(sample, {
        trees = math.min(is_final and most_trees or EARLY_TREES, 4 * (sample.rows // 8 + 5)),
        least_rows = least_rows * (1 + sample.rows // 50000),
        bins = 255,
        compact = true,
        most_bytes = is_final and most_bytes or most_bytes / 4,
        most_visits = is_final and most_visits or most_visits / 20,
      })
    end,
    seconds = function()
      return 5e-9 * math.min(most_visits, most_trees * 25 * whole.rows * math.sqrt(columns.cells))
    end,
  }
end

---Ridge regressions to fit alone. The linear one is affine in the rows, or in their directions.
---@param whole pacile.Sample
---@param columns pacile.SupportedColumns
---@param kernel "auto"|"linear"|"rbf"
---@param landmarks? integer
---@return pacile.Candidate[]
function candidates.ridges(whole, columns, kernel, landmarks)
  local list = {}
  for _, name in ipairs(kernel == "auto" and { "linear", "rbf" } or { kernel }) do
    local choices = scalings(whole.x, columns, { clips = name == "rbf" })
    list[#list + 1] = ridge_candidate(name, whole, columns, choices, landmarks or MOST_LANDMARKS)
  end
  return list
end

---@param whole pacile.Sample
---@param columns pacile.SupportedColumns
---@return pacile.Candidate[]
function candidates.all(whole, columns)
  local choices, rows, outputs = scalings(whole.x, columns, { clips = true, ranks = true }), whole.targets:shape()
  local list = { ridge_candidate("linear", whole, columns, choices), ridge_candidate("rbf", whole, columns, choices) }
  local width = #columns.selection.columns
  if whole.task.loss.name == "multiclass" and outputs >= FEWEST_DISCRIMINATED and width <= USUAL_LANDMARKS then
    list[#list + 1] = {
      name = "discriminant",
      fit = function(sample)
        return discriminant(sample, choices[2])
      end,
      seconds = function()
        return 2e-10 * rows * width * (width + outputs)
      end,
    }
  end
  if rows >= FEWEST_ROWS_FOR_TREES and outputs <= MOST_AVERAGED_OUTPUTS then
    list[#list + 1] = candidates.forest(whole, columns, 1)
    list[#list + 1] = candidates.forest(whole, columns, 4)
  end
  if rows >= FEWEST_ROWS_FOR_TREES and outputs <= MOST_BOOSTED_OUTPUTS then
    list[#list + 1] = boosting(whole, columns, "trees")
    if whole.task.loss.continuous and quantities.suit_logarithms(whole.targets) then
      list[#list + 1] = boosting(whole, columns, "log_trees", true)
    end
  end
  return list
end

---A forest can't be grown from batches. If a blend has one and no boosted trees, those join it, on the forest's bins.
---@param planned pacile.PlannedMember[]
---@param outputs integer
---@return pacile.PlannedMember?
function candidates.stand_in(planned, outputs)
  local bins
  for _, member in ipairs(planned) do
    if member.method == "boosting" then
      return nil
    end
    bins = member.bins or bins
  end
  return bins and outputs <= MOST_BOOSTED_OUTPUTS and { method = "boosting", name = "trees", features = {}, bins = bins,
    settings = { compact = true }, report = {} } or nil
end

return candidates
