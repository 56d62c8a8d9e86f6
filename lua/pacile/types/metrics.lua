---@meta

---@class pacile.core
---@field metrics pacile.core.metrics

---@class pacile.core.metrics
---Each label's true positives, false positives and false negatives, and the means over the rows by name.
---@field sets fun(z: pacile.Rows, y: pacile.Rows): pacile.Matrix, table<string, number>
---@field rankings fun(scores: pacile.Rows, y: pacile.Rows, k: integer, ndcg_k: integer): table<string, number>
---@field find_non_label fun(x: pacile.Matrix): integer?, integer? the first cell that is neither 0 nor 1
