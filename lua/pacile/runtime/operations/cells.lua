-- The operations that change each cell of a row, in an exported model.
local links = require "pacile.runtime.math.link"
local vector = require "pacile.runtime.math.vector"

local kinds = {}

function kinds.fill(operation)
  local fill = operation.fill
  return function(x, kept)
    local columns, values, row, cells = vector.like(x, kept)
    for index = 1, #values do
      local cell = values[index]
      cells[index] = cell == cell and cell or fill[columns and columns[index] or index] + 0.0
    end
    return row
  end
end

function kinds.rescale(operation)
  local shift, divisor = operation.shift, operation.divisor
  return function(x, kept)
    local columns, values, row, cells = vector.like(shift and vector.dense(x) or x, kept)
    for index = 1, #values do
      local value = shift and values[index] - shift[index] or values[index]
      cells[index] = divisor and value / divisor[columns and columns[index] or index] or value
    end
    return row
  end
end

function kinds.clip(operation)
  local limit = operation.limit
  return function(x, kept)
    local _, values, row, cells = vector.like(x, kept)
    for index = 1, #values do
      cells[index] = math.max(-limit, math.min(values[index], limit))
    end
    return row
  end
end

local function divide(values, divisor, quotients)
  for index = 1, #values do
    quotients[index] = values[index] / divisor
  end
  return quotients
end

local function norm_of(values)
  local squares = vector.squares(values)
  if squares > 1e-280 and squares < 1e280 then
    return math.sqrt(squares)
  end
  local largest = vector.largest_size(values)
  return largest > 0 and largest * math.sqrt(vector.squares(divide(values, largest, {}))) or 0
end

function kinds.normalize()
  return function(x, kept)
    local _, values, row, cells = vector.like(x, kept)
    local norm = norm_of(values)
    divide(values, norm > 0 and norm or 1, cells)
    return row
  end
end

function kinds.link(operation)
  local link = links[operation.link]
  return function(x, kept)
    return link(vector.dense(x), kept)
  end
end

return function(operation)
  return kinds[operation.kind](operation)
end
