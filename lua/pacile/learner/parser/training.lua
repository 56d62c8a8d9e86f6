-- Trains a parser by AdaGrad, in passes over blocks of sentences.
local check = require "pacile.support.check"
local core = require "pacile.core"
local features = require "pacile.runtime.parser.features"
local layout = require "pacile.data.layout"
local parser = require "pacile.model.parser"
local report_progress = require "pacile.support.progress"

local matrix = core.matrix

local REPORTED_SENTENCES = 64
local WEIGHTS_PER_WORD, FEWEST_BITS, MOST_BITS, WEIGHT_BYTES = 64, 12, 23, 8
-- A small treebank gets more passes.
local FEWEST_PASSES, MOST_PASSES, WORDS_TO_SEE = 5, 30, 50000

---A sentence and its tree. It keeps its features, for as long as its block lives.
---@alias pacile.ParsedSentence { [1]: pacile.Sequence, [2]: pacile.Tree, example?: table }
---@alias pacile.SentenceBlocks fun(visit: fun(block: pacile.ParsedSentence[]))

---@class pacile.ParserTraining
---@field passes? integer
---@field seed integer
---@field progress? pacile.ProgressFunction
---@field bytes? number the most that the weights may take while they are learnt

---@param each_block pacile.SentenceBlocks
---@return string[]? labels unless some tree has none
---@return integer words
---@return integer sentences
local function survey(each_block, progress)
  local labels, words, sentences, are_labelled = {}, 0, 0, true
  each_block(function(block)
    report_progress(progress, "finding the labels", sentences)
    for _, sentence in ipairs(block) do
      words, are_labelled = words + #sentence[2], are_labelled and sentence[2].labels ~= nil
      for _, label in ipairs(sentence[2].labels or {}) do
        labels[label] = true
      end
    end
    sentences = sentences + #block
  end)
  return are_labelled and check.sorted_keys(labels) or nil, words, sentences
end

---@param sequence pacile.Sequence
---@param tree pacile.Tree
---@param numbers? table<string, integer> of the labels
---@return table
local function example_of(sequence, tree, numbers)
  local atoms, tags = features.atoms(sequence)
  local example = { atoms = matrix.new(atoms), heads = {}, labels = {} }
  example.relations = numbers and parser.relation_atoms(features.relations(atoms, tags, tree), example.atoms, tree)
  for word, head in ipairs(tree) do
    example.heads[word], example.labels[word] = head + 1, numbers and numbers[tree.labels[word]]
  end
  return example
end

---@param each_block pacile.SentenceBlocks
---@param settings pacile.ParserTraining
---@return pacile.Fit
return function(each_block, settings)
  local labels, words, sentences = survey(each_block, settings.progress)
  local bits = math.min(MOST_BITS, math.ceil(math.log(WEIGHTS_PER_WORD * words, 2)),
    math.log((settings.bytes or math.huge) / WEIGHT_BYTES, 2))
  local passes = settings.passes or math.max(FEWEST_PASSES, math.min(MOST_PASSES, WORDS_TO_SEE // words))
  local trainer, rng = core.parser.trainer(math.max(FEWEST_BITS, math.floor(bits))), core.rng.new(settings.seed)
  local numbers, done = labels and layout.positions(labels), 0
  local function learn(block)
    for _, row in ipairs(rng:permutation(#block)) do
      if done % REPORTED_SENTENCES == 0 then
        report_progress(settings.progress, "learning to parse", done, passes * sentences)
      end
      local example = block[row].example or example_of(block[row][1], block[row][2], numbers)
      core.parser.heads(trainer, parser.arc_keys(example.atoms), example.heads)
      if labels then
        core.parser.labels(trainer, parser.relation_keys(example.relations), #labels, example.labels)
      end
      block[row].example, done = example, done + 1
    end
  end
  for _ = 1, passes do
    each_block(learn)
  end
  return { head = { kind = "parser", bytes = trainer:pack(), labels = labels }, steps = {}, means = matrix.zeros(1, 0),
    report = { steps = done, passes = passes } }
end
