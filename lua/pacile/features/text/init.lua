-- Texts as sparse rows: TF-IDF of words, pairs of words, and runs of characters within words.
local check = require "pacile.support.check"
local core = require "pacile.core"
local envelope = require "pacile.support.envelope"
local report_progress = require "pacile.support.progress"
local runtime_module = require "pacile.support.runtime_module"
local steps = require "pacile.features.steps"

local matrix, limits, compose_all = core.matrix, core.text, core.text.compose_all

local text = {}

---The terms of one column. Each list is sorted, and has a line feed after each term.
---@class pacile.Vocabulary
---@field words string words and pairs
---@field grams string
---@field weights pacile.Matrix one row: each term's inverse document frequency

---@class pacile.TextSettings
---@field words integer the most words in a term
---@field characters integer the longest run of characters
---@field terms integer the most terms, over all the columns
---@field rarest integer a term must be in this many texts

local WORDS, CHARACTERS = check.whole(0, 2), check.whole(0, limits.longest_gram)

text.validators = {
  words = check.default(WORDS, 2),
  characters = check.default(CHARACTERS, 5),
  terms = check.default(check.whole(1, limits.most_terms), 100000),
  rarest = check.default(check.count, 1),
}

-- The counter has room for this many candidates for each term that is kept. Once full, it takes in no more.
local CANDIDATES_PER_TERM, FEWEST_CANDIDATES = 16, 1 << 20

---@param texts string[]
---@param settings pacile.TextSettings
---@param terms integer
---@param progress? pacile.ProgressFunction
---@return pacile.Vocabulary
local function learn_vocabulary(texts, settings, terms, progress)
  local capacity = math.max(FEWEST_CANDIDATES, CANDIDATES_PER_TERM * terms)
  local counter, done = core.text.counter(settings.words, settings.characters, capacity), 0
  while done < #texts do
    report_progress(progress, "counting words", done, #texts)
    done = counter:add(texts, done + 1)
  end
  local words, grams, counts = counter:commonest(math.min(settings.rarest, #texts + 1), terms)
  local weights = counts:row(1)
  for term, count in ipairs(weights) do
    weights[term] = 1 + math.log((1 + #texts) / (1 + count))
  end
  return { words = words, grams = grams, weights = matrix.freeze(matrix.new { weights }) }
end

---@param columns string[][]
---@param settings pacile.TextSettings
---@param progress? pacile.ProgressFunction
---@return pacile.Step
function text.fit(columns, settings, progress)
  if settings.words == 0 and settings.characters == 0 then
    check.fail("pacile.features.text: words and characters can't both be 0")
  end
  local vocabularies, left = {}, settings.terms
  for index, texts in ipairs(columns) do
    vocabularies[index] = learn_vocabulary(compose_all(texts), settings, left // (#columns - index + 1), progress)
    left = left - select(2, vocabularies[index].weights:shape())
  end
  return { kind = "text", words = settings.words, characters = settings.characters, vocabularies = vocabularies }
end

---@type table<pacile.Vocabulary, pacile.core.Vocabulary>
local indexes = setmetatable({}, { __mode = "k" })

---Raises if the vocabulary is damaged.
---@param step pacile.Step
---@param vocabulary pacile.Vocabulary
---@return pacile.core.Vocabulary
local function index_of(step, vocabulary)
  indexes[vocabulary] = indexes[vocabulary]
    or core.text.vocabulary(step.words, step.characters, vocabulary.words, vocabulary.grams, vocabulary.weights)
  return indexes[vocabulary]
end

---The vocabulary, if these steps only turn one text into its terms.
---@param list pacile.Step[]
---@return pacile.core.Vocabulary?
function text.lone_vocabulary(list)
  local step = #list == 1 and list[1].kind == "text" and #list[1].vocabularies == 1 and list[1]
  return step and index_of(step, step.vocabularies[1]) or nil
end

---@param index pacile.core.Vocabulary
---@param texts string[]
---@param progress? pacile.ProgressFunction
---@return pacile.Matrix
local function rows_of(index, texts, progress)
  local blocks, done = {}, 0
  while done < #texts do
    report_progress(progress, "reading texts", done, #texts)
    blocks[#blocks + 1] = index:rows(texts, done + 1)
    done = done + blocks[#blocks]:shape()
  end
  return #blocks == 1 and blocks[1] or matrix.stack(blocks)
end

---The columns of x, followed by each vocabulary's.
---@param step pacile.Step
---@param x pacile.Matrix
---@param raw pacile.Raw
---@param progress? pacile.ProgressFunction
---@return pacile.Matrix
function text.apply(step, x, raw, progress)
  local parts = { select(2, x:shape()) > 0 and x or nil }
  for column, vocabulary in ipairs(step.vocabularies) do
    parts[#parts + 1] = rows_of(index_of(step, vocabulary), compose_all(raw.texts[column]), progress)
  end
  return #parts == 1 and parts[1] or matrix.join(parts)
end

---@param step pacile.Step
---@return pacile.RuntimeModule
local function export(step, scoring)
  local lists = {}
  for index, vocabulary in ipairs(step.vocabularies) do
    lists[index] = vocabulary.words .. vocabulary.grams
  end
  return runtime_module.new("pacile.runtime.features.terms", check.merge(step, {
    unicode = scoring.unicode.for_terms(lists),
    kinds = core.text.character_kinds(),
    longest_text = limits.longest_text,
  }))
end

local VOCABULARY = check.record {
  words = check.required(check.string),
  grams = check.required(check.string),
  weights = check.required(envelope.dense),
}

steps.kinds.text = {
  validators = text.validators,
  fit = function(_, settings, raw, progress)
    if not raw.texts then
      check.fail("pacile.features.text needs texts: name their column with the option text, or give data.new texts")
    end
    return text.fit(raw.texts, settings, progress)
  end,
  saved = {
    words = check.required(WORDS),
    characters = check.required(CHARACTERS),
    vocabularies = check.required(check.list_of(VOCABULARY)),
  },
  apply = text.apply,
  export = export,
  width = function(step, width, raw)
    for _, vocabulary in ipairs(step.vocabularies) do
      index_of(step, vocabulary)
      width = width + select(2, vocabulary.weights:shape())
    end
    return raw.schema.texts ~= nil and #step.vocabularies == #raw.schema.texts and width
  end,
}

return text
