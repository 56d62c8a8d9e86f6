-- An exported model's `answer`.
local function filled(x, fill)
  local columns, values, cells = x.columns, x.values or x, {}
  for index = 1, #values do
    local cell = values[index]
    cells[index] = cell == cell and cell or fill[columns and columns[index] or index] + 0.0
  end
  return columns and { width = x.width, columns = columns, values = cells } or cells
end

return function(model)
  local read, fill, score, decide = model.read, model.fill, model.score, model.decide
  local function answer(row, row_after_self)
    -- Users of the library write model:answer(row).
    if row_after_self ~= nil and type(row) == "table" and row.answer == answer then
      row = row_after_self
    end
    local raw, warning = read(row)
    local output = decide(score(filled(raw.x, fill), raw), raw)
    if warning then
      return output, warning
    end
    return output
  end
  return answer
end
