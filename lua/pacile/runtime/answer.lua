-- An exported model: its functions of one row, and its certificate.
local vector = require "pacile.runtime.math.vector"

return function(model)
  local read, score, exported = model.read, model.score, { certificate = model.certificate }
  local function of_row(finish, rounds)
    return function(row, row_after_self)
      -- Users of the library write model:answer(row).
      local raw, warning = read(row == exported and row_after_self or row)
      local scores = score(raw)
      local result = finish(rounds and vector.round(scores) or scores, raw)
      if warning then
        return result, warning
      end
      return result
    end
  end
  exported.answer = of_row(model.decide, model.rounds)
  exported.probabilities = model.probabilities and of_row(model.probabilities)
  exported.use = model.use and function(given, given_after_self)
    model.use(given == exported and given_after_self or given)
    return exported
  end
  return exported
end
