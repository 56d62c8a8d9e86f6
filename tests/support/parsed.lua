-- Helpers for the specs of the readers.
local assert = require "luassert"
local expect = require "tests.support.expect"
local gzip = require "tests.support.gzip"
local pacile = require "pacile"

local parsed = {}

function parsed.text(text, options)
  local data, problem = pacile.data.parse(text, options)
  assert(data, problem)
  return data
end

function parsed.case(name, options)
  return assert(pacile.data.read("tests/fixtures/cases/" .. name, options))
end

-- A matrix as rows, with "?" for each missing cell so that rows compare.
function parsed.rows(matrix)
  local rows = matrix:to_table()
  for _, row in ipairs(rows) do
    for column, value in ipairs(row) do
      row[column] = value ~= value and "?" or value
    end
  end
  return rows
end

-- All that a reader gives, apart from warnings.
function parsed.content(data)
  return {
    x = parsed.rows(data.x),
    y = data.y and parsed.rows(data.y),
    features = data.feature_names,
    labels = data.label_names,
    classes = data.class_names,
    quantities = data.quantity_names,
    texts = data.texts,
  }
end

function parsed.warns(fragment, data)
  expect.contains(table.concat(data.warnings, "\n"), fragment)
end

function parsed.refuses(fragment, text, options)
  expect.fails(fragment, pacile.data.parse(text, options))
end

function parsed.utf16(text, order)
  local units = {}
  for _, code in utf8.codes(text) do
    local above = code - 0x10000
    units[#units + 1] = above < 0 and string.pack(order .. "I2", code)
      or string.pack(order .. "I2I2", 0xD800 + (above >> 10), 0xDC00 + (above & 0x3FF))
  end
  return table.concat(units)
end

-- Ways to save any text that must not change what it says. The only letters above ASCII may be é, ü and €.
parsed.savings = {
  ["a byte-order mark"] = function(text) return "\u{FEFF}" .. text end,
  ["CRLF"] = function(text) return (text:gsub("\n", "\r\n")) end,
  ["CR"] = function(text) return (text:gsub("\n", "\r")) end,
  ["no final line feed"] = function(text) return (text:gsub("\n$", "")) end,
  ["blank lines"] = function(text) return "\n" .. text:gsub("\n", "\n \n") end,
  ["trailing spaces"] = function(text) return (text:gsub("\n", "  \n")) end,
  ["UTF-16LE"] = function(text) return parsed.utf16("\u{FEFF}" .. text:gsub("\n", "\r\n"), "<") end,
  ["UTF-16BE"] = function(text) return parsed.utf16("\u{FEFF}" .. text, ">") end,
  ["gzip"] = gzip.packed,
  ["combining accents"] = function(text) return (text:gsub("é", "e\u{301}"):gsub("ü", "u\u{308}")) end,
}

return parsed
