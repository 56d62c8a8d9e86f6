---@meta

---A seeded generator of random numbers.
---@class pacile.Rng
local Rng = {}

---A number from [0, 1), or with `rows` and `columns` a matrix of them.
---@return number
---@overload fun(self: pacile.Rng, rows: integer, columns: integer): pacile.Matrix
function Rng:uniform() end

---A standard normal number, or with `rows` and `columns` a matrix of them.
---@return number
---@overload fun(self: pacile.Rng, rows: integer, columns: integer): pacile.Matrix
function Rng:normal() end

---A whole number from low to high, both included.
---@param low integer
---@param high integer
---@return integer
function Rng:integer(low, high) end

---The numbers 1 to count in a uniformly random order.
---@param count integer
---@return integer[]
function Rng:permutation(count) end

---@class pacile.core.rng
---@field new fun(seed?: integer): pacile.Rng
---@field is_rng fun(value: any): boolean
