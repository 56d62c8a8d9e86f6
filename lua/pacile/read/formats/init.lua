-- Chooses a file's format. Each has `open(source, settings, name)`, which returns a header.
local spelling = require "pacile.data.spelling"

local formats = {}

local arff = require "pacile.read.formats.arff"
local csv = require "pacile.read.formats.csv"
local libsvm = require "pacile.read.formats.libsvm"

local BY_NAME = { arff = arff, csv = csv, tsv = csv, libsvm = libsvm }
local BY_EXTENSION = { arff = "arff", csv = "csv", tsv = "tsv", tab = "tsv", svm = "libsvm", libsvm = "libsvm" }
local SAMPLE_LINES, SAMPLE_BYTES = 20, 1 << 20

local function first_lines(source)
  local lines, offset = {}, 0
  while #lines < SAMPLE_LINES and offset < SAMPLE_BYTES do
    local line = source:peek_line(offset)
    if not line then
      break
    end
    offset, lines[#lines + 1] = offset + #line, line:find("^[ \t]*[^ \t\n%%#]") and line or nil
  end
  return lines
end

local function detect(source)
  local lines = first_lines(source)
  if lines[1] and (lines[1]:find("^[ \t]*<[?!]") or lines[1]:find("^[ \t]*<labels")) then
    source:refuse(nil, "this is XML or HTML, not data; a Mulan file goes in the option xml")
  elseif lines[1] and (lines[1]:find('^[ \t]*{[ \t]*["\n]') or lines[1]:find("^[ \t]*%[[ \t]*[{\n]")) then
    source:refuse(nil, "this is JSON; the formats are ARFF, CSV, TSV and LIBSVM")
  end
  local extension = spelling.lower(source.name:match("%.([A-Za-z]+)$") or "")
  return arff.recognises(lines) and "arff" or BY_EXTENSION[extension] or libsvm.recognises(lines) and "libsvm" or "csv"
end

---Reads up to the first row.
---@param source pacile.Source
---@param settings table<string, any>
---@return pacile.Header
function formats.open(source, settings)
  for _ = 1, settings.skip or 0 do
    if not source:next_line() then
      break
    end
  end
  if not source:peek_line(0) then
    source:refuse(nil, "there are no rows")
  end
  local name = settings.format or detect(source)
  return BY_NAME[name].open(source, settings, name)
end

return formats
