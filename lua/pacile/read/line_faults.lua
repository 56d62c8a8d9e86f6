-- What the scanner can meet in a line besides cells. Each is a warning or a refusal.
local cells = require "pacile.read.cells"
local check = require "pacile.support.check"
local core = require "pacile.core"
local limits = require "pacile.read.limits"
local markers = require "pacile.read.markers"

---@type table<string, fun(reading: pacile.Reading, place: pacile.Place, text: string, number: integer): any>
local line_faults = {}

local function count_advice(reading)
  return reading.header.dialect == "csv" and "; check separator, skip and the quotes" or ""
end

function line_faults.short_row(reading, place, _, count)
  place.column = reading.header.columns[count + 1]
  reading.source:refuse(place, "the row ends before this column, with %d of %d cells%s", count,
    #reading.header.columns, count_advice(reading))
end

function line_faults.extra_cell(reading, place, text)
  if text == "" then
    reading.source:warn(place, "empty cells after the last column are ignored")
  elseif reading.header.dialect == "arff" and text:find("^{[^{}]*}") then
    reading.source:warn_about("claim", place, "the weights of rows are ignored")
  else
    reading.source:refuse(place, "%s comes after the last of the %d columns%s", check.show(text),
      #reading.header.columns, count_advice(reading))
  end
end

---True if the line is a row all the same, which is then refused as short: it may be due an answer.
function line_faults.comment(reading, place)
  if not reading.settings.every_line then
    reading.source:warn(place, "short lines that start with # are skipped as comments")
  end
  return reading.settings.every_line
end

function line_faults.long_text(reading, place, _, index)
  local column = reading.header.columns[index]
  if column and column.kind == cells.free_text then
    reading.source:refuse({ line = place.line, column = column }, "the text is longer than %d bytes", limits.text_bytes)
  end
end

---True if a line of empty cells counts as a row: pandas writes a row of missing cells so, and a spreadsheet a gap.
function line_faults.empty_row(reading, place)
  local is_blank = #reading.header.columns == 1
  local is_row = reading.settings.every_line or reading.tokens and not is_blank
    or reading.like and not (reading.answers or reading.settings.surveyed or is_blank)
  if not (is_row or is_blank) then
    reading.source:warn(place, "lines of only separators are passed over")
  end
  return is_row
end

---True if the line is a row all the same.
function line_faults.header_again(reading, place)
  local is_row = reading.settings.every_line and #reading.header.columns == 1
  if not is_row then
    reading.source:warn(place,
      "this line repeats the header, and is passed over; if both are rows, set header to false")
  end
  return is_row
end

function line_faults.stray_quote(reading, place, text)
  reading.has_stray_quotes = true
  reading.source:warn(place, "the quotes of cells such as %s are read as plain text; if all are, set quote to false",
    check.show(text))
end

---Whether some column has a number in each of the lines, or in each a value that other rows have.
local function are_like_rows(reading, text)
  local separator, columns, fits = reading.header.separator, reading.header.columns, {}
  for line in text:gmatch("[^\n]+") do
    for index, cell in ipairs(core.read.record(line .. "\n", 1, separator, "unquoted", #columns) or {}) do
      local codes = columns[index].codes or {}
      fits[index] = fits[index] ~= false and (core.read.number(cell, ".") or codes[cell]) ~= nil
    end
  end
  for _, fit in ipairs(fits) do
    if fit then
      return true
    end
  end
  return false
end

---Each line has the cells of a row. Commas in a text of several lines can do that by chance, but tabs hardly.
function line_faults.merged_rows(reading, place, text, further_lines)
  local first = place.line - further_lines
  if not reading.settings.quote and (reading.header.separator == "\t" or are_like_rows(reading, text)) then
    reading.source:refuse(nil, "a quote spans lines %d to %d, though each could be a row; set quote to false if they "
      .. "are, and to true if they are one", first, place.line)
  elseif not reading.settings.quote then
    reading.source:warn(nil, "lines %d to %d are read as one row, since a quote spans them; "
      .. "if each is a row, set quote to false", first, place.line)
  end
end

function line_faults.percent_comment(reading, place, text)
  reading.source:warn(place, "the %% after %s starts a comment, as in Weka; quote a value that has one",
    check.show(text))
end

function line_faults.query(reading, place)
  if not reading.header.group_column and reading.settings.groups == nil and reading.settings.answers ~= false then
    reading.source:refuse(place, "this row has a qid, unlike the first rows; give them one, or set groups to false")
  end
end

function line_faults.no_answer(reading, place)
  reading.unanswered, reading.first_unanswered = reading.unanswered + 1, reading.first_unanswered or place.line
  reading.last_unanswered = place.line
end

---Writers of LIBSVM give a row without labels or features as one space. True if it counts as a row.
function line_faults.lone_space(reading, place)
  local is_row = reading.header.rows ~= nil or reading.settings.every_line
  if not is_row then
    reading.source:warn(place, "lines of one space are skipped; write a row without labels or features as 1:0")
  end
  return is_row
end

function line_faults.open_quote(reading, place, text)
  reading.source:refuse(place, "a quote is never closed in %s", check.show(text))
end

function line_faults.after_quote(reading, place, text)
  reading.source:refuse(place, "there is text after a closing quote in %s; %s", check.show(text),
    reading.header.dialect == "csv" and "double a quote that is inside a cell, or set quote to false"
      or "escape inner quotes with \\")
end

function line_faults.open_brace(reading, place)
  reading.source:refuse(place, "the sparse row has no closing brace")
end

function line_faults.bad_pair(reading, place, text)
  local form = reading.header.dialect == "libsvm" and "index:value" or "an index and a value"
  reading.source:refuse(place, "expected %s, not %s", form, check.show(text))
end

function line_faults.large_index(reading, place, text, highest)
  reading.source:refuse(place, "the index %s is above the highest there can be, %d", text:sub(1, 40), highest)
end

function line_faults.repeated_index(reading, place, _, index)
  reading.source:refuse(place, "the index %d occurs twice", index)
end

function line_faults.not_a_number(reading, place, text, index)
  if text == "" or not markers.test(reading.settings)(text) then
    reading.source:refuse(place, "feature %d is %s, which is not a finite number", index, check.show(text))
  end
end

return line_faults
