---@meta

---A function of the weights, with its gradient. The penalty is included in both.
---@class pacile.Objective
local Objective = {}

---The value and the gradient at w. With `into`, it writes the gradient there and allocates nothing.
---@param w pacile.Rows
---@param into? pacile.Matrix takes the gradient, so that nothing is allocated
---@return number value
---@return pacile.Matrix gradient
function Objective:evaluate(w, into) end

---For a sampled objective: a row for each of `samples` new draws, with its mean of ‖r‖ and its mean of ‖r‖².
---@param w pacile.Rows
---@return pacile.Matrix
function Objective:sample_losses(w) end

---Each constructor takes x, targets, std, lambda, samples, rng, baseline_samples and coefficient, in that order.
---@class pacile.core.objective
---@field relaxed fun(...): pacile.Objective
---@field exact fun(...): pacile.Objective
---@field score_function fun(...): pacile.Objective
---@field control_variate fun(...): pacile.Objective
---@field ridge_scales fun(objective: pacile.Objective): pacile.Matrix

---@class pacile.core
---@field objective pacile.core.objective
