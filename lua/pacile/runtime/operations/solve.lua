-- L⁻¹ x in an exported model. `lower` is the lower triangle of L, row by row.
return function(operation)
  local lower = operation.lower
  return function(x, solved)
    local base = 0
    for row = 1, #x do
      local rest = x[row]
      for column = 1, row - 1 do
        rest = rest - lower[base + column] * solved[column]
      end
      base = base + row
      solved[row] = rest / lower[base]
    end
    return solved
  end
end
