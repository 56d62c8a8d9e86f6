-- How many rows to hold out while a linear model's settings are chosen.
local core = require "pacile.core"
local validation = require "pacile.learner.validation"

local budget = {}

local PARTS = 5
-- A cost suits any number of rows about equally well, so it is chosen on at most this many, or 100 an output.
local MOST_ROWS = 40000
-- With very many outputs, less than a fifth is held out.
local MOST_HELD_CELLS, FEWEST_HELD = 1 << 21, 500
-- Further folds are added while one pass over all of them takes fewer multiplications than this.
local CHEAP_PASS = 5e7

---How many folds to tune on.
---@param cells number that are not zero, in all the rows
---@param outputs integer
---@return integer
function budget.folds(cells, outputs)
  -- Each cell costs as much as a few outputs to fetch.
  return math.max(1, math.floor(math.min(PARTS, CHEAP_PASS / (1 + cells * (outputs + 8)))))
end

---A fifth of the rows, or each fifth in turn when fits are cheap.
---@param problem { targets: pacile.Matrix, groups?: pacile.Groups, time?: number[], seed: integer }
---@param cells number
---@return pacile.Partition
function budget.partition(problem, cells)
  local rows, outputs = problem.targets:shape()
  local used = math.min(rows, math.max(MOST_ROWS, 100 * outputs))
  return validation({ rows = rows, groups = problem.groups, time = problem.time }, {
    count = budget.folds(cells * used / rows, outputs),
    share = 1 / math.max(PARTS, used // math.max(FEWEST_HELD, MOST_HELD_CELLS // outputs)),
    most_rows = used,
  }, core.rng.new(problem.seed))
end

return budget
