-- A model as one file of plain Lua. Each of its parts becomes a piece, and the pieces' modules are joined.
-- A kind of step, scorer, rule, input or answer, or a loss, gives its piece by its own `export`, or is listed in the
-- file here for its sort.
local certificate = require "pacile.model.certificate"
local expression = require "pacile.model.export.expression"
local header = require "pacile.model.export.header"
local model = require "pacile.model"
local outputs = require "pacile.model.export.outputs"
local piece = require "pacile.support.piece"
local rows = require "pacile.model.export.rows"
local scoring = require "pacile.model.export.scoring"
local sources = require "pacile.model.export.sources"

local export = {}

local UNPACK = "pacile.runtime.unpack"

---A chunk that returns this value, with each piece in it built.
---@param value any
---@return string
function export.chunk(value)
  local text, modules = expression.of(value)
  table.insert(modules, 1, UNPACK)
  return table.concat({
    "local modules = {}\n",
    sources.join(modules),
    ('local unpack = modules["%s"]\n'):format(UNPACK),
    "return " .. text .. "\n",
  }, "\n")
end

---The text of a Lua file that returns `{ answer = function(row), certificate = {...} }`. It needs nothing else, on
---any Lua from 5.1 on.
---@param given pacile.Model
---@return string
function export.text(given)
  local state, standing = model.state(given), given.certificate
  local answer = piece.new("pacile.runtime.answer", {
    decide = outputs.rule(state),
    score = scoring.of(state),
    read = rows.of(state),
    fill = state.fill,
  })
  return header.of(state, standing)
    .. export.chunk { answer = answer, certificate = standing and certificate.fields(standing) }
end

return export
