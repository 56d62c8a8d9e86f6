-- fastText's lines: a text, in which the words that start with __label__ are its labels.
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
  local labelled = 0
  for _, line in ipairs(lines) do
    local label = spelling.tidy(line):match(LABEL)
    -- A table may have such a word in a cell.
    labelled = labelled + (label and not label:find("[,;|].") and (line == lines[1] or line:find("^__")) and 1 or 0)
  end
  return labelled > 0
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

---@param source pacile.Source
local function next_records(source, settings, most)
  local records, lines = {}, {}
  while #records < most and source:text():find("\n", source.position, true) do
    local text, line = source:next_line()
    if text and (settings.every_line or text:find("[^ \t\n]")) then
      records[#records + 1], lines[#lines + 1] = { split_line(source, text, line) }, line
    end
  end
  return records, lines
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
    columns[LABELS].is_answer, columns[LABELS].is_required = true, settings.answers ~= false and not settings.unanswered
    return (is_labelled or not like) and { form = form, columns = { columns[LABELS] } } or nil, { columns[TEXT] }
  end
end

---@param source pacile.Source
---@param settings table<string, any>
---@return pacile.Header
function fasttext.open(source, settings)
  return {
    dialect = "fasttext",
    separator = " ",
    decimal = ".",
    columns = { { index = LABELS, name = "labels" }, { index = TEXT, name = "text", type = "text" } },
    named = false,
    features = features,
    next_records = function(most)
      return next_records(source, settings, most)
    end,
    assign_roles = role_assigner(source:text():find("__label__", source.position, true) ~= nil),
    find_labels = function() end,
    split_tags = split_labels,
    is_missing = function(text)
      return text == ""
    end,
  }
end

return fasttext
