---@meta

---A Gaussian over matrices. It has either `std` or `covariance`, and can't be changed in place.
---@class pacile.Gaussian
---@field mean pacile.Matrix its centre
---@field std? number that of every cell
---@field covariance? pacile.Matrix between the cells of the mean, taken row by row
---@field kl fun(self: pacile.Gaussian, other: pacile.Gaussian): number KL(self ‖ other)
---@field sample fun(self: pacile.Gaussian, rng: pacile.Rng): pacile.Matrix one draw
---@field log_density fun(self: pacile.Gaussian, v: pacile.Rows): number the log of its density at v
---@field score fun(self: pacile.Gaussian, v: pacile.Rows): pacile.Matrix the log density's gradient in the mean

---@class pacile.core.gaussian
---@field new fun(settings: {mean: pacile.Rows, std?: number, covariance?: pacile.Rows}): pacile.Gaussian

---@class pacile.core
---@field gaussian pacile.core.gaussian
