---@meta
-- Digests of rows: a matrix of one column, which starts as zeros.

---@class pacile.core
---@field digest pacile.core.digest

---@class pacile.core.digest
---@field add_rows fun(digests: pacile.M, x: pacile.M): pacile.M in place
---@field add_texts fun(digests: pacile.M, texts: string[]): pacile.M in place
---@field total fun(digests: pacile.M): integer of the rows in any order; totals add up modulo 2^53
---@field first_copies fun(digests: pacile.M): pacile.M each row's first equal, which may be itself
---@field filter fun(digests: pacile.M, bytes: integer, thinning: integer): string
---The rows that the filter takes, those of them that it has, and the share of its bits that are set.
---@field probe fun(digests: pacile.M, filter: string, thinning: integer): integer, integer, number
