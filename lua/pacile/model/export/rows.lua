-- The runtime modules that read a user's row.
local check = require "pacile.support.check"
local inputs = require "pacile.data.inputs"
local layout = require "pacile.data.layout"
local runtime_module = require "pacile.support.runtime_module"
local spelling = require "pacile.data.spelling"

local rows = {}

---A function that does what `spelling.clean` does. Its tables are read off the library's own.
---@return pacile.RuntimeModule
function rows.cleaner()
  local composed, windows = {}, {}
  for letter in ("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"):gmatch(".") do
    for accent = 0x300, 0x327 do
      local apart = letter .. utf8.char(accent)
      composed[apart] = spelling.clean(apart) ~= apart and spelling.clean(apart) or nil
    end
  end
  for byte = 128, 255 do
    windows[string.char(byte)] = spelling.from_windows_1252(string.char(byte))
  end
  return runtime_module.new("pacile.runtime.data.clean", { composed = composed, windows = windows })
end

---@type table<string, fun(schema: pacile.Schema): pacile.RuntimeModule>
local INPUTS = {
  texts = function(schema)
    return runtime_module.new("pacile.runtime.data.texts", { names = schema.texts })
  end,
}

---@param categories pacile.Categories
---@return table
local function described(categories)
  local find = spelling.finder(categories.values)
  -- Two spellings of a truth value find one category only where the categories are truth values.
  local truths = { [0] = #categories.values <= 2 and find "0" == find "No" and find "0" or nil }
  truths[1] = #categories.values <= 2 and find "1" == find "Yes" and find "1" or nil
  return { values = categories.values, truths = truths, marks_missing = layout.marks_missing(categories) }
end

---@param schema pacile.Schema
---@return table<string, table>
local function dates_of(schema)
  local dates = {}
  for _, source in ipairs(schema.dates and layout.sources(schema) or {}) do
    dates[source.name] = source.date and {
      first = source.first,
      count = source.date.parts,
      read_date = runtime_module.new("pacile.runtime.data.date", { pattern = source.date.pattern }),
    }
  end
  return dates
end

---A function of a row, which gives the raw row and any warning.
---@param state pacile.ModelState
---@return pacile.RuntimeModule
function rows.of(state)
  local schema, categories, others = state.schema, {}, {}
  for column, _, first, own in layout.features(schema) do
    categories[column] = own and check.merge(described(own), { first = first })
  end
  for index, kind in ipairs(inputs.kinds_in(schema)) do
    local export = kind.export or INPUTS[kind.name] or check.fail("model:export: %s have no exported form", kind.name)
    others[index] = { name = kind.name, take = export(schema, rows) }
  end
  return runtime_module.new("pacile.runtime.data.row", {
    width = state.widths[1],
    sources = schema.width,
    names = schema.names,
    categories = categories,
    ignored = layout.positions(schema.ignored or {}),
    markers = layout.positions(schema.missing_numbers or {}),
    dates = dates_of(schema),
    clean = (schema.categories[1] or schema.dates) and rows.cleaner(),
    others = others,
  })
end

return rows
