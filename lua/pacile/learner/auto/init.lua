-- The learner that chooses its own model and settings. `certify` uses it unless it is given another.
local answers = require "pacile.data.answers"
local base = require "pacile.learner.base"
local check = require "pacile.support.check"
local core = require "pacile.core"
local kernel_search = require "pacile.learner.auto.kernel_search"

-- Up to this many rows the kernel is exact. Beyond, it has this many Nyström landmarks.
local LANDMARKS = 2500

local RULES = { kernel = check.default(check.one_of("auto", "linear", "rbf"), "auto"), seed = check.seed }

---The model keeps a linear map of the kernel's sections, not the landmarks' factor: (L⁻¹k)·w = k·(L⁻ᵀw).
---@param fit pacile.Fit
local function fold_nystrom(fit)
  local last = fit.steps[#fit.steps]
  if last.factor then
    core.linear.triangular_solve(last.factor, fit.head.weights, true)
    fit.steps[#fit.steps] = { kind = "sections", kernel = last.kernel, centers = last.centers }
  end
end

return base.define("auto", RULES, function(task, settings)
  local specialist = answers.of_loss(task.loss).learner
  if specialist then
    return base.delegate(specialist, task, settings)
  end
  local fit = kernel_search(task, settings, LANDMARKS)
  fold_nystrom(fit)
  return fit
end, { shuffles = true, picks_columns = true, reads_inputs = true })
