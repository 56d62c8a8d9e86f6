---@meta

---Call a bound with its evidence to get a number. Its settings can be read as fields.
---@class pacile.Bound
---@overload fun(evidence: table<string, number|number[]>): number
---@field name string as in `pacile.bound`
---@field delta? number the chance that it fails
---`value`, and its parts.
---@field terms fun(self: pacile.Bound, evidence: table<string, number|number[]>): table<string, number>

---@class pacile.RegressionBoundSettings
---@field delta number the chance that it fails
---@field alpha number the prior's α
---@field t number the prior's t
---@field target_norm number a bound on the targets' norm

---@class pacile.ExcessRiskSettings: pacile.RegressionBoundSettings
---@field c_delta number that of the loss

---@alias pacile.RidgeBoundSettings {delta: number, c_delta: number, kappa: number, regressor_norm: number}

---@class pacile.core.bound
---@field classification fun(settings: {delta: number, a?: number}): pacile.Bound Theorem 6
---@field catoni fun(settings: {delta: number, c: number}): pacile.Bound Catoni's bound
---@field kl fun(settings: {delta: number}): pacile.Bound the PAC-Bayes-kl bound
---@field chernoff fun(settings: {delta: number}): pacile.Bound Chernoff's bound
---@field binomial fun(settings: {delta: number}): pacile.Bound the Clopper–Pearson limit
---@field gaffke fun(settings: {delta: number}): pacile.Bound losses, and perhaps their counts
---@field betting fun(settings: {delta: number, stake: number}): pacile.Bound a bet at one stake
---@field betting_mixture fun(settings: {delta: number, stakes: number[]}): pacile.Bound a bet at several
---@field kde fun(settings: {delta: number, variance: number}): pacile.Bound Theorem 24, repaired
---@field kde_as_published fun(settings: {delta: number}): pacile.Bound Eq. 48, which is false
---@field strong_comparison fun(settings: {c_delta: number}): pacile.Bound Theorem 3
---@field comparison fun(settings: {c_delta: number}): pacile.Bound Theorem 4
---@field exponential_moment fun(settings: {delta: number}): pacile.Bound Theorem 5
---@field exponential_identity fun(settings: {a?: number}): pacile.Bound Proposition 7
---@field absolute_regression fun(settings: pacile.RegressionBoundSettings): pacile.Bound Theorem 9
---@field excess_risk fun(settings: pacile.ExcessRiskSettings): pacile.Bound Theorem 10
---@field ridge_excess_risk fun(settings: pacile.RidgeBoundSettings): pacile.Bound Theorem 25

---@class pacile.core
---@field bound pacile.core.bound
