-- pc_link_row in an exported model, operation for operation. Each writes to `means`, which may be the scores.
local exp, links = math.exp, {}

function links.identity(scores)
  return scores
end

function links.logistic(scores, means)
  for index = 1, #scores do
    means[index] = 1 / (1 + exp(math.min(-scores[index], 700)))
  end
  return means
end

function links.exponential(scores, means)
  for index = 1, #scores do
    means[index] = exp(math.min(scores[index], 700))
  end
  return means
end

function links.softmax(scores, means)
  local top, sum = -math.huge, 0
  for index = 1, #scores do
    top = math.max(top, scores[index])
  end
  for index = 1, #scores do
    means[index] = exp(scores[index] - top)
    sum = sum + means[index]
  end
  for index = 1, #scores do
    means[index] = means[index] * (1 / sum)
  end
  return means
end

return links
