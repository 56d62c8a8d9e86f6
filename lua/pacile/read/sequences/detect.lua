-- Whether a file holds sequences, and in which format.
local conll = require "pacile.read.sequences.conll"
local numbers = require "pacile.read.numbers"
local spans = require "pacile.data.spans"

local BY_EXTENSION =
  { conll = "conll", conllu = "conllu", conllx = "conllu", iob = "conll", iob2 = "conll", bio = "conll" }
local OTHER_EXTENSIONS = { arff = true, csv = true, svm = true, libsvm = true }
local TABLE_OPTIONS = { "labels", "tags", "xml", "quantity", "text", "order", "categorical", "dates", "separator",
  "header", "missing", "decimal" }
local SAMPLE_LINES, SAMPLE_BYTES = 400, 1 << 16

---The cells of the first lines, and how many runs of two or more lines end in an empty one.
---@param source pacile.Source
---@return string[][] rows
---@return integer blocks
local function sample(source)
  local rows, blocks, run, offset = {}, 0, 0, 0
  for _ = 1, SAMPLE_LINES do
    local line = offset < SAMPLE_BYTES and (rows[1] and source.glimpse_line or source.peek_line)(source, offset)
    local cells = line and conll.split(line)
    if not cells or rows[1] and cells[1] and not line:find("^[#-]") and #cells ~= #rows[1] then
      break
    elseif not cells[1] then
      blocks, run = blocks + (run > 1 and 1 or 0), 0
    elseif cells[1] ~= "-DOCSTART-" and not line:find("^#") then
      rows[#rows + 1], run = cells, run + 1
    end
    offset = offset + #line
  end
  return rows, blocks
end

local function column_of(rows, index)
  local column = {}
  for row, cells in ipairs(rows) do
    column[row] = cells[index]
  end
  return column
end

local function count(cells, test)
  local found = 0
  for _, cell in ipairs(cells) do
    found = found + (test(cell) and 1 or 0)
  end
  return found
end

local function has_type(tag)
  return tag:find("^[BI]%-.")
end

---Words with tags that spell spans, or with any other tags in runs of lines. A table has numbers, or a phrase.
local function are_tokens(rows, blocks)
  local words, tags = column_of(rows, 1), column_of(rows, #rows[1])
  if #rows[1] < 2 or 2 * count(words, numbers.is_number) > #rows then
    return false
  elseif not spans.stray(tags) and count(tags, has_type) > 0 then
    return not rows[1][1]:find(",.*,")
  end
  for index = 1, #rows[1] do
    if 2 * count(column_of(rows, index), function(cell)
      return numbers.is_number(cell) or cell:find(".[ ,;].")
    end) > #rows then
      return false
    end
  end
  return blocks >= 2
end

---@param source pacile.Source
---@param settings table<string, any>
---@return "conll"|"conllu"|"table"|nil
return function(source, settings)
  local like, format = settings.like and settings.like.sequences, settings.format
  local extension = source.extension
  if format == "conll" or format == "conllu" then
    return format
  elseif settings.sequence or like and like.key and not BY_EXTENSION[extension] then
    return "table"
  elseif format or settings.like and not like or OTHER_EXTENSIONS[extension] then
    return nil
  elseif BY_EXTENSION[extension] == "conllu" then
    return "conllu"
  elseif like or BY_EXTENSION[extension] then
    local cells = conll.first_token(source)
    return cells and conll.is_universal(cells) and "conllu" or "conll"
  end
  for _, option in ipairs(TABLE_OPTIONS) do
    if settings[option] ~= nil then
      return nil
    end
  end
  local rows, blocks = sample(source)
  if rows[2] and conll.is_universal(rows[1]) and rows[2][1]:find("^[123]") and not numbers.is_number(rows[1][4])
    and not numbers.is_number(rows[1][8]) and rows[1][7]:find("^[0-9_]+$") and rows[1][9]:find("[_:]") then
    return "conllu"
  end
  if not (rows[1] and are_tokens(rows, blocks)) then
    return nil
  elseif extension == "tsv" or extension == "tab" then
    source:warn(nil, 'this is read as CoNLL, a token in each line; if it is a plain table, set format to "tsv"')
  end
  return "conll"
end
