---@meta
-- The map from estimated chances to probabilities. Its weights are one row of three.

---@class pacile.core
---@field calibration pacile.core.calibration

---@class pacile.core.calibration
---@field apply fun(chances: pacile.M, weights: pacile.M, exclusive: boolean): pacile.M
---The log loss, its gradient and its Hessian.
---@field measure fun(chances: pacile.M, weights: pacile.M, exclusive: boolean, y: pacile.M): number, pacile.M, pacile.M
