-- Steps that put others together, in an exported model.
local vector = require "pacile.runtime.math.vector"

local kinds = {}

function kinds.in_turn(data)
  local steps = data.steps
  return function(x, raw)
    for index = 1, #steps do
      local output, anew = steps[index](x, raw)
      x, raw = output, anew or raw
    end
    return x
  end
end

local function join_dense(parts)
  local cells, width = {}, 0
  for _, part in ipairs(parts) do
    for column = 1, #part do
      cells[width + column] = part[column]
    end
    width = width + #part
  end
  return cells
end

local function join_sparse(parts)
  local columns, values, count, width = {}, {}, 0, 0
  for _, part in ipairs(parts) do
    local own_columns, own_values, own_width = vector.entries(part)
    for index = 1, #own_columns do
      columns[count + index], values[count + index] = width + own_columns[index], own_values[index]
    end
    count, width = count + #own_columns, width + own_width
  end
  return { width = width, columns = columns, values = values }
end

function kinds.joined(data)
  local branches = data.branches
  return function(x, raw)
    local parts, join = {}, join_dense
    for index = 1, #branches do
      parts[index] = branches[index](x, raw)
      join = parts[index].columns and join_sparse or join
    end
    return join(parts)
  end
end

local function with_raw_cells(x, raw_x, columns)
  local cells, old = {}, vector.dense(raw_x)
  for place, value in ipairs(vector.dense(x)) do
    cells[place] = columns[place] and old[columns[place]] or value
  end
  return cells
end

function kinds.restart(data)
  return function(x, raw)
    local anew = {}
    for name, input in pairs(raw) do
      anew[name] = input
    end
    anew.x = data.columns and with_raw_cells(x, raw.x, data.columns) or x
    return x, anew
  end
end

return function(data)
  return kinds[data.kind](data)
end
