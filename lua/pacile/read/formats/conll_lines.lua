-- The lines of CoNLL: their cells, and whether the first ones are CoNLL at all.
local numbers = require "pacile.read.numbers"
local spans = require "pacile.data.spans"
local spelling = require "pacile.data.spelling"

local lines = {}

local SAMPLE_LINES, SAMPLE_BYTES = 400, 1 << 16
local BY_EXTENSION = { conll = "conll", iob = "conll", iob2 = "conll", bio = "conll", conllu = "conllu",
  conllx = "conllu", conllup = "conllu" }
local OTHER_EXTENSIONS = { arff = true, csv = true, svm = true, libsvm = true }
local TABLE_OPTIONS = { "labels", "tags", "xml", "quantity", "text", "order", "categorical", "dates", "separator",
  "header", "missing", "decimal" }

---Tabs part the cells of a line that has any, so that a token may hold spaces, or be one.
---@param line string
---@return string[]
function lines.split(line)
  local cells, count = {}, 0
  if line:find("\t", 1, true) and (line:find("[^ \t] *\t[ \t]*[^ \t\n]") or line:find("^ +\t[^ \t\n]")) then
    for cell in line:gmatch("([^\t\n]*)[\t\n]") do
      count = count + 1
      cells[count] = (cell:byte(1) == 32 or cell:byte(-1) == 32) and cell:find("[^ ]") and spelling.trim(cell) or cell
    end
    while not cells[count]:find("[^ ]") do
      cells[count], count = nil, count - 1
    end
  else
    for cell in line:gmatch("[^ \t\n]+") do
      count = count + 1
      cells[count] = cell
    end
  end
  return cells
end

---A line such as "# sent_id = 7". Any other that starts with # is a comment only if it can't be a token.
---@param line string
---@return boolean
function lines.is_metadata(line)
  return line:find("^# *[A-Za-z][A-Za-z0-9_. ]* = ") ~= nil and not line:find("^#[^ ]+ = [^ ]+\n")
end

---What the first lines show.
---@class pacile.ConllHead
---@field rows string[][] the cells of the tokens, up to one with another count of them
---@field places integer[] of each in its sequence
---@field blocks integer the runs of two or more tokens that end in an empty line
---@field line integer of the first token
---@field names? string[] as "# global.columns" declares them

---The lines stay unread. One that starts with # is a token only if no other is.
---@param source pacile.Source
---@return pacile.ConllHead
function lines.head(source)
  local head, rows, place, offset, doubtful = { places = {}, blocks = 0, line = source.line }, {}, 0, 0, nil
  for number = source.line, math.huge do
    local is_enough = (rows[1] or doubtful) and (number >= head.line + SAMPLE_LINES or offset >= SAMPLE_BYTES)
    local line = not is_enough and (rows[1] and source.glimpse_line or source.peek_line)(source, offset)
    local cells = line and lines.split(line)
    if not cells or rows[1] and cells[1] and not line:find("^[#-]") and #cells ~= #rows[1] then
      break
    elseif not cells[1] then
      head.blocks, place = head.blocks + (place > 1 and 1 or 0), 0
    elseif line:find("^# *global%.columns *=") and not rows[1] then
      head.names = lines.split(line:match("=(.*)"))
    elseif line:find("^#") then
      place = place + (place > 0 and 1 or 0)
      if not (doubtful or rows[1] or lines.is_metadata(line)) then
        doubtful, head.line = cells, number
      end
    elseif cells[1] ~= "-DOCSTART-" and #cells == #(rows[1] or cells) then
      head.line, place = rows[1] and head.line or number, place + 1
      rows[#rows + 1], head.places[#rows + 1] = cells, place
    end
    offset = offset + #line
  end
  head.rows = rows[1] and rows or { doubtful }
  return head
end

---@param rows string[][]
---@param index integer
---@return string[]
function lines.column(rows, index)
  local column = {}
  for row, cells in ipairs(rows) do
    column[row] = cells[index]
  end
  return column
end

---Whether the first column counts the tokens of each sequence, from 0 or 1.
---@param head pacile.ConllHead
---@return boolean
function lines.are_numbered(head)
  local skipped = #head.places - #head.rows -- a header
  local first = head.rows[2] and head.rows[1][2] and tonumber(head.rows[1][1], 10)
  local last = first and first - 1
  for row, cells in ipairs(first and head.rows or {}) do
    last = (row == 1 or head.places[row + skipped] == 1) and first or last + 1
    if cells[1] ~= tostring(last) then
      return false
    end
  end
  return first == 0 or first == 1
end

local function count(cells, test)
  local found = 0
  for _, cell in ipairs(cells) do
    found = found + (test(cell) and 1 or 0)
  end
  return found
end

---Words with tags that spell spans, or with any other tags in runs of lines. A table has numbers, or a phrase.
---@param head pacile.ConllHead
local function are_tokens(head)
  local rows, first = head.rows, head.blocks > 0 and lines.are_numbered(head) and 2 or 1
  if #rows[1] <= first or 2 * count(lines.column(rows, first), numbers.is_number) > #rows then
    return false
  end
  for index = head.blocks > 0 and first + 1 or #rows[1], #rows[1] do
    if spans.are_spelt(lines.column(rows, index)) then
      return not rows[1][1]:find(",.*,")
    end
  end
  for index = first, #rows[1] do
    if 2 * count(lines.column(rows, index), function(cell)
      return numbers.is_number(cell) or cell:find(".[ ,;].")
    end) > #rows then
      return false
    end
  end
  return head.blocks >= 2
end

local function is_universal(cells)
  return cells ~= nil and #cells == 10 and cells[1]:find("^[01][-.]?[0-9]*$") ~= nil
end

---@param source pacile.Source
---@param settings table<string, any>
---@return "conll"|"conllu"|nil
function lines.format(source, settings)
  local like, named = settings.like and settings.like.sequences, BY_EXTENSION[source.extension]
  if settings.sequence or like and like.key and not named or settings.like and not like
    or OTHER_EXTENSIONS[source.extension] then
    return nil
  elseif like or named then
    return (named == "conllu" or is_universal(lines.head(source).rows[1])) and "conllu" or "conll"
  end
  for _, option in ipairs(TABLE_OPTIONS) do
    if settings[option] ~= nil then
      return nil
    end
  end
  local head = lines.head(source)
  local rows = head.rows
  if head.names or rows[2] and is_universal(rows[1]) and rows[2][1]:find("^[123]") and not numbers.is_number(rows[1][4])
    and not numbers.is_number(rows[1][8]) and rows[1][7]:find("^[0-9_]+$") and rows[1][9]:find("[_:]") then
    return "conllu"
  elseif not (head.places[1] and are_tokens(head)) then
    return nil
  elseif source.extension == "tsv" or source.extension == "tab" then
    source:warn(nil, 'this is read as CoNLL, a token in each line; if it is a plain table, set format to "tsv"')
  end
  return "conll"
end

return lines
