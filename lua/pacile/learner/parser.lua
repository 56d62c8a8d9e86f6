-- The learner of a first-order dependency parser: a softmax over each word's heads, and one over its relations.
local base = require "pacile.learner.base"
local check = require "pacile.support.check"
local core = require "pacile.core"
local features = require "pacile.runtime.parser.features"
local layout = require "pacile.data.layout"
local parser = require "pacile.model.parser"
local report_progress = require "pacile.support.progress"

local matrix = core.matrix

local REPORTED_SENTENCES = 64
local WEIGHTS_PER_WORD, FEWEST_BITS, MOST_BITS = 64, 12, 23
-- A small treebank gets more passes.
local FEWEST_PASSES, MOST_PASSES, WORDS_TO_SEE = 5, 30, 50000

---@param y pacile.Tree[]
---@return string[]? labels unless some tree has none
---@return integer words
local function survey(y)
  local labels, words, are_labelled = {}, 0, true
  for _, tree in ipairs(y) do
    words, are_labelled = words + #tree, are_labelled and tree.labels ~= nil
    for _, label in ipairs(tree.labels or {}) do
      labels[label] = true
    end
  end
  return are_labelled and check.sorted_keys(labels) or nil, words
end

---@param sequence pacile.Sequence
---@param tree pacile.Tree
---@param numbers? table<string, integer> of the labels
---@return table
local function example_of(sequence, tree, numbers)
  local atoms, tags = features.atoms(sequence)
  local example = { atoms = matrix.new(atoms), heads = {}, labels = {} }
  example.relations = numbers and matrix.new(features.relations(atoms, tags, tree))
  for word, head in ipairs(tree) do
    example.heads[word], example.labels[word] = head + 1, numbers and numbers[tree.labels[word]]
  end
  return example
end

---@param task pacile.Task
---@param settings { passes?: integer, seed: integer, progress?: pacile.ProgressFunction }
---@return pacile.Fit
local function fit(task, settings)
  if task.loss.output ~= "tree" or not task.data.trees or task.steps[1] then
    check.fail('pacile.learner.parser takes trees, as CoNLL-U with target = "HEAD" has, the attachment loss, and no '
      .. "feature steps")
  end
  task.loss.check(task.y)
  local labels, words = survey(task.y)
  local bits = math.max(FEWEST_BITS, math.min(MOST_BITS, math.ceil(math.log(WEIGHTS_PER_WORD * words, 2))))
  local passes = settings.passes or math.max(FEWEST_PASSES, math.min(MOST_PASSES, WORDS_TO_SEE // words))
  local trainer, rng, examples, done = core.parser.trainer(bits), core.rng.new(settings.seed), {}, 0
  local numbers = labels and layout.positions(labels)
  for _ = 1, passes do
    for _, row in ipairs(rng:permutation(#task.y)) do
      if done % REPORTED_SENTENCES == 0 then
        report_progress(settings.progress, "learning to parse", done, passes * #task.y)
      end
      local example = examples[row] or example_of(task.raw.sequences[1][row], task.y[row], numbers)
      core.parser.heads(trainer, parser.arc_keys(example.atoms), example.heads)
      if labels then
        core.parser.labels(trainer, parser.relation_keys(example.relations), #labels, example.labels)
      end
      examples[row], done = example, done + 1
    end
  end
  return { head = { kind = "parser", bytes = trainer:pack(), labels = labels }, means = matrix.zeros(1, 0),
    report = { steps = done, passes = passes } }
end

return base.define("parser", { passes = check.count, seed = check.seed }, fit, { reads_inputs = true })
