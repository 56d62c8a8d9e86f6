-- One row's features in an exported model: a list of numbers, or a sparse row.
-- A sparse row is { width =, columns = {...}, values = {...} }, with no column twice.
local vector = {}

---@param x table
---@return number[]
function vector.dense(x)
  if not x.columns then
    return x
  end
  local cells = {}
  for column = 1, x.width do
    cells[column] = 0.0
  end
  for index, column in ipairs(x.columns) do
    cells[column] = x.values[index]
  end
  return cells
end

---@param x table
---@return integer[] columns
---@return number[] values
---@return integer width
function vector.entries(x)
  if x.columns then
    return x.columns, x.values, x.width
  end
  local columns, values, count = {}, {}, 0
  for column = 1, #x do
    if x[column] ~= 0 then
      count = count + 1
      columns[count], values[count] = column, x[column]
    end
  end
  return columns, values, #x
end

---A row to write, with the same columns as x.
---@param x table
---@param kept number[] it is that row, unless x is sparse
---@return integer[]? columns
---@return number[] values of x
---@return table row
---@return number[] cells of that row
function vector.like(x, kept)
  if not x.columns then
    return nil, x, kept, kept
  end
  local cells = {}
  return x.columns, x.values, { width = x.width, columns = x.columns, values = cells }, cells
end

---@param values number[]
---@return number
function vector.squares(values)
  local sum = 0.0
  for index = 1, #values do
    sum = sum + values[index] * values[index]
  end
  return sum
end

---@param values number[]
---@return number
function vector.largest_size(values)
  local largest, abs = 0.0, math.abs
  for index = 1, #values do
    local size = abs(values[index])
    largest = size > largest and size or largest
  end
  return largest
end

---@param values number[]
---@param count? integer how many to look at
---@return integer
function vector.first_largest(values, count)
  local best = 1
  for index = 2, count or #values do
    best = values[index] > values[best] and index or best
  end
  return best
end

---The places from the largest value to the smallest. Equal ones keep their order.
---@param values number[]
---@param skipped integer values at the start that take no part
---@return integer[] places counted from there
function vector.falling(values, skipped)
  local order = {}
  for place = 1, #values - skipped do
    order[place] = place
  end
  table.sort(order, function(a, b)
    return values[a + skipped] > values[b + skipped] or values[a + skipped] == values[b + skipped] and a < b
  end)
  return order
end

local HEADROOM, LOG_2 = 1.37 * 2 ^ 28, math.log(2)

---Rounds scores in place, exactly as pc_round_rows does, so that ties fall as they do in the library.
---@param scores number[]
---@return number[] scores
function vector.round(scores)
  local size = vector.largest_size(scores) * HEADROOM
  if size >= 2 ^ -1022 and size < math.huge then
    local power = 2 ^ math.min(math.floor(math.log(size) / LOG_2), 1023)
    local large = 1.5 * (power > size and power / 2 or 2 * power <= size and 2 * power or power)
    for index = 1, #scores do
      scores[index] = (scores[index] + large) - large
    end
  end
  return scores
end

return vector
