---@meta

---Call a bound with its evidence to get a number. Its settings can be read as fields.
---@class pacile.Bound
---@overload fun(evidence: table<string, number|number[]>): number
---@field name string
---@field delta? number
---@field terms fun(self: pacile.Bound, evidence: table<string, number|number[]>): table<string, number>

---@class pacile.RegressionBoundSettings
---@field delta number
---@field alpha number
---@field t number
---@field target_norm number

---@class pacile.ExcessRiskSettings: pacile.RegressionBoundSettings
---@field c_delta number

---@alias pacile.RidgeBoundSettings {delta: number, c_delta: number, kappa: number, regressor_norm: number}

---Each field's comment lists the evidence that its bound takes.
---@class pacile.core.bound
---@field classification fun(settings: {delta: number, a?: number}): pacile.Bound risk, kl, m
---@field catoni fun(settings: {delta: number, c: number}): pacile.Bound risk, kl, m
---@field kl fun(settings: {delta: number}): pacile.Bound risk, kl, m
---@field chernoff fun(settings: {delta: number}): pacile.Bound risk, m
---@field binomial fun(settings: {delta: number}): pacile.Bound errors, m
---@field betting fun(settings: {delta: number, stake: number}): pacile.Bound log_risk, kl, m
---@field betting_mixture fun(settings: {delta: number, stakes: number[]}): pacile.Bound log_risks, m
---@field kde fun(settings: {delta: number, variance: number}): pacile.Bound squared_risk, squared_norm, m, dimension
---@field kde_as_published fun(settings: {delta: number}): pacile.Bound squared_risk, squared_norm, m
---@field strong_comparison fun(settings: {c_delta: number}): pacile.Bound distance
---@field comparison fun(settings: {c_delta: number}): pacile.Bound squared_distance
---@field exponential_moment fun(settings: {delta: number}): pacile.Bound risk, kl, m
---@field exponential_identity fun(settings: {a?: number}): pacile.Bound x
---@field absolute_regression fun(settings: pacile.RegressionBoundSettings): pacile.Bound risk, kl, m, parameters
---@field excess_risk fun(settings: pacile.ExcessRiskSettings): pacile.Bound risk, kl, m, parameters
---@field ridge_excess_risk fun(settings: pacile.RidgeBoundSettings): pacile.Bound m

---@class pacile.core
---@field bound pacile.core.bound
