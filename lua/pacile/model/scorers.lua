-- Scorers turn a model's features into scores. Its head holds a scorer's parameters. To add one, list it here.
local check = require "pacile.support.check"

---@class pacile.Scorer
---@field saved table<string, pacile.Validator> the head's fields in a file
---Raises on a misfit.
---@field validate fun(head: table, width: integer, loss: pacile.LossDefinition, schema: pacile.Schema)
---A batch that the loss decodes. A scorer that holds a model of its own runs it with `inner(state, raw)`.
---@field scores fun(head: table, features: pacile.Matrix, raw: pacile.Raw, inner?: function): any
---The same as operations, where the scores are a matrix. The model is then run in C, and needs no `export`.
---@field lower? fun(head: table, features: pacile.Operation): pacile.Operation
---A fast way from the commonest rows of a host to the loss's own output, which gives false for any other row.
---@field shortcut? fun(head: table, loss: pacile.LossDefinition, schema: pacile.Schema): (fun(row: any): any)?
---@field widest? integer about the cells that scoring a row takes, if the loss has no dimension to tell
---@field round? fun(scores: any): any rounds the scores, so that ties fall alike however they were computed
---@field probabilities? fun(state: pacile.ModelState, scores: any): any if not those of calibrated chances
---@field decode? fun(state: pacile.ModelState, scores: any): any the outputs, if the loss does not decode them
---@field confidences? fun(state: pacile.ModelState, scores: any): pacile.Matrix for thresholds, if not probabilities
---@field store? fun(head: table): table what a file keeps, if not the head as it is
---@field restore? fun(stored: table): table the reverse
---@field export? fun(head: table, scoring: table): pacile.RuntimeModule see model/export/scoring.lua
---@field probe? fun(head: table): pacile.Matrix[] what the user's functions in it give on a fixed input
---@field passing_on? fun(schema: pacile.Schema): table? a head for given outputs, on rows that `given` can't read

local scorers = {}

---@type table<string, pacile.Scorer>
scorers.kinds = {
  linear = require("pacile.model.head").scorer,
  chain = require "pacile.model.chain",
  given = require("pacile.model.given").scorer,
  parser = require "pacile.model.parser",
  parts = require "pacile.model.parts",
}

---A head with no kind is linear.
---@param head table
---@return pacile.Scorer
function scorers.of(head)
  return scorers.kinds[head.kind or "linear"]
end

---The head that passes on another model's outputs in such rows.
---@param schema pacile.Schema
---@return table
function scorers.passing_on(schema)
  for _, scorer in next, scorers.kinds do
    local head = scorer.passing_on and scorer.passing_on(schema)
    if head then
      return head
    end
  end
  return { kind = "given" }
end

---Takes a head from a saved file.
scorers.saved = check.variant("a known scorer", "kind", scorers.kinds, "linear")

return scorers
