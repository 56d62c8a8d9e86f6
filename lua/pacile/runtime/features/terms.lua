-- The text step in an exported model. It finds the terms that src/core/text/tokenizer.c finds, and weighs them as
-- vocabulary.c does. It does not sort the columns, which would take longer than finding them.
local fail = require "pacile.runtime.fail"
local new_spacer = require "pacile.runtime.features.characters"
local vector = require "pacile.runtime.math.vector"

local byte, log, min, sub = string.byte, math.log, math.min, string.sub

---Each term's column, from a list with a line feed after each term.
local function columns_of(list, count)
  local columns = {}
  for term in string.gmatch(list, "[^\n]+") do
    count = count + 1
    columns[term] = count
  end
  return columns, count
end

---The columns of a word's grams, as often as each occurs.
local function grams_of(columns, longest, word)
  local shape, starts, count = " " .. word:gsub("[1-9]", "0") .. " ", {}, 0
  for place = 1, #shape do
    if byte(shape, place) < 0x80 or byte(shape, place) >= 0xC0 then
      count = count + 1
      starts[count] = place
    end
  end
  starts[count + 1] = #shape + 1
  local grams, size = {}, 0
  for first = 1, count - 1 do
    for last = first == 1 and 2 or first, min(first + longest - 1, count) do
      local column = columns[sub(shape, starts[first], starts[last + 1] - 1)]
      if column then
        size = size + 1
        grams[size] = column
      end
    end
  end
  return grams
end

---Counts these terms. Each that is new goes to the end of `found`, which has `size` entries. It returns the new size.
local function tally(terms, tallies, found, size)
  for index = 1, #terms do
    local column = terms[index]
    local before = tallies[column]
    tallies[column], found[size + 1], size = before + 1, column, before == 0 and size + 1 or size
  end
  return size
end

---Turns some of the terms found into cells of the row, and clears their tallies.
local function weigh(row, first, last, weights, parts)
  local columns, values, tallies, width, squares = row.columns, row.values, row.tallies, row.width, 0.0
  for index = first, last do
    local column = columns[index]
    local times = tallies[column]
    local value = times == 1 and weights[column] + 0.0 or (1 + log(times)) * weights[column]
    columns[index], values[index], tallies[column], squares = width + column, value, 0, squares + value * value
  end
  local factor = 1 / math.sqrt(parts * squares)
  for index = first, last do
    values[index] = values[index] * factor
  end
end

---Appends one text's cells to a sparse row that has `size`, and returns the new size.
local function append(row, size, step, vocabulary, text)
  text = step.unicode.compose(text)
  if #text > step.longest_text then
    fail.with("a text has %d bytes, and the limit is %d", #text, step.longest_text)
  end
  local columns, known, terms, gram_lists, previous = vocabulary.words, vocabulary.known, {}, {}, nil
  for word in step.spaced(text):gmatch("[^ ]+") do
    local column = columns[word]
    local grams = known[column] or grams_of(vocabulary.grams, step.characters, word)
    if column then
      terms[#terms + 1], known[column] = column, grams
    end
    terms[#terms + 1] = previous and columns[previous .. " " .. word]
    gram_lists[#gram_lists + 1], previous = grams, word
  end
  local middle = tally(terms, row.tallies, row.columns, size)
  local last = middle
  for index = 1, #gram_lists do
    last = tally(gram_lists[index], row.tallies, row.columns, last)
  end
  local parts = middle > size and last > middle and 2 or 1
  weigh(row, size + 1, middle, vocabulary.weights, parts)
  weigh(row, middle + 1, last, vocabulary.weights, parts)
  row.width = row.width + #vocabulary.weights
  return last
end

return function(step)
  local most_terms = 0
  step.spaced = new_spacer(step.unicode, step.kinds)
  for _, vocabulary in ipairs(step.vocabularies) do
    local words, count = columns_of(vocabulary.words, 0)
    -- `known` keeps the grams of the vocabulary's own words, once each has been met.
    vocabulary.words, vocabulary.grams, vocabulary.known = words, columns_of(vocabulary.grams, count), {}
    most_terms = math.max(most_terms, #vocabulary.weights)
  end
  return function(x, raw, row)
    if not row.tallies then
      row.tallies, row.columns, row.values = vector.dense { width = most_terms, columns = {} }, {}, {}
    end
    local columns, values, width = vector.entries(x)
    local size = #columns
    for index = 1, size do
      row.columns[index], row.values[index] = columns[index], values[index]
    end
    row.width = width
    for index, vocabulary in ipairs(step.vocabularies) do
      size = append(row, size, step, vocabulary, raw.texts[index])
    end
    for index = #row.columns, size + 1, -1 do
      row.columns[index], row.values[index] = nil, nil
    end
    return row
  end
end
