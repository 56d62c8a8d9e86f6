-- Tells the header of a table from its first row.
local core = require "pacile.core"
local free_text = require "pacile.read.free_text"
local layout = require "pacile.data.layout"
local markers = require "pacile.read.markers"
local numbers = require "pacile.read.numbers"
local spelling = require "pacile.data.spelling"

local csv_header = {}

local function names_in_like(like)
  local names = { like.names and (like.target or like.tags) or nil }
  for _, source in ipairs((like.names or like.texts) and layout.sources(like) or {}) do
    names[#names + 1] = (like.names or source.text) and source.name or nil
  end
  return names
end

---Whether a record has a name that the options expect in the header.
---@param settings table<string, any>
---@param texts string[]
---@return boolean
function csv_header.has_expected_name(settings, texts)
  local present, like = layout.positions(texts), settings.like or {}
  local lists = { names_in_like(like), { settings.tags or settings.target }, { settings.groups or nil },
    { settings.time or nil }, { settings.sequence or like.sequences and like.sequences.key } }
  for _, option in ipairs { "labels", "quantity", "text", "dates" } do
    lists[#lists + 1] = type(settings[option]) == "table" and settings[option] or nil
  end
  for _, names in ipairs(lists) do
    for _, name in ipairs(names) do
      if present[name] and not numbers.is_number(name) then
        return true
      end
    end
  end
  -- Names that are numbers count only if they are all there.
  local found = 0
  for _, name in ipairs(like.names or {}) do
    found = found + (present[name] and 1 or 0)
  end
  return found > 1 and found == like.width
end

local function counts_up(texts)
  for index = 2, #texts do
    if texts[index] ~= tostring(index - 1) and texts[index] ~= tostring(index - 2) then
      return false
    end
  end
  return #texts > 3 and texts[2] ~= texts[3]
end

---What the numbers in the first two records show.
---@return { numbers: integer, numbered: boolean, row_like: boolean, names_above_numbers: integer }
local function shape_of(texts, below, is_marker)
  local shape, seen = { numbers = 0, numbered = true, row_like = false, names_above_numbers = 0 }, {}
  for index, text in ipairs(texts) do
    if numbers.is_number(text) then
      shape.row_like = shape.row_like or seen[text] or text:find("[^0-9]") ~= nil
      shape.numbered = shape.numbered and text == tostring(shape.numbers)
      shape.numbers, seen[text] = shape.numbers + 1, true
    elseif text ~= "" and not is_marker(text) and numbers.is_number(below[index] or "") then
      shape.names_above_numbers = shape.names_above_numbers + 1
    end
  end
  return shape
end

---Whether a record has a word where the next has a number.
---@param texts string[]
---@param below string[]
---@return boolean
function csv_header.names_numbers(texts, below)
  return shape_of(texts, below, markers.is_usual).names_above_numbers > 0
end

---Rows that repeat the whole record may be a header again, so they count only if they are most, or
---some other row shares a cell, or there is just one.
local function without_copies(texts, rows)
  local others, shares = {}, false
  for _, row in ipairs(rows) do
    local same, words = 0, false
    for index, text in ipairs(texts) do
      same = same + (row[index] == text and 1 or 0)
      words = words or row[index] == text and text ~= "" and not numbers.is_number(text)
    end
    others[#others + 1], shares = same < #texts and row or nil, shares or same < #texts and words
  end
  shares = shares or 2 * #others < #rows or #texts == 1 and #others < #rows
  return shares and rows or others, shares
end

local function known_values(like)
  local known = layout.positions(like and like.classes or {})
  for _, categories in ipairs(like and like.categories or {}) do
    for _, value in ipairs(categories.values) do
      known[value] = 1
    end
  end
  return known
end

---1 if a word fits among the values below it, -1 if it stands out as a name would, and otherwise 0.
local function word_vote(text, values, is_known, expects_rows)
  local seen, distinct = {}, 0
  for _, value in ipairs(values) do
    distinct, seen[value] = distinct + (seen[value] and 0 or 1), true
  end
  if free_text.suits(values) then
    local words = free_text.words(text)
    return words >= 4 and 1 or words <= 1 and not expects_rows and -1 or 0
  elseif seen[text] or is_known or (text:find("^[0-9][0-9][0-9][0-9]%-") and core.read.date(text)) then
    return 1
  end
  local first = values[1]
  local stands_out = first and (2 * distinct <= #values or numbers.is_number(first) or core.read.date(first))
  return stands_out and -1 or 0
end

local function number_vote(values)
  for _, value in ipairs(values) do
    if value:find("^%-?[0-9]+$") then
      return 0
    end
  end
  return values[1] and -1 or 0
end

---Above 0 if the cells are like those below them, and below 0 if they are like names.
local function votes_for_row(settings, texts, rows, is_numbered)
  local like, is_marker, votes = settings.like, markers.test(settings), 0
  local known = known_values(like)
  for index, text in ipairs(texts) do
    local values = {}
    for _, row in ipairs(rows) do
      values[#values + 1] = row[index] ~= "" and row[index] and not is_marker(row[index]) and row[index] or nil
    end
    if numbers.is_number(text) then
      votes = votes + (is_numbered and number_vote(values) or 0)
    elseif text ~= "" and not is_marker(text) then
      votes = votes + word_vote(text, values, known[spelling.category(text)], like and not like.names)
    end
  end
  return votes
end

local AS_ROW = "so it is read as a row; if it names the columns, set header to true"
local AS_HEADER = "so it is read as the header; if it is a row, set header to false"

local SPOILT = "this line has a word above numbers, but is otherwise like a row, " .. AS_HEADER

---A first row with a cell such as #DIV/0! also has a word above numbers.
local function may_be_spoilt_row(shape, texts, sample)
  if shape.numbers > 0 then
    return not (shape.numbered and shape.numbers > 1)
  end
  return shape.names_above_numbers == 1 and #texts > 1 and select(2, without_copies(texts, sample()))
end

---Whether the first record names the columns: true, false, or nil if it could be either. Then a warning.
---@param settings table<string, any>
---@param texts string[]
---@param below string[] the next record
---@param sample fun(): string[][] the records after the first
---@return boolean?, string?
function csv_header.judge(settings, texts, below, sample)
  if settings.header ~= nil or csv_header.has_expected_name(settings, texts) then
    return settings.header ~= false
  end
  local shape = shape_of(texts, below, markers.test(settings))
  if shape.names_above_numbers > 0 then
    return not shape.row_like or nil, may_be_spoilt_row(shape, texts, sample) and SPOILT or nil
  elseif shape.row_like then
    return false, "this line holds numbers, " .. AS_ROW
  end
  local rows, shares = without_copies(texts, sample())
  local votes = votes_for_row(settings, texts, rows, shape.numbered)
  if shape.numbers == 0 and (votes > 0 or votes == 0 and settings.like and not settings.like.names) then
    return false, "this line is like those below it, " .. AS_ROW
  elseif shape.numbers == 0 then
    return true, (votes == 0 or shares) and "this line holds no numbers, " .. AS_HEADER or nil
  elseif shape.numbered and not shares and votes < (shape.numbers > 1 and 0 or -1) then
    return true, "this line counts from 0, as pandas names columns, " .. AS_HEADER
  elseif votes <= 0 and (counts_up(texts) or not numbers.is_number(texts[1])) then
    return nil
  end
  return false, "this line holds numbers, " .. AS_ROW
end

return csv_header
