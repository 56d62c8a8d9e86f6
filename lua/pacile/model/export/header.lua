-- The comment at the top of an exported model: how to call it, and its certificate.
local inputs = require "pacile.data.inputs"
local layout = require "pacile.data.layout"
local packing = require "pacile.model.export.packing"
local protocol = require "pacile.loss.protocol"
local wording = require "pacile.model.certificate.wording"

local header = {}

local MOST_NAMES = 40

---@param names string[]
---@param most? integer
---@return string
local function quoted(names, most)
  local shown = {}
  most = most or MOST_NAMES
  for index = 1, math.min(#names, most) do
    shown[index] = packing.string(names[index])
  end
  return table.concat(shown, ", ") .. (#names > most and (" and %d more"):format(#names - most) or "")
end

---@param schema pacile.Schema
---@return string[]
local function row_lines(schema)
  local usage = inputs.of(schema).usage
  if usage then
    return usage(schema, row_lines, quoted)
  elseif schema.width == 0 and #(schema.texts or {}) == 1 then
    return { "The row is a string." }
  end
  local lines = {
    schema.texts and "The row is a table by column name. An absent column is missing."
      or ("The row is a table by column name, where an absent column is missing, or a list of %d numbers."):format(
        layout.x_columns(schema)),
  }
  local sources = layout.sources(schema)
  for index = 1, math.min(#sources, MOST_NAMES) do
    local source = sources[index]
    lines[index + 1] = ("  %s: %s"):format(packing.string(source.name), source.text and "a text"
      or source.date and "a date" or not source.categories and "a number"
      or (source.categories.list and "a list of " or "") .. quoted(source.categories.values, 5))
  end
  lines[#lines + 1] = #sources > MOST_NAMES and ("  and %d more"):format(#sources - MOST_NAMES) or nil
  lines[#lines + 1] = "A name with dots may also be a path into nested tables. Other fields are ignored."
  return lines
end

---A certificate may be about a random predictor, which an export does not have.
---@param certificate pacile.Certificate
---@return number?
function header.bound_on_answer(certificate)
  return certificate.predictor == "mean" and certificate.bound or certificate.mean_bound
end

---@param certificate? pacile.Certificate
---@return string
local function claim(certificate)
  if not certificate then
    return "It has no certificate."
  elseif certificate.predictor == "mean" then
    return "model.certificate holds this claim:\n" .. tostring(certificate)
  end
  local random = "The saved model's certificate is about the random predictor of model:sample, which this file lacks.\n"
  if not header.bound_on_answer(certificate) then
    return random .. "No bound covers model.answer, so there is no model.certificate. "
      .. 'For one, certify by the method "holdout".'
  end
  return random .. ("So model.certificate.bound does not cover model.answer, but model.certificate.mean_bound does:\n"
    .. "its expected %s is at most %s, with %s confidence.\nIt assumes: %s"):format(certificate.loss_title,
    wording.at_most(certificate.mean_bound), wording.confidence(certificate.delta),
    table.concat(certificate.assumptions, "\n  "))
    .. table.concat({ "", table.unpack(certificate.warnings) }, "\nWarning: ")
end

---@param state pacile.ModelState
---@param certificate? pacile.Certificate
---@param has_probabilities boolean
---@param functions? string[] those of the user's loss that it needs
---@return string
function header.of(state, certificate, has_probabilities, functions)
  local names = state.schema.classes or state.schema.labels
  local text = table.concat({
    ("A model for the %s, exported by pacile. It needs only Lua 5.1 or later, or LuaJIT."):format(
      protocol.of(state.loss).title),
    "",
    '  local model = dofile "model.lua"'
      .. (functions and "\n  model.use(structure) -- a table with your " .. table.concat(functions, " and ") or ""),
    "  local answer, warning = model.answer(row)"
      .. (has_probabilities and "\n  local probabilities = model.probabilities(row) -- in order, and by name" or ""),
    "",
    table.concat(row_lines(state.schema), "\n"),
    "The answer is that of model:answer" .. (names and ", in terms of " .. quoted(names, 10) or "") .. ".",
    "A row that can't be read raises an error. A new category gives a warning.",
    "",
    claim(certificate),
  }, "\n")
  return ("-- " .. text:gsub("[\0-\9\11-\31\127]", " "):gsub("\n", "\n-- ") .. "\n"):gsub(" \n", "\n") .. "\n"
end

return header
