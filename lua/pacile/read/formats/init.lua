-- Chooses a file's format. Each has `open(source, settings, name)`, which returns a header.
local arff = require "pacile.read.formats.arff"
local conll = require "pacile.read.formats.conll"
local conll_lines = require "pacile.read.formats.conll_lines"
local csv = require "pacile.read.formats.csv"
local fasttext = require "pacile.read.formats.fasttext"
local json = require "pacile.read.formats.json"
local libsvm = require "pacile.read.formats.libsvm"

local formats = {}

local BY_NAME = { arff = arff, conll = conll, conllu = conll, csv = csv, fasttext = fasttext, json = json, jsonl = json,
  libsvm = libsvm, tsv = csv }
local BY_EXTENSION = { arff = "arff", csv = "csv", tsv = "tsv", tab = "tsv", svm = "libsvm", libsvm = "libsvm",
  json = "json", jsonl = "json", ndjson = "json" }
local SAMPLE_LINES, SAMPLE_BYTES = 20, 1 << 20

local function first_lines(source, is_hurried)
  local lines, offset = {}, 0
  while #lines < SAMPLE_LINES and offset < SAMPLE_BYTES do
    local line = ((is_hurried or lines[1]) and source.glimpse_line or source.peek_line)(source, offset)
    if not line then
      break
    end
    offset, lines[#lines + 1] = offset + #line, line:find("^[ \t]*[^ \t\n%%#]") and line or nil
  end
  return lines
end

local function detect(source, settings)
  local extension = BY_EXTENSION[source.extension]
  local early = (extension == "json" or json.recognises(source)) and "json" or conll_lines.format(source, settings)
  if early then
    return early
  end
  -- A stream of texts is due an answer even to a blank line.
  local is_bare = not settings.surveyed and fasttext.is_bare_text(source:peek_line(0) or "", settings.like)
  local lines = first_lines(source, is_bare)
  local is_table = extension or settings.separator or settings.header or arff.recognises(lines)
  if not is_table and fasttext.recognises(lines) then
    return "fasttext"
  elseif not is_table and is_bare then
    source:warn(nil, "each line is read as one text; if this is a table, set format")
    return "fasttext"
  elseif lines[1] and (lines[1]:find("^[ \t]*<[?!]") or lines[1]:find("^[ \t]*<labels")) then
    source:refuse(nil, "this is XML or HTML, not data; a Mulan file goes in the option xml")
  end
  return arff.recognises(lines) and "arff" or extension or libsvm.recognises(lines) and "libsvm" or "csv"
end

---Reads up to the first row.
---@param source pacile.Source
---@param settings table<string, any>
---@return pacile.Header
function formats.open(source, settings)
  source:skip_to((settings.skip or 0) + 1)
  while source.position > source.window:length() do
    if not source:more() then
      source:refuse(nil, "there are no rows")
    end
  end
  local name = settings.format or detect(source, settings)
  return BY_NAME[name].open(source, settings, name)
end

return formats
