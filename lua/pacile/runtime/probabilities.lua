-- probabilities.lua in an exported model: the chances that the scores estimate, through the calibration's map.
local links = require "pacile.runtime.math.link"

local log = math.log

-- By the loss's name, or its way of listing outputs. Each gives the chance of one class or label.
local estimates = {}

function estimates.multiclass(scores, class)
  return scores[class]
end

function estimates.ordinal(scores, level)
  return scores[level] - (scores[level + 1] or 0)
end

function estimates.hamming(scores, label, data)
  return 0.5 + math.sqrt(data.count) / 2 * (scores[2 * label] - scores[2 * label + 1])
end

estimates.hierarchy = estimates.hamming

function estimates.top_k(scores, label)
  return scores[label + 1]
end

function estimates.f1(scores, label, data)
  local sum = 0.0
  for place = 2 + label, #scores, data.count do
    sum = sum + scores[place]
  end
  return sum
end

function estimates.zero_one(scores, label, data)
  local sum = 0.0
  for place = 1, data.set_count do
    sum = sum + scores[place] * data.sets[(place - 1) * data.count + label]
  end
  return sum
end

-- As pc_squash.
local function squash(chance)
  if chance < 0.01 then
    return 0.01 * 0.01 / (0.02 - chance)
  end
  return chance > 0.99 and 1 - 0.01 * 0.01 / (0.02 - (1 - chance)) or chance
end

local function log_chance(chance)
  return log(chance >= 1e-3 and chance or math.max(1e-3 * 1e-3 / (2e-3 - chance), 2 ^ -1022))
end

return function(data)
  local estimate, count, weights = estimates[data.loss], data.count, data.calibration
  local function of_labels(scores)
    local chances = {}
    for label = 1, count do
      local chance = squash(estimate(scores, label, data))
      local odds = log_chance(chance) - log_chance(1 - chance)
      chances[label] = weights[1] * chance + weights[2] * odds + weights[3]
    end
    return links.logistic(chances, chances)
  end
  local function of_classes(scores)
    local chances = {}
    for class = 1, count do
      local chance = estimate(scores, class, data)
      chances[class] = weights[1] * chance + weights[2] * log_chance(chance)
    end
    return links.softmax(chances, chances)
  end
  return data.exclusive and of_classes or of_labels
end
