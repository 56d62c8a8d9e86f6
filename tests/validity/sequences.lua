-- Sequences whose tokens depend on each other: a state that rarely changes gives the tags, and hints at the words.
local pacile = require "pacile"

local sequences = {}

local POPULATION, SAMPLE, DELTA = 300, 40, 0.05

local source, tokens, tags = pacile.rng(11), {}, {}
for row = 1, POPULATION do
  local inside, was_inside = source:uniform() < 0.5, false
  tokens[row], tags[row] = {}, {}
  for place = 1, source:integer(1, 12) do
    tokens[row][place] = source:uniform() < (inside and 0.6 or 0.4) and "a" or "b"
    tags[row][place] = inside and (was_inside and "I-x" or "B-x") or "O"
    inside, was_inside = inside ~= (source:uniform() < 0.02), inside
  end
end
local everyone = pacile.data.new { tokens = tokens, tags = tags }

local function draw(rng)
  local rows = {}
  for index = 1, SAMPLE do
    rows[index] = rng:integer(1, POPULATION)
  end
  return everyone:select(rows)
end

sequences.holdout = {
  name = "holdout, chain",
  run = function(sample, problem, seed)
    local learner = pacile.learner.chain { loss = problem.loss, passes = 3 }
    return pacile.certify(sample, { learner = learner, delta = DELTA, seed = seed })
  end,
}

sequences.cases = {}
for index, name in ipairs { "token", "span", "sequence" } do
  local title = ("dependent tokens, %s loss, m = %d"):format(name, SAMPLE)
  local problem = { name = title, population = everyone, m = SAMPLE, loss = pacile.loss[name] {}, draw = draw }
  sequences.cases[index] = { problem = problem, method = sequences.holdout }
end

return sequences
