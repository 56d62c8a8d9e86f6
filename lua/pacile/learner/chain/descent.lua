-- The descent that trains a chain: AdaGrad on one stretch of tokens at a time, at a rate that falls to nothing.
local progress = require "pacile.support.progress"

local descent = {}

-- The true tags must win by MARGIN for each error. That makes the weights larger than odds, and SCALE undoes it.
local MARGIN, SCALE = 4, 0.55
local RATE, CAUTION = 0.22, 0.5
-- Each step leaves out this share of the features of a token's context, so that none is relied on.
local DROPOUT = 0.2
-- The rate falls over this last share of the work, which does what averaging the weights would.
local FALL = 0.7
local NEGLIGIBLE_CHANCE, FLAT_SLOPE, LEAST_WEIGHT = 1e-4, 0.005, 0.01
-- A longer sequence is learnt in stretches, so that it takes many steps.
local STRETCH = 256
local REPORTED_STRETCHES = 512

---@param census pacile.ChainCensus of every example
---@return pacile.ChainTrainer
function descent.trainer(census)
  return census:trainer(MARGIN, DROPOUT, CAUTION, NEGLIGIBLE_CHANCE, FLAT_SLOPE)
end

---@alias pacile.Stretch { [1]: pacile.ChainExample, [2]: integer, [3]: integer } its first and last token

---@param stretches pacile.Stretch[] to add to
---@param example pacile.ChainExample
---@param length integer
function descent.add_stretches(stretches, example, length)
  for first = 1, length, STRETCH do
    stretches[#stretches + 1] = { example, first, math.min(first + STRETCH - 1, length) }
  end
end

---Ten passes, or more over few examples.
---@param stretches integer
---@return integer
function descent.default_passes(stretches)
  return math.max(10, math.min(5000 // stretches, 40))
end

---Learns from each stretch once, in a random order.
---@param trainer pacile.ChainTrainer
---@param stretches pacile.Stretch[]
---@param run { done: integer, total: integer, rng: pacile.Rng, progress?: function } counts the stretches of all passes
function descent.pass(trainer, stretches, run)
  for _, index in ipairs(run.rng:permutation(#stretches)) do
    if run.done % REPORTED_STRETCHES == 0 then
      progress(run.progress, "training the chain", run.done, run.total)
    end
    local stretch, left = stretches[index], math.max(1 - run.done / run.total, 0)
    trainer:learn(stretch[1], stretch[2], stretch[3], RATE * math.min(left / FALL, 1))
    run.done = run.done + 1
  end
end

---@param trainer pacile.ChainTrainer
---@return { packed: string, number_weights: pacile.Matrix, transitions: pacile.Matrix }
function descent.weights(trainer)
  local _, number_weights, transitions = trainer:weights()
  return {
    packed = trainer:pack(SCALE, LEAST_WEIGHT),
    number_weights = number_weights:scale(SCALE),
    transitions = transitions:scale(SCALE),
  }
end

return descent
