-- L-BFGS on any smooth objective, convex or not.
local check = require "pacile.support.check"
local loop = require "pacile.math.optimize.loop"
local quasi_newton = require "pacile.math.optimize.quasi_newton"

---@class pacile.LbfgsSettings: pacile.OptimizerSettings
---@field memory? integer the number of past steps that shape the next, 10 by default

local VALIDATORS = check.merge(loop.VALIDATORS, { memory = check.count })

---L-BFGS with the strong Wolfe conditions, so the objective need not be convex. It shortens a step that meets a value
---that is not finite.
---@param objective pacile.Evaluate|pacile.Objective
---@param start pacile.Rows
---@param settings? pacile.LbfgsSettings
---@return pacile.Matrix weights
---@return pacile.RunReport report
return function(objective, start, settings)
  return loop.run("L-BFGS", quasi_newton, objective, start, check.settings("optimize.lbfgs", settings, VALIDATORS))
end
