-- The learner of a linear-chain conditional random field.
local base = require "pacile.learner.base"
local check = require "pacile.support.check"
local core = require "pacile.core"
local descent = require "pacile.learner.chain.descent"
local encoding = require "pacile.model.chain.encoding"
local layout = require "pacile.data.layout"
local outline = require "pacile.learner.chain.outline"
local progress = require "pacile.support.progress"

local REPORTED_SEQUENCES = 1024
-- After this many steps, one run of the collector costs little beside them.
local COLLECTED_STEPS = 20000

---Numbers the features, and decides which weights there are.
---@param head pacile.Chain
---@param task pacile.Task
---@param report? pacile.ProgressFunction
---@return pacile.ChainTrainer
---@return pacile.Segment[]
local function prepare(head, task, report)
  local dictionary, tag_numbers, examples, segments = core.chain.dictionary(), layout.positions(head.tags), {}, {}
  for row, sequence in ipairs(task.raw.sequences[1]) do
    if row % REPORTED_SEQUENCES == 1 then
      progress(report, "finding the tokens' features", row - 1, #task.y)
    end
    examples[row] = encoding.example(head, dictionary, sequence, task.y[row], tag_numbers)
    descent.add_segments(segments, examples[row], #task.y[row])
  end
  local counter = core.chain.counter(dictionary, #head.tags, head.center and select(2, head.center:shape()) or 0)
  for _, example in ipairs(examples) do
    counter:add(example)
  end
  return descent.trainer(counter), segments
end

---@param head pacile.Chain
---@param task pacile.Task
---@return table weights
---@return { steps: integer, passes: integer } report
local function train(head, task, settings)
  local trainer, segments = prepare(head, task, settings.progress)
  local passes = settings.passes or descent.default_passes(#segments)
  local run = { done = 0, total = passes * #segments, rng = core.rng.new(settings.seed), progress = settings.progress }
  for _ = 1, passes do
    descent.pass(trainer, segments, run)
  end
  return descent.weights(trainer), { steps = run.total, passes = passes }
end

---@param task pacile.Task
---@param settings { passes?: integer, seed: integer, token_features?: pacile.TokenFeatures, progress?: function }
---@return pacile.Fit
local function fit(task, settings)
  if not task.raw.sequences then
    check.fail("pacile.learner.chain needs sequences: give tokens and tags, or read a CoNLL file")
  elseif task.loss.output ~= "sequence" then
    check.fail("pacile.learner.chain takes the token, span or sequence loss, not the %s", task.loss.title)
  elseif task.steps[1] then
    check.fail("pacile.learner.chain takes no feature steps: add features with token_features")
  end
  task.loss.check(task.y)
  local head = outline(task.raw.sequences[1], task.y, task.loss, settings.token_features)
  local weights, report = train(head, task, settings)
  -- The examples and the trainer take several times the memory of the model, which is built next.
  if report.steps >= COLLECTED_STEPS and collectgarbage then
    collectgarbage()
  end
  local plan = { features = {}, members = {}, kind = "chain", passes = settings.passes }
  return { head = check.merge(head, weights), means = core.matrix.zeros(1, 0), report = report, plan = plan }
end

local VALIDATORS = { passes = check.count, seed = check.seed, token_features = check.callback }

return base.define("chain", VALIDATORS, fit, { reads_inputs = true })
