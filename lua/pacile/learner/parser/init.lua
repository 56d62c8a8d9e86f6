-- The learner of a first-order dependency parser: a softmax over each word's heads, and one over its relations.
local base = require "pacile.learner.base"
local check = require "pacile.support.check"
local training = require "pacile.learner.parser.training"

---@param task pacile.Task
---@param settings pacile.ParserTraining
---@return pacile.Fit
local function fit(task, settings)
  if task.loss.output ~= "tree" or not task.data.trees or task.steps[1] then
    check.fail('pacile.learner.parser takes trees, as CoNLL-U with target = "HEAD" has, the attachment loss, and no '
      .. "feature steps")
  end
  task.loss.check(task.y)
  local sentences = {}
  for row, sequence in ipairs(task.raw.sequences[1]) do
    sentences[row] = { sequence, task.y[row] }
  end
  local plan = { kind = "parser", features = {}, members = {}, passes = settings.passes }
  return check.merge(training(function(visit)
    visit(sentences)
  end, settings), { plan = plan })
end

return base.define("parser", { passes = check.count, seed = check.seed }, fit, { reads_inputs = true })
