---@meta
-- The part of the C module under LambdaMART. src/binding/lambdas.c describes it.

---@class pacile.core
---@field lambdas { compute: fun(scores: pacile.M, gains: pacile.M, ...: any): pacile.M, pacile.M, pacile.M }
