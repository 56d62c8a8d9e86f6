-- Digests of a data set's rows: they seed a split, find copies, and let a model recognise what it learnt from.
local answers = require "pacile.data.answers"
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local inputs = require "pacile.data.inputs"
local plain_values = require "pacile.support.plain_values"

local digest = {}

local ZERO = ("0"):byte()

---@param digests? pacile.Matrix
---@param values any[]
---@param text_of? fun(value: any): string unless they are strings
---@return pacile.Matrix
local function add_values(digests, values, text_of)
  local texts = {}
  for row, value in ipairs(values) do
    texts[row] = text_of and text_of(value) or value
  end
  return core.digest.of_texts(texts, digests)
end

digest.matrix = core.digest.of_rows

---One digest for each row, of all but its answer.
---@param data pacile.Data
---@return pacile.Matrix
function digest.inputs(data)
  local digests, raw = digest.matrix(data.x), dataset.raw(data)
  for _, kind in ipairs(inputs.kinds) do
    for _, column in ipairs(raw[kind.name] or {}) do
      digests = add_values(digests, column, kind.text_of)
    end
  end
  return digests
end

---One digest for each row's answer.
---@param data pacile.Data
---@param digests? pacile.Matrix to add the answers to
---@return pacile.Matrix
function digest.answers(data, digests)
  if type(data.y) == "table" then
    return add_values(digests, data.y, answers.of_data(data).text_of or plain_values.fingerprint)
  end
  return data.y and digest.matrix(data.y, digests) or digests or core.matrix.zeros(data:size(), 1)
end

---One digest for each row, of its inputs and its answer.
---@param data pacile.Data
---@return pacile.Matrix
function digest.rows(data)
  return digest.answers(data, digest.inputs(data))
end

---One digest for each name. A column of numbers can't tell "7" from "007", or "7.5" from "7.50", so nor does this.
---@param names (string|number)[]
---@return pacile.Matrix
function digest.names(names)
  local texts = {}
  for index, name in ipairs(names) do
    texts[index] = type(name) == "number" and core.format_number(name + 0.0)
      or name:byte() == ZERO and name:match("^0+([0-9]+)$")
      or name:byte(-1) == ZERO and name:match("^(%-?[0-9]+%.[0-9]*[1-9])0+$") or name
  end
  return core.digest.of_texts(texts)
end

---@param digests pacile.Matrix
---@return integer[] the first row with each different digest
function digest.distinct_rows(digests)
  local rows = {}
  for row, first in ipairs(core.digest.first_copies(digests):column(1)) do
    rows[#rows + 1] = first == row and row or nil
  end
  return rows
end

---A number from [0, 1) for each of some digests or other whole numbers. Another salt gives independent ones.
digest.draws = core.digest.draws

---A generator that depends on the rows as well as the seed.
---@param total integer a digest of all the rows
---@param seed integer
---@return pacile.Rng
function digest.rng(total, seed)
  return core.rng.new(core.rng.new(seed):integer(0, math.maxinteger) ~ total)
end

return digest
