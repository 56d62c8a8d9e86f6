-- A model as one file of plain Lua: the text of some runtime modules, and the data to build them from.
-- A kind of step, scorer, rule, input or answer, or a loss, gives its module by its own `export`, or is listed in the
-- file here for its sort.
local certificate = require "pacile.model.certificate"
local expression = require "pacile.model.export.expression"
local header = require "pacile.model.export.header"
local model = require "pacile.model"
local outputs = require "pacile.model.export.outputs"
local predict = require "pacile.model.predict"
local protocol = require "pacile.loss.protocol"
local rows = require "pacile.model.export.rows"
local runtime_module = require "pacile.support.runtime_module"
local scorers = require "pacile.model.scorers"
local scoring = require "pacile.model.export.scoring"
local sources = require "pacile.model.export.sources"

local export = {}

local UNPACK = "pacile.runtime.unpack"

---A chunk that returns this value, with each runtime module in it built.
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

---The text of a Lua file that returns a table with `answer`, and with `probabilities` and `certificate` if the model
---has them. It needs nothing else, on any Lua from 5.1 on.
---@param given pacile.Model
---@return string
function export.text(given)
  local state, claim = model.state(given), given.certificate
  local parts = {
    decide = outputs.rule(state),
    score = scoring.of(state),
    rounds = scorers.of(state.head).round ~= nil and predict.rounds(state),
    probabilities = outputs.probabilities(state),
    read = rows.of(state),
    certificate = claim and header.bound_on_answer(claim) and certificate.fields(claim),
  }
  local export_use, functions = protocol.of(state.loss).export_use, nil
  if export_use then
    parts.use, functions = export_use(state.loss_record)
  end
  return header.of(state, claim, parts.probabilities ~= nil, functions)
    .. export.chunk(runtime_module.new("pacile.runtime.answer", parts))
end

return export
