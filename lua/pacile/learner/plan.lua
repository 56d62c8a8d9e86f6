-- A plan: the members that a learner chose, with their settings. pacile.learner.stream fits them again from batches.
local check = require "pacile.support.check"
local steps = require "pacile.features.steps"

local plan = {}

---@class pacile.Plan
---@field features pacile.Step[] the steps that come before every member's
---@field members pacile.PlannedMember[]
---@field blends? boolean they are weighed against each other; otherwise there is one, which keeps the model's head
---@field kind? string if more than its members must be fitted. It may have further fields
---@field [string] any

---Each method has further fields, which are plain values and matrices.
---@class pacile.PlannedMember
---@field method? "ridge"|"discriminant"|"linear"|"boosting" nil if it can't be fitted from batches
---@field features pacile.Step[] that it keeps as they are
---@field report table
---@field name? string
---@field steps? pacile.Step[] all of the member as it was fitted, which a blend may keep
---@field [string] any

---@param members { plan: table, report: table, name?: string, steps?: pacile.Step[] }[]
---@param blends? boolean
---@return pacile.Plan
function plan.of(members, blends)
  local planned = {}
  for index, member in ipairs(members) do
    planned[index] = check.merge({ features = {} }, member.plan,
      { name = member.name, report = member.report, steps = blends and member.steps or nil })
  end
  return { features = {}, members = planned, blends = blends }
end

---The plan for rows that go through some steps first.
---@param features pacile.Step[]
---@param given? pacile.Plan
---@return pacile.Plan?
function plan.after(features, given)
  return given and check.merge(given, { features = steps.chain(features, given.features) })
end

return plan
