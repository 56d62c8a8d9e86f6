-- Decision rules turn scores into outputs. A model's rule is a plain table with a kind. To add one, list it here.
local check = require "pacile.support.check"

---@class pacile.DecisionRule
---@field kind string
---@field goal string what it was made for
---@field asked number that goal's level
---@field threshold number
---@field [string] any

---@class pacile.RuleKind
---@field saved table<string, pacile.Validator> its fields in a file
---@field validate? fun(rule: pacile.DecisionRule, state: pacile.ModelState) raises unless it fits the model
---@field decide fun(state: pacile.ModelState, scores: any): any the outputs of a batch
---@field plain fun(state: pacile.ModelState, outputs: any, row: integer): any one of them as Lua values
---@field in_words fun(state: pacile.ModelState, output: any): any a plain output, as `model:answer` gives it
---@field cells fun(state: pacile.ModelState, output: any): any[] the same as a line of a table
---@field columns fun(state: pacile.ModelState): string[] that table's header
---Its outputs are not the loss's own, so the loss is measured on the decoder's guess.
---@field gives_sets_or_abstains? boolean
---@field export? fun(state: pacile.ModelState, outputs: table): pacile.RuntimeModule for an exported model

local rules = {}

---@type table<string, pacile.RuleKind>
rules.kinds = {
  abstain = require "pacile.model.rules.abstain",
  decoder = require "pacile.model.rules.decoder",
  interval = require "pacile.model.rules.interval",
  set = require "pacile.model.rules.set",
  threshold = require "pacile.model.rules.threshold",
}

---@param state pacile.ModelState
---@return pacile.RuleKind
function rules.of(state)
  return rules.kinds[state.rule and state.rule.kind or "decoder"]
end

---The predictor whose loss is measured: the model itself, or its best single guess if its rule gives sets or abstains.
---@param state pacile.ModelState
---@return pacile.ModelState
function rules.point_predictor(state)
  if not rules.of(state).gives_sets_or_abstains then
    return state
  end
  local guessing = check.merge(state)
  guessing.rule = nil
  return guessing
end

---Takes a rule from a saved file.
rules.saved = check.variant("a known decision rule", "kind", rules.kinds)

return rules
