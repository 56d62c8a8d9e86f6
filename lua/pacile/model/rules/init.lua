-- Decision rules turn scores into outputs. A model's rule is a plain table with a kind. To add one, list it here.
local check = require "pacile.support.check"

---@class pacile.DecisionRule
---@field kind string
---@field [string] any

---@class pacile.RuleKind
---@field saved table<string, pacile.Rule> its fields in a file
---@field seal? fun(rule: pacile.DecisionRule, state: pacile.ModelState) raises unless it fits the model
---@field decide fun(state: pacile.ModelState, scores: any): any the outputs of a batch
---@field plain fun(state: pacile.ModelState, outputs: any, row: integer): any one of them as Lua values
---@field in_words fun(state: pacile.ModelState, output: any): any a plain output, as `model:answer` gives it
---@field cells fun(state: pacile.ModelState, output: any): any[] the same as a line of a table
---@field columns fun(state: pacile.ModelState): string[] that table's header

local rules = {}

---@type table<string, pacile.RuleKind>
rules.kinds = {
  decoder = require "pacile.model.rules.decoder",
}

---@param state pacile.ModelState
---@return pacile.RuleKind
function rules.of(state)
  return rules.kinds[state.rule and state.rule.kind or "decoder"]
end

---Takes a rule from a saved file.
rules.saved = check.variant("a known decision rule", "kind", rules.kinds)

return rules
