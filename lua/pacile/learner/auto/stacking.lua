-- Members estimate each label on its own, though labels exclude or imply one another. A small kernel ridge regression
-- from the blend's estimates of all the labels to each one learns that. It is fitted on held-out estimates.
local batch = require "pacile.math.batch"
local check = require "pacile.support.check"
local links = require "pacile.learner.links"
local ridge = require "pacile.learner.auto.ridge"

local FEWEST_ROWS, MOST_LABELS, LANDMARKS, PENALTY = 100, 100, 128, 3

---@param sample pacile.Sample
---@param held pacile.Matrix the blend's estimates of the scored rows
---@return pacile.Member? member whose steps take the blend's estimates; nil unless the targets are labels
return function(sample, held)
  local truth, rows, outputs = sample.targets:select_rows(sample.scored), held:shape()
  if rows < FEWEST_ROWS or outputs < 2 or outputs > MOST_LABELS or links.for_indicators(truth) ~= "logistic" then
    return nil
  end
  local second = check.merge(sample, { x = held, targets = truth, rows = rows, scored = batch.range(1, rows),
    groups = batch.select(sample.groups, sample.scored) })
  second.time = nil
  local scaling = { name = "none", steps = { { kind = "select", columns = batch.range(1, outputs), sparse = false } } }
  local choice = { scaling = scaling, gamma = ridge.typical_gamma(second, scaling), penalty = PENALTY }
  return ridge.refit(second, choice, LANDMARKS, true)
end
