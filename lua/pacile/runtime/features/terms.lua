-- The text step in an exported model. It mirrors tokenizer.c and vocabulary.c in src/core/text, but does not sort
-- the columns, which would take longer than finding them.
local fail = require "pacile.runtime.fail"
local new_reader = require "pacile.runtime.features.characters"
local vector = require "pacile.runtime.math.vector"

local concat, log, sub = table.concat, math.log, string.sub

local LETTER, MARK, BLANK = 0, 1, 2
local IN_GRAMS = { ["1"] = "0", ["2"] = "0", ["3"] = "0", ["4"] = "0", ["5"] = "0", ["6"] = "0", ["7"] = "0",
  ["8"] = "0", ["9"] = "0" }

---Each term's column, from a list with a line feed after each term.
local function columns_of(list, count)
  local columns = {}
  for term in string.gmatch(list, "[^\n]+") do
    count = count + 1
    columns[term] = count
  end
  return columns, count
end

-- A count is { size =, found = the columns in the order met, tallies = each column's }.
local function tally(count, column)
  if column then
    local before = count.tallies[column]
    if not before then
      count.size = count.size + 1
      count.found[count.size] = column
    end
    count.tallies[column] = (before or 0) + 1
  end
end

---The words and marks of a text, and the same as one string for the grams, with each between two spaces.
---@return (string|false)[] words false for one that is too long
---@return string shapes
---@return integer[] starts of each character in that string, and of one past the last
---@return integer[] ends for each word, the place of the space after it
local function split(step, text)
  local words, letters, shapes, starts, ends = {}, {}, {}, { 1 }, {}
  local read, place, length, count = step.read, 1, 0, 0
  local is_mark = false
  while place <= #text + 1 do
    local spelling, kind, bytes = " ", BLANK, 1
    if place <= #text then
      spelling, kind, bytes = read(text, place)
    end
    place = place + bytes
    if length > 0 and (is_mark or kind == MARK or kind == BLANK) then
      words[#words + 1] = length <= step.longest_word and concat(letters, "", 1, length)
      count, length = count + 1, 0
      shapes[count], starts[count + 1], ends[#words] = " ", starts[count] + 1, count
    end
    if kind == MARK or kind == LETTER then
      if length == 0 then
        count = count + 1
        shapes[count], starts[count + 1] = " ", starts[count] + 1
      end
      count, length, is_mark = count + 1, length + 1, kind == MARK
      letters[length] = spelling
      shapes[count], starts[count + 1] = IN_GRAMS[spelling] or spelling, starts[count] + #spelling
    end
  end
  return words, concat(shapes), starts, ends
end

local function count_words(columns, words)
  local count = { size = 0, found = {}, tallies = {} }
  for index = 1, #words do
    local word, previous = words[index], words[index - 1]
    tally(count, word and columns[word])
    tally(count, word and previous and columns[previous .. " " .. word])
  end
  return count
end

-- One long loop for each length, since LuaJIT compiles short inner loops badly.
local function count_grams(columns, longest, shapes, starts, ends)
  local count, total = { size = 0, found = {}, tallies = {} }, #starts - 1
  for length = 1, longest do
    local word, opening = 1, 1
    for first = 1, total do
      local last, closing = first + length - 1, ends[word]
      if first == closing then
        word, opening = word + 1, first + 1
      elseif last <= closing and last > opening then
        tally(count, columns[sub(shapes, starts[first], starts[last + 1] - 1)])
      end
    end
  end
  return count
end

local function append_part(row, count, weights, parts)
  local columns, values, before, squares = row.columns, row.values, #row.columns, 0.0
  for index = 1, count.size do
    local column = count.found[index]
    local times = count.tallies[column]
    local value = times == 1 and weights[column] + 0.0 or (1 + log(times)) * weights[column]
    columns[before + index], values[before + index], squares = row.width + column, value, squares + value * value
  end
  local factor = 1 / math.sqrt(parts * squares)
  for index = before + 1, before + count.size do
    values[index] = values[index] * factor
  end
end

---Appends one text's cells to a sparse row.
local function append(row, step, vocabulary, text)
  text = step.unicode.compose(text)
  if #text > step.longest_text then
    fail.with("a text has %d bytes, and the limit is %d", #text, step.longest_text)
  end
  local listed, shapes, starts, ends = split(step, text)
  local words = count_words(vocabulary.words, listed)
  local grams = count_grams(vocabulary.grams, step.characters, shapes, starts, ends)
  local parts = words.size > 0 and grams.size > 0 and 2 or 1
  append_part(row, words, vocabulary.weights, parts)
  append_part(row, grams, vocabulary.weights, parts)
  row.width = row.width + #vocabulary.weights
end

return function(step)
  step.read = new_reader(step.unicode, step.kinds)
  for _, vocabulary in ipairs(step.vocabularies) do
    vocabulary.words, vocabulary.word_count = columns_of(vocabulary.words, 0)
    vocabulary.grams = columns_of(vocabulary.grams, vocabulary.word_count)
  end
  return function(x, raw)
    local columns, values, width = vector.entries(x)
    local row = { width = width, columns = {}, values = {} }
    for index = 1, #columns do
      row.columns[index], row.values[index] = columns[index], values[index]
    end
    for index, vocabulary in ipairs(step.vocabularies) do
      append(row, step, vocabulary, raw.texts[index])
    end
    return row
  end
end
