-- The end of a linear head in an exported model: from predicted targets to rounded scores.
local fail = require "pacile.runtime.fail"
local vector = require "pacile.runtime.math.vector"

return function(head)
  local basis, offset = head.basis, head.offset
  return function(targets)
    local scores = basis and basis(targets) or targets
    for index = 1, #scores do
      local score = offset and scores[index] + offset[index] or scores[index]
      if score - score ~= 0 then
        fail.with("a row is too large for the model: its scores are not finite")
      end
      scores[index] = score
    end
    return head.rounds and vector.round(scores) or scores
  end
end
