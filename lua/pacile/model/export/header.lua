-- The comment at the top of an exported model: how to call it, and its certificate.
local layout = require "pacile.data.layout"
local packing = require "pacile.model.export.packing"
local protocol = require "pacile.loss.protocol"

local header = {}

local MOST_NAMES = 40

---@param names string[]
---@param most integer
---@return string
local function quoted(names, most)
  local shown = {}
  for index = 1, math.min(#names, most) do
    shown[index] = packing.string(names[index])
  end
  return table.concat(shown, ", ") .. (#names > most and (" and %d more"):format(#names - most) or "")
end

---@param schema pacile.Schema
---@return string[]
local function row_lines(schema)
  if schema.width == 0 and not schema.texts then
    return { "The row is a list of tokens." }
  elseif schema.width == 0 and #schema.texts == 1 then
    return { "The row is a string." }
  end
  local lines = {
    schema.texts and "The row is a table by column name. An absent column is missing."
      or ("The row is a table by column name, where an absent column is missing, or a list of %d numbers."):format(
        layout.x_columns(schema)),
  }
  for _, name in ipairs(schema.texts or {}) do
    lines[#lines + 1] = ("  %s: a text"):format(packing.string(name))
  end
  for column, name, _, categories in layout.features(schema) do
    if column > MOST_NAMES then
      lines[#lines + 1] = ("  and %d more"):format(schema.width - MOST_NAMES)
      break
    end
    lines[#lines + 1] = ("  %s: %s"):format(packing.string(name), categories and quoted(categories.values, 5)
      or "a number")
  end
  return lines
end

---@param state pacile.ModelState
---@param certificate? pacile.Certificate
---@return string
function header.of(state, certificate)
  local names = state.schema.classes or state.schema.labels
  local text = table.concat({
    ("A model for the %s, exported by pacile. It needs only Lua 5.1 or later, or LuaJIT."):format(
      protocol.of(state.loss).title),
    "",
    '  local model = dofile "model.lua"',
    "  local answer, warning = model.answer(row)",
    "",
    table.concat(row_lines(state.schema), "\n"),
    "The answer is that of model:answer" .. (names and ", in terms of " .. quoted(names, 10) or "") .. ".",
    "A row that can't be read raises an error. A new category gives a warning.",
    "",
    certificate and "model.certificate holds this claim:\n" .. tostring(certificate) or "It has no certificate.",
  }, "\n")
  return ("-- " .. text:gsub("[\0-\9\11-\31\127]", " "):gsub("\n", "\n-- ") .. "\n"):gsub(" \n", "\n") .. "\n"
end

return header
