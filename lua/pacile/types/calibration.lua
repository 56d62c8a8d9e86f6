---@meta
-- From scores to probabilities.

---@class pacile.core
---@field calibration pacile.core.calibration
---@field link pacile.core.link

---"squared" is a linear model's name for the identity.
---@alias pacile.Link "identity"|"logistic"|"softmax"|"exponential"|"squared"

---@class pacile.core.link
---@field apply fun(link: pacile.Link, scores: pacile.M, means?: pacile.M): pacile.M the means, by default in place
---@field exactly fun(link: pacile.Link, scores: pacile.M): pacile.M slower, with bits that plain Lua can repeat

---The map of src/core/calibration.h. Its weights are one row of three.
---@class pacile.core.calibration
---@field apply fun(chances: pacile.M, weights: pacile.M, exclusive: boolean): pacile.M
---@field log_odds fun(chances: pacile.M, exclusive: boolean): pacile.M
