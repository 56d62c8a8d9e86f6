-- Nyström features in an exported model. `lower` is the factor's lower triangle, row by row.
return function(step)
  local lower = step.lower
  return function(x)
    local values, base = step.kernel_values(x), 0
    for row = 1, #values do
      local rest = values[row]
      for column = 1, row - 1 do
        rest = rest - lower[base + column] * values[column]
      end
      base = base + row
      values[row] = rest / lower[base]
    end
    return values
  end
end
