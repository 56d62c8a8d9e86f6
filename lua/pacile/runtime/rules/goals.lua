-- The rules of threshold.lua, set.lua, interval.lua and abstain.lua in an exported model.
local spread_at = require "pacile.runtime.rules.spread"
local vector = require "pacile.runtime.math.vector"

-- The same as in interval.lua.
local SLACK = 1e-12

local kinds, confidences = {}, {}

function kinds.threshold(rule, scores, threshold)
  local chances, positive = rule.chances(scores), rule.positive
  if not positive then
    for label = 1, #chances do
      chances[label] = chances[label] >= threshold and 1 or 0
    end
    return rule.in_words(chances)
  end
  local best = positive == 1 and 2 or 1
  for class = best + 1, #chances do
    best = class ~= positive and chances[class] > chances[best] and class or best
  end
  return rule.in_words(chances[positive] >= threshold and positive or best)
end

function kinds.set(rule, scores, threshold)
  local chances, guess, names = rule.chances(scores), rule.decode(scores), {}
  local by_class = not rule.first_subgroup and rule.thresholds or {}
  for class = 1, #chances do
    if class == guess or chances[class] >= (by_class[class] or threshold) then
      names[#names + 1] = rule.in_words(class)
    end
  end
  return names
end

local function as_list(guess)
  return type(guess) == "number" and { guess } or guess
end

function kinds.interval(rule, scores, threshold)
  local intervals = {}
  for column, middle in ipairs(as_list(rule.decode(scores))) do
    local size = spread_at(rule.spread[column], middle)
    local reach = -threshold * size + SLACK * (math.abs(middle) + size)
    intervals[column] = { middle - reach, middle + reach, low = middle - reach, high = middle + reach }
  end
  return #intervals == 1 and intervals[1] or rule.in_words(intervals)
end

function confidences.loss(rule, scores, guess)
  return rule.confidence_of(scores, guess)
end

function confidences.class(rule, scores, guess)
  return rule.chances(scores)[guess]
end

function confidences.labels(rule, scores, guess)
  local wrong, sizes = 0, 0
  for label, chance in ipairs(rule.chances(scores)) do
    wrong, sizes = wrong + math.abs(chance - guess[label]), sizes + chance + guess[label]
  end
  return -wrong, sizes
end

function confidences.overlap(rule, scores, guess)
  local minus_wrong, sizes = confidences.labels(rule, scores, guess)
  return minus_wrong / math.max(1, sizes)
end

function confidences.spread(rule, _, guess)
  local sum = 0
  for column, middle in ipairs(as_list(guess)) do
    sum = sum - spread_at(rule.spread[column], middle)
  end
  return sum
end

-- The ψ of classes are listed one after another.
function confidences.embedding(rule, scores, guess)
  if not rule.embedded then
    return rule.confidence_of(scores, guess)
  end
  local sum = 0
  for place = 1, #scores do
    sum = sum - rule.embedded[(guess - 1) * #scores + place] * scores[place]
  end
  return sum
end

function kinds.abstain(rule, scores, threshold)
  local guess = rule.decode(scores)
  if confidences[rule.confidence](rule, scores, guess) < threshold then
    return nil
  end
  return rule.in_words(guess)
end

local function threshold_for(rule, raw)
  local x = rule.first_subgroup and vector.dense((raw.inner or raw).x)
  for place = 1, x and #rule.thresholds or 0 do
    if x[rule.first_subgroup + place - 1] == 1 then
      return rule.thresholds[place]
    end
  end
  return rule.threshold
end

return function(rule)
  local decide = rule.decide or function(scores, threshold)
    return kinds[rule.kind](rule, scores, threshold)
  end
  return function(scores, raw)
    return decide(scores, threshold_for(rule, raw))
  end
end
