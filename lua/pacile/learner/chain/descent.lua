-- The descent that trains a chain: AdaGrad on one segment of tokens at a time, at a rate that falls to nothing.
local progress = require "pacile.support.progress"

local descent = {}

-- The true tags must win by MARGIN for each error. That makes the weights larger than odds, and SCALE undoes it.
local MARGIN, SCALE = 4, 0.55
local RATE, INITIAL_SQUARES = 0.22, 0.5
-- Each step leaves out this share of the features of a token's context, so that none is relied on.
local DROPOUT = 0.2
-- The rate falls over this last share of the work, which does what averaging the weights would.
local DECAY_SHARE = 0.7
local NEGLIGIBLE_CHANCE, LEAST_GRADIENT, LEAST_WEIGHT = 1e-4, 0.005, 0.01
-- A longer sequence is learnt in segments, so that it takes many steps.
local SEGMENT = 256
local REPORTED_SEGMENTS = 512

---@param counter pacile.ChainCounter of every example
---@return pacile.ChainTrainer
function descent.trainer(counter)
  return counter:trainer(MARGIN, DROPOUT, INITIAL_SQUARES, NEGLIGIBLE_CHANCE, LEAST_GRADIENT)
end

---@alias pacile.Segment { [1]: pacile.ChainExample, [2]: integer, [3]: integer } its first and last token

---@param segments pacile.Segment[] to add to
---@param example pacile.ChainExample
---@param length integer
function descent.add_segments(segments, example, length)
  for first = 1, length, SEGMENT do
    segments[#segments + 1] = { example, first, math.min(first + SEGMENT - 1, length) }
  end
end

---Ten passes, or more over few examples.
---@param segments integer
---@return integer
function descent.default_passes(segments)
  return math.max(10, math.min(5000 // segments, 40))
end

---Learns from each segment once, in a random order.
---@param trainer pacile.ChainTrainer
---@param segments pacile.Segment[]
---@param run { done: integer, total: integer, rng: pacile.Rng, progress?: function } counts the segments of all passes
function descent.pass(trainer, segments, run)
  for _, index in ipairs(run.rng:permutation(#segments)) do
    if run.done % REPORTED_SEGMENTS == 0 then
      progress(run.progress, "training the chain", run.done, run.total)
    end
    local segment, left = segments[index], math.max(1 - run.done / run.total, 0)
    trainer:learn(segment[1], segment[2], segment[3], RATE * math.min(left / DECAY_SHARE, 1))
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
