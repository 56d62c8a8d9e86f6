-- The runtime modules that read a user's row.
local check = require "pacile.support.check"
local inputs = require "pacile.data.inputs"
local layout = require "pacile.data.layout"
local named_rows = require "pacile.model.named_rows"
local runtime_module = require "pacile.support.runtime_module"
local unicode = require "pacile.model.export.unicode"

local rows = {}

---Every text that a row's keys and cells are compared with.
---@param schema pacile.Schema
---@param described pacile.RowSchema
---@return string[]
local function known_texts(schema, described)
  local texts = { table.concat(schema.names or {}, " "), table.concat(schema.texts or {}, " ") }
  for _, categories in ipairs(schema.categories) do
    texts[#texts + 1] = table.concat(categories.values, " ")
  end
  for _, date in ipairs(schema.dates or {}) do
    texts[#texts + 1] = date.name .. " " .. (date.pattern or "")
  end
  for marker in next, described.markers do
    texts[#texts + 1] = tostring(marker)
  end
  return texts
end

---@param date pacile.Dates
local function date_reader(date)
  return runtime_module.new("pacile.runtime.data.date", { pattern = date.pattern, skip = date.skip })
end

---A function of a row, which gives the raw row and any warning.
---@param state { schema: pacile.Schema, widths: integer[] }
---@return pacile.RuntimeModule
function rows.of(state)
  local schema = state.schema
  for _, kind in ipairs(inputs.kinds_in(schema)) do
    if kind.export then
      return kind.export(schema, function(inner)
        return rows.of { schema = inner, widths = { layout.x_columns(inner) } }
      end)
    end
  end
  local described = named_rows.describe(schema, date_reader)
  return runtime_module.new("pacile.runtime.data.row", check.merge(described, {
    width = state.widths[1],
    stand_ins = schema.width > #schema.categories and unicode.stand_ins() or {},
    unicode = unicode.for_names(known_texts(schema, described)),
  }))
end

return rows
