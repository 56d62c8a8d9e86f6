-- The pieces that read a user's row.
local check = require "pacile.support.check"
local core = require "pacile.core"
local inputs = require "pacile.data.inputs"
local layout = require "pacile.data.layout"
local piece = require "pacile.support.piece"
local spelling = require "pacile.data.spelling"

local rows = {}

---A function that does what `spelling.clean` does. Its tables are read off the library's own.
---@return pacile.Piece
function rows.cleaner()
  local composed, windows = {}, {}
  for letter in ("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"):gmatch(".") do
    for accent = 0x300, 0x327 do
      local apart = letter .. utf8.char(accent)
      composed[apart] = spelling.clean(apart) ~= apart and spelling.clean(apart) or nil
    end
  end
  for byte = 128, 255 do
    windows[string.char(byte)] = core.read.from_windows_1252(string.char(byte))
  end
  return piece.new("pacile.data.clean_piece", { composed = composed, windows = windows })
end

---@type table<string, fun(schema: pacile.Schema): pacile.Piece>
local INPUTS = {
  texts = function(schema)
    return piece.new("pacile.data.inputs.texts_piece", { names = schema.texts })
  end,
}

---A function of a row, which gives the raw row and any warning.
---@param state pacile.ModelState
---@return pacile.Piece
function rows.of(state)
  local schema, names, categories, others = state.schema, {}, {}, {}
  for column, name, _, own in layout.features(schema) do
    names[column] = name
    categories[column] = own and { values = own.values, marks_missing = layout.marks_missing(own) }
  end
  for index, kind in ipairs(inputs.kinds_in(schema)) do
    local export = kind.export or INPUTS[kind.name] or check.fail("model:export: %s have no exported form", kind.name)
    others[index] = { name = kind.name, take = export(schema, rows) }
  end
  return piece.new("pacile.data.row_piece", {
    names = names,
    categories = categories,
    ignored = layout.positions(schema.ignored or {}),
    markers = layout.positions(schema.missing_numbers or {}),
    clean = schema.categories[1] and rows.cleaner(),
    others = others,
  })
end

return rows
