-- Another model's outputs and scores for one row, in an exported model.
local by_scores = require "pacile.runtime.by_scores"
local vector = require "pacile.runtime.math.vector"

local function cells_of(x, columns, what)
  local cells = {}
  for index, column in ipairs(columns) do
    cells[index] = x[column]
    if x[column] ~= x[column] then
      error("the row has no " .. what, 0)
    end
  end
  return cells
end

local function predicted(head, x)
  local cells, output = cells_of(x, head.predicted, "prediction"), {}
  if not head.places then
    return head.form == "quantity" and #cells == 1 and cells[1] or cells
  end
  for label = 1, head.outputs do
    output[label] = 0
  end
  for index, place in ipairs(head.places) do
    if cells[index] ~= 0 and head.form == "class" then
      return place
    elseif cells[index] ~= 0 then
      output[place] = 1
    end
  end
  return head.form ~= "class" and output or error("the row's prediction is missing, or is no class of the model's", 0)
end

-- Each takes the head, and gives a function: `scores` of the raw row, and the others of its cells.
local parts = {}

function parts.scores(head)
  return function(_, raw)
    local x = vector.dense((raw.inner or raw).x) --[[@as table]]
    if head.output_of then
      x.output = head.output_of(raw)
    end
    return x
  end
end

function parts.confidences(head)
  return function(x)
    local scores = cells_of(x, head.scores, "score")
    return head.form == "class" and #scores == 1 and { scores[1], scores[1] } or scores
  end
end

function parts.decode(head)
  return function(x)
    return x.output or head.form == "value" or head.predicted and predicted(head, x)
      or by_scores(head.form, cells_of(x, head.scores, "score"), head.top)
  end
end

function parts.confidence(head)
  return function(x, guess)
    local score = cells_of(x, head.scores, "score")[head.scores[2] and guess or 1]
    return head.cut and math.abs(score - head.cut) or score
  end
end

return function(head)
  return parts[head.part](head)
end
