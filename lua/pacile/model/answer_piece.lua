-- An exported model's `answer`.
local function filled(x, fill)
  local cells = {}
  for column = 1, #x do
    local cell = x[column]
    cells[column] = cell == cell and cell or fill[column] + 0.0
  end
  return cells
end

return function(model)
  local read, fill, score, decide = model.read, model.fill, model.score, model.decide
  local function answer(row, row_after_self)
    -- Users of the library write model:answer(row).
    if row_after_self ~= nil and type(row) == "table" and row.answer == answer then
      row = row_after_self
    end
    local raw, warning = read(row)
    local output = decide(score(filled(raw.x, fill), raw))
    if warning then
      return output, warning
    end
    return output
  end
  return answer
end
