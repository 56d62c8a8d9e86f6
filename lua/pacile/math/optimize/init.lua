-- Optimisers for any objective.
local check = require "pacile.support.check"
local descent = require "pacile.math.optimize.descent"
local loop = require "pacile.math.optimize.loop"

local optimize = { lbfgs = require "pacile.math.optimize.lbfgs" }

---@class pacile.DescentSettings: pacile.OptimizerSettings
---@field schedule pacile.Schedule gives each step's rate

local DESCENT_VALIDATORS = check.merge(loop.VALIDATORS, { schedule = check.required(check.callback) })

---Gradient descent, in the loop that the paper's learners use.
---@param objective pacile.Evaluate|pacile.Objective
---@param start pacile.Rows
---@param settings pacile.DescentSettings
---@return pacile.Matrix weights
---@return pacile.RunReport report
function optimize.descend(objective, start, settings)
  local checked = check.settings("optimize.descend", settings, DESCENT_VALIDATORS)
  return loop.run("gradient descent", descent, objective, start, checked)
end

return optimize
