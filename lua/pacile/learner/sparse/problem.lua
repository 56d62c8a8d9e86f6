-- What the iterative solvers minimise: cost · Σᵢ surrogate(Wᵀxᵢ + b, tᵢ) + ½‖W‖², where b is free or zero.
-- With m rows, cost = 1/(2mλ). Weights have a row for each feature, and a last row for b.
local problem = {}

---The formulas are in src/core/solvers/surrogate.h.
---@alias pacile.Surrogate "squared"|"huber"|"margin"|"logistic"|"softmax"

---@class pacile.LinearProblem
---@field surrogate pacile.Surrogate
---@field x pacile.Matrix
---@field targets pacile.Matrix
---@field intercept boolean
---@field seed integer
---@field progress? pacile.ProgressFunction

---@class pacile.LinearFit
---@field weights pacile.Matrix a later fit by the same solver may overwrite them
---@field converged boolean
---@field steps integer

problem.STAGE = "fitting a linear model"

-- Multiplications between two reports of progress.
local BLOCK_WORK = 1 << 26

---How many rows to work on at once.
---@param x pacile.Matrix
---@param outputs integer
---@return integer
function problem.block_rows(x, outputs)
  local rows, width = x:shape()
  local cells = x:is_sparse() and x:count_nonzero() / math.max(rows, 1) or width
  return math.max(1, math.floor(BLOCK_WORK / ((cells + 32) * (outputs + 4))))
end

return problem
