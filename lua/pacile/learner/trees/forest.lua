-- Extremely randomised trees, in batches of four. Each row is out of bag in one tree of a batch.
local core = require "pacile.core"
local report_progress = require "pacile.support.progress"

local BATCH = 4
-- Fewer units are spread evenly over a batch's trees, so that none is left with too few.
local FEWEST_DRAWN_FREELY = 50

---@class pacile.ForestGrowth
---@field trees integer
---@field tries? integer features tried at each node
---@field least_rows integer in a leaf
---@field bins integer
---@field compact? boolean leaves keep few bits
---@field most_bytes? number no batch is started that would take the trees far beyond this size
---@field most_visits? number or this much work, in cells visited

---Returns the function that draws a number from [0, 1) for each row, the same within a group.
---@param sample pacile.Sample
---@return fun(): pacile.Matrix
local function draws_by_unit(sample)
  local number_of, numbers, count = {}, {}, sample.groups and 0 or sample.rows
  for row, name in ipairs(sample.groups or {}) do
    if not number_of[name] then
      count = count + 1
      number_of[name] = count
    end
    numbers[row] = number_of[name]
  end
  return function()
    local draws = count >= FEWEST_DRAWN_FREELY and sample.rng:uniform(count, 1)
      or (core.matrix.column(sample.rng:permutation(count)) - 1) / count
    return sample.groups and draws:select_rows(numbers) or draws
  end
end

---@param problem pacile.BinnedProblem
---@param settings pacile.ForestGrowth
---@param sample pacile.Sample
---@param tries integer
---@return { trees: string, count: integer, out_of_bag: pacile.Matrix } grown a row's mean is over the trees that
---left it out. A sample with no scored rows gets none
return function(problem, settings, sample, tries)
  local values = problem.targets.values
  local grower = core.trees.forest(problem.block, values, tries, settings.least_rows, settings.compact)
  local scores, trees, bytes, visits = sample.scored and core.matrix.zeros(values:shape()), {}, 0, 0
  local draw = draws_by_unit(sample)
  repeat
    grower:begin(draw(), sample.rng)
    local parts = { {}, {}, {}, {} }
    repeat
      report_progress(sample.progress, "growing the forest", #trees, settings.trees)
      local turn = { grower:grow(scores) }
      for index, list in ipairs(parts) do
        list[#list + 1] = turn[index + 2]
      end
      visits = visits + turn[2]
    until turn[1]
    for _, list in ipairs(parts) do
      trees[#trees + 1] = table.concat(list)
      bytes = bytes + #trees[#trees]
    end
    local spent = math.max(bytes / (settings.most_bytes or math.huge), visits / (settings.most_visits or math.huge))
  until #trees >= settings.trees or spent * (1 + BATCH / #trees) > 1
  local count = math.min(#trees, settings.trees)
  return {
    trees = table.concat(trees, "", 1, count),
    count = count,
    out_of_bag = scores and scores:scale(BATCH / #trees),
  }
end
