-- The text step in an exported model. It mirrors tokenizer.c and vocabulary.c in src/core/text, to the last bit.
local fail = require "pacile.support.fail_piece"
local vector = require "pacile.math.vector_piece"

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

local function tally(found, tallies, column)
  if column then
    if not tallies[column] then
      found[#found + 1] = column
    end
    tallies[column] = (tallies[column] or 0) + 1
  end
end

local function tally_grams(step, grams, letters, count, found, tallies)
  local shapes, starts = { " " }, { 1, 2 }
  for index = 1, count do
    shapes[index + 1] = IN_GRAMS[letters[index]] or letters[index]
    starts[index + 2] = starts[index + 1] + #letters[index]
  end
  shapes[count + 2], starts[count + 3] = " ", starts[count + 2] + 1
  local padded = concat(shapes)
  for first = 1, count + 1 do
    for past = math.max(first + 1, 3), math.min(first + step.characters, count + 3) do
      tally(found, tallies, grams[sub(padded, starts[first], starts[past] - 1)])
    end
  end
end

---@return integer[] found the columns of the text's terms
---@return table<integer, integer> tallies
local function tally_terms(step, vocabulary, text)
  local found, tallies, letters, count, previous = {}, {}, {}, 0, nil
  local function end_word()
    local word = count <= step.longest_word and concat(letters, "", 1, count) or nil
    tally_grams(step, vocabulary.grams, letters, count, found, tallies)
    tally(found, tallies, word and vocabulary.words[word])
    tally(found, tallies, word and previous and vocabulary.words[previous .. " " .. word])
    count, previous = 0, word
  end
  local place = 1
  while place <= #text do
    local spelling, kind, bytes = step.read(text, place)
    place = place + bytes
    if count > 0 and (kind == MARK or kind == BLANK) then
      end_word()
    end
    if kind == MARK or kind == LETTER then
      count = count + 1
      letters[count] = spelling
    end
    if kind == MARK then
      end_word()
    end
  end
  if count > 0 then
    end_word()
  end
  return found, tallies
end

local function scale_part(values, first, last, parts)
  local squares = 0.0
  for index = first, last do
    squares = squares + values[index] * values[index]
  end
  local factor = 1 / math.sqrt(parts * squares)
  for index = first, last do
    values[index] = values[index] * factor
  end
end

---Appends one text's cells to a sparse row.
local function append(row, step, vocabulary, text)
  if #text > step.longest_text then
    fail.with("a text has %d bytes, and the limit is %d", #text, step.longest_text)
  end
  local found, tallies = tally_terms(step, vocabulary, text)
  local columns, values, before, words = row.columns, row.values, #row.columns, 0
  table.sort(found)
  for index = 1, #found do
    local column = found[index]
    columns[before + index] = row.width + column
    values[before + index] = (1 + log(tallies[column])) * vocabulary.weights[column]
    words = column <= vocabulary.word_count and index or words
  end
  local parts = words > 0 and words < #found and 2 or 1
  scale_part(values, before + 1, before + words, parts)
  scale_part(values, before + words + 1, before + #found, parts)
  row.width = row.width + #vocabulary.weights
end

return function(step)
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
