-- fastText's lines: a text, in which the words that start with __label__ are its labels.
local cells = require "pacile.read.cells"
local core = require "pacile.core"
local features = require "pacile.read.features"
local layout = require "pacile.data.layout"
local spelling = require "pacile.data.spelling"

local fasttext = {}

local LABEL = "%f[^ \t\0]__label__([^ \t\n]+)[ \t]*"
local LABELS, TEXT = 1, 2

---@param lines string[] the first that are neither blank nor comments
---@return boolean
function fasttext.recognises(lines)
  local label = spelling.tidy(lines[1] or ""):match(LABEL)
  -- A table may have such a word in a cell.
  return label ~= nil and not label:find("[,;|].")
end

---Whether a model of one text and nothing else is given bare lines, and not a table.
---@param line string the first
---@param like? pacile.Schema
---@return boolean
function fasttext.is_bare_text(line, like)
  if not (like and like.width == 0 and like.texts and #like.texts == 1) or line:find("\t", 1, true) then
    return false
  end
  local answers, count = layout.positions(like.classes or like.labels or {}), 0
  local name, has_answer = spelling.lower(like.texts[1]), false
  for cell in line:gmatch("[^,;|\n]+") do
    local text = spelling.clean((cell:gsub('"', "")))
    if spelling.lower(text) == name and not core.read.number(name, ".") then
      return false
    end
    count = count + 1
    has_answer = has_answer or (answers[text] or like.quantities and core.read.number(text, ".")) ~= nil
  end
  return not (has_answer and count > 1)
end

---The labels with spaces between them, and the text.
---@param source pacile.Source
local function split_line(source, whole, line)
  if not whole:find("__label__", 1, true) then
    return "", spelling.trim(whole)
  end
  local labels = {}
  local text = whole:gsub("\u{A0}", " "):gsub("^\u{FEFF}", ""):gsub(LABEL, function(label)
    labels[#labels + 1] = label
    return ""
  end)
  if text:find("__label__", 1, true) then
    source:warn_about("claim", { line = line }, "__label__ does not start a word here, so it stays in the text")
  end
  return table.concat(labels, " "), spelling.trim(text)
end

---It does the work of the scanner in C: a part has the code of each row's labels, and the texts are captured.
---@param reading pacile.Reading
---@param resolve fun(text: string, column: integer, line: integer): number
local function new_scanner(reading, resolve)
  local scanner, column = {}, reading.header.columns[LABELS]
  function scanner.set_mode() end
  scanner.set_mark, scanner.new_block = scanner.set_mode, scanner.set_mode
  function scanner.scan(_, _, position, line, most)
    local text, rows, labels, texts = reading.source:text(), {}, {}, {}
    local stop = text:find("\n", position, true)
    while stop and #rows < most do
      local whole = text:sub(position, stop - 1)
      if reading.settings.every_line or whole:find("[^ \t]") then
        local joined, words = split_line(reading.source, whole, line)
        local known = reading.known[LABELS] and reading.known[LABELS][joined]
        labels[#rows + 1], texts[#rows + 1] = joined, words
        rows[#rows + 1] = { column.kind == cells.skipped and 0 or known or resolve(joined, LABELS, line), 0 }
      end
      position, line, stop = stop + 1, line + 1, text:find("\n", stop + 1, true)
    end
    return rows[1] and core.matrix.new(rows), position, line, { labels, texts }
  end
  return scanner
end

local function split_labels(text, column)
  local labels = {}
  for label in text:gmatch("[^ ]+") do
    labels[#labels + 1] = label
  end
  column.has_sets = column.has_sets or #labels ~= 1
  return labels
end

local function role_assigner(is_labelled)
  return function(reading)
    local settings, like, columns = reading.settings, reading.like, reading.header.columns
    for _, option in ipairs { "labels", "xml", "ignore", "keep", "dates" } do
      if settings[option] then
        reading.source:refuse(nil, "these lines have only labels and a text, so the option %s does not apply", option)
      end
    end
    local form = (settings.quantity or like and like.quantities) and "quantity"
      or (settings.target or like and like.classes) and "target" or "tags"
    columns[LABELS].is_answer = true
    return (is_labelled or not like) and { form = form, columns = { columns[LABELS] } } or nil, { columns[TEXT] }
  end
end

---@param source pacile.Source
---@return pacile.Header
function fasttext.open(source)
  return {
    dialect = "fasttext",
    separator = " ",
    decimal = ".",
    columns = { { index = LABELS, name = "labels" }, { index = TEXT, name = "text", type = "text" } },
    named = false,
    features = features,
    new_scanner = new_scanner,
    assign_roles = role_assigner(source:text():find("__label__", source.position, true) ~= nil),
    find_labels = function() end,
    split_tags = split_labels,
    is_missing = function(text, column)
      return text == "" and not column.tags
    end,
  }
end

return fasttext
