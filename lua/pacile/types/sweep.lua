---@meta
-- A goal's items, and histograms of losses. src/core/sweep.h says what counts as a miss.

---@class pacile.core
---@field sweep pacile.core.sweep

---@class pacile.core.sweep
---An item for each cell that counts and reaches the floor, and whether each row is one error or none.
---@field items fun(x: pacile.M, counted?: pacile.M, misses?: pacile.M, floor: number, before: number): pacile.M, any
---The shares of misses of the rows that count, and those rows. There is one threshold, or one for each item.
---@field shares fun(items: pacile.M, thresholds: pacile.Rows, are_claims: boolean, falls: boolean): pacile.M, pacile.M
---A row for each threshold: the items that count, and their misses.
---@field totals fun(items: pacile.M, thresholds: pacile.Rows, are_claims: boolean, falls: boolean): pacile.M
---Rows of a value and its count, in no order, from two such lists or plain columns. nil if over `most` differ.
---@field histogram fun(first: pacile.M, second: pacile.M, grid: number, most: integer): pacile.M?
