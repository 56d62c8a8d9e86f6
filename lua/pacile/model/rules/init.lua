-- Decision rules turn scores into outputs. A model's rule is a plain table with a kind. To add one, list it here.
local check = require "pacile.support.check"
local core = require "pacile.core"
local subgroups = require "pacile.data.subgroups"

---@class pacile.DecisionRule
---@field kind string
---@field goal string what it was made for
---@field asked number that goal's level
---@field others? pacile.Goal[] the further goals that it was made for
---@field threshold number
---@field thresholds? number[] for each subgroup; `threshold` is then for any other
---@field [string] any

---@class pacile.RuleKind
---@field saved table<string, pacile.Validator> its fields in a file
---@field validate? fun(rule: pacile.DecisionRule, state: pacile.ModelState) raises unless it fits the model
---The outputs of a batch. The thresholds are each row's, if they differ.
---@field decide fun(state: pacile.ModelState, scores: any, thresholds?: pacile.Matrix): any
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
  shortlist = require "pacile.model.rules.shortlist",
  threshold = require "pacile.model.rules.threshold",
}

---@param state pacile.ModelState
---@return pacile.RuleKind
function rules.of(state)
  return rules.kinds[state.rule and state.rule.kind or "decoder"]
end

---@param rule pacile.DecisionRule
---@return pacile.Goal[]
function rules.goals(rule)
  return { { name = rule.goal, asked = rule.asked }, table.unpack(rule.others or {}) }
end

---@param rule pacile.DecisionRule
---@param places pacile.Matrix each row's subgroup
---@return pacile.Matrix each row's threshold
function rules.thresholds_for(rule, places)
  return core.matrix.look_up(places, core.matrix.column(rule.thresholds), rule.threshold)
end

---The outputs of a batch, each by the threshold of its row's subgroup.
---@param state pacile.ModelState
---@param scores any
---@param raw pacile.Raw
---@return any
function rules.decide(state, scores, raw)
  local rule = state.rule
  return rules.of(state).decide(state, scores, rule and rule.thresholds and not subgroups.are_classes(state.schema)
    and rules.thresholds_for(rule, subgroups.in_features(state.schema, raw)) or nil)
end

---Raises unless a model's rule fits it.
---@param state pacile.ModelState
function rules.validate(state)
  local kind, thresholds = rules.of(state), (state.rule or {}).thresholds
  if thresholds and (#thresholds ~= #(subgroups.names(state.schema) or {})
    or subgroups.are_classes(state.schema) and kind ~= rules.kinds.set) then
    check.fail("the model's thresholds do not fit its subgroups")
  elseif kind.validate then
    kind.validate(state.rule, state)
  end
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
