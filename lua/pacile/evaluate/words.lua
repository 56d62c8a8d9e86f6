-- The words that weigh most for each answer. A word's weight is how far it moves the model from its view of an
-- empty text, when it is the whole text. So its runs of characters count too, and any model of texts can be asked.
local batch = require "pacile.math.batch"
local core = require "pacile.core"
local layout = require "pacile.data.layout"
local model = require "pacile.model"
local predict = require "pacile.model.predict"
local protocol = require "pacile.loss.protocol"
local schema = require "pacile.data.schema"

-- A rare word can be decisive, but says little of the model. A word is tried if it is in about this share of an
-- average answer's texts, or among the very commonest.
local LEAST_SHARE, FEWEST, MOST = 0.04, 50, 1500

---@param list pacile.Step[]
---@return pacile.Step?
local function text_step_in(list)
  for _, step in ipairs(list) do
    local found = step.kind == "text" and step or nil
    for _, branch in ipairs(step.branches or {}) do
      found = found or text_step_in(branch)
    end
    if found then
      return found
    end
  end
  return nil
end

---@param vocabulary pacile.Vocabulary
---@param answers integer
---@return string[] the commonest first
local function commonest_words(vocabulary, answers)
  local words, rarity, weights, term = {}, {}, vocabulary.weights:row(1), 0
  for word in vocabulary.words:gmatch("[^\n]+") do
    term = term + 1
    if not word:find(" ", 1, true) then
      words[#words + 1], rarity[word] = word, weights[term]
    end
  end
  table.sort(words, function(a, b)
    return rarity[a] < rarity[b] or rarity[a] == rarity[b] and core.precedes(a, b)
  end)
  local count = math.min(#words, MOST)
  while count > FEWEST and rarity[words[count]] > 1 + math.log(answers / LEAST_SHARE) do
    count = count - 1
  end
  return table.move(words, 1, count, 1, {})
end

---Rows with one word each, after a first one with none. Their other cells are typical ones.
---@param state pacile.ModelState
---@param step pacile.Step
---@param answers integer
---@return pacile.Raw
---@return string[] names of the rows
local function one_word_rows(state, step, answers)
  local texts, names, fills = {}, { "" }, { state.fill }
  for column = 1, #step.vocabularies do
    texts[column] = { "" }
  end
  for own, vocabulary in ipairs(step.vocabularies) do
    for _, word in ipairs(commonest_words(vocabulary, answers)) do
      names[#names + 1] = #texts > 1 and ("%s: %s"):format(state.schema.texts[own], word) or word
      fills[#names] = state.fill
      for column, list in ipairs(texts) do
        list[#names] = column == own and word or ""
      end
    end
  end
  return { x = batch.stack(fills), texts = texts }, names
end

---@param leanings number[] the first is the empty text's
---@param names string[]
---@param count integer
---@return { word: string, weight: number }[]
local function heaviest(leanings, names, count)
  local rows, words = {}, {}
  for row, leaning in ipairs(leanings) do
    rows[#rows + 1] = leaning > leanings[1] and row or nil
  end
  table.sort(rows, function(a, b)
    return leanings[a] > leanings[b] or leanings[a] == leanings[b] and a < b
  end)
  for place = 1, math.min(count, #rows) do
    words[place] = { word = names[rows[place]], weight = leanings[rows[place]] - leanings[1] }
  end
  return words
end

---For each class, label or quantity, its heaviest words. A weight is a gain in chance, or in the quantity.
---@param given pacile.Model
---@param count integer
---@return { name: string, words: { word: string, weight: number }[] }[]? nil for other models
return function(given, count)
  local state, loss = model.state(given), protocol.of(given.loss)
  local step = text_step_in(state.steps)
  local leaning_of = loss.class_probabilities or loss.label_scores or loss.continuous and loss.decode
  if not (step and leaning_of) then
    return nil
  end
  local names = loss.class_probabilities and (schema.class_names(state.schema) or {})
    or layout.label_names(state.schema)
  local raw, words = one_word_rows(state, step, math.max(#names, 2))
  local leanings, result = predict.over_scores(state, raw, function(scores)
    return leaning_of(scores)
  end), {}
  for output = 1, select(2, leanings:shape()) do
    local name = names[output] or tostring(output)
    result[output] = { name = name, words = heaviest(leanings:column(output), words, count) }
  end
  return result
end
