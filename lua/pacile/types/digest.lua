---@meta
-- Digests of rows: a matrix of one column.

---@class pacile.core
---@field digest pacile.core.digest

---@class pacile.core.digest
---@field of_rows fun(x: pacile.M, earlier?: pacile.M): pacile.M each row folded into its earlier digest
---@field of_texts fun(texts: string[], earlier?: pacile.M): pacile.M
---@field draws fun(keys: pacile.M, salt: integer): pacile.M each folded with the salt, and scaled to [0, 1)
---@field total fun(digests: pacile.M): integer of the rows in any order; totals add up modulo 2^53
---Each row's first equal, which may be itself, and how many differ.
---@field first_copies fun(digests: pacile.M): pacile.M, integer
---@field mark fun(digests: pacile.M, filter: string, thinning: integer, hashes: integer): string with the rows added
---For each row: 1 if the filter has it, 0 if not, and −1 if it takes no such row. Then the share of its bits set.
---@field probe fun(digests: pacile.M, filter: string, thinning: integer, hashes: integer): pacile.M, number
