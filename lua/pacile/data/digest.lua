-- Digests of a data set's rows: they seed a split, find copies, and let a model recognise what it learnt from.
local core = require "pacile.core"
local plain_values = require "pacile.support.plain_values"

local digest = {}

---@param digests pacile.Matrix
---@param values any[]
---@return pacile.Matrix
local function add_values(digests, values)
  local texts = {}
  for row, value in ipairs(values) do
    texts[row] = plain_values.fingerprint(value)
  end
  return core.digest.add_texts(digests, texts)
end

---@param x pacile.Matrix
---@return pacile.Matrix
function digest.matrix(x)
  return core.digest.add_rows(core.matrix.zeros(x:shape(), 1), x)
end

---One digest for each row, of its features and its answer.
---@param data pacile.Data
---@return pacile.Matrix
function digest.rows(data)
  local digests = digest.matrix(data.x)
  if type(data.y) == "table" then
    return add_values(digests, data.y)
  end
  return data.y and core.digest.add_rows(digests, data.y) or digests
end

---One digest for each name. A number and its spelling count as one, as a file does not tell them apart.
---@param names (string|number)[]
---@return pacile.Matrix
function digest.names(names)
  local texts = {}
  for index, name in ipairs(names) do
    texts[index] = type(name) == "number" and core.format_number(name + 0.0) or name
  end
  return core.digest.add_texts(core.matrix.zeros(#names, 1), texts)
end

---For each row, the number of the first row with the same digest.
---@param digests pacile.Matrix
---@return number[]
function digest.first_copies(digests)
  return core.digest.first_copies(digests):column(1)
end

---@param digests pacile.Matrix
---@return integer[] the first row with each different digest
function digest.distinct_rows(digests)
  local rows = {}
  for row, first in ipairs(digest.first_copies(digests)) do
    rows[#rows + 1] = first == row and row or nil
  end
  return rows
end

---A generator that depends on the rows as well as the seed.
---@param digests pacile.Matrix
---@param seed integer
---@return pacile.Rng
function digest.rng(digests, seed)
  return core.rng.new(core.rng.new(seed):integer(0, math.maxinteger) ~ core.digest.total(digests))
end

return digest
