-- Calls each function that works on sequences.
local core = require "pacile.core"
local pacile = require "pacile"

return function()
  local tokens = { { "to", "Oslo", columns = { { "a", "b" } }, numbers = { { 1 }, { 2 } } } }
  local data = pacile.data.new { tokens = tokens, tags = { { "O", "B-place" } } }
  for _, name in ipairs { "token", "span", "sequence" } do
    local model = pacile.learner.chain({ loss = pacile.loss[name] {}, passes = 1, token_features = rawget }):fit(data)
    pacile.metrics.spans(model:predict(data), data.tags, { strict = true })
  end
  local dictionary = core.chain.dictionary()
  local example = dictionary:encode(1, { { "a" } }, nil, nil, { "O" }, { O = 1 })
  dictionary:freeze()
  local counter = core.chain.counter(dictionary, 1, 0)
  counter:add(example)
  local trainer = counter:trainer(0, 0, 1, 0, 0)
  trainer:set_weights(trainer:weights())
  trainer:scores(example)
  local tagger = core.chain.tagger(trainer:pack(1, 0), pacile.matrix.zeros(0, 1))
  core.chain.decoder(tagger, { { 0 } }, { { 1, 1 }, { 1, 1 } }, { { 0, 0, 0, 0 } }, 1):marginals(1, { { "a" } })
  core.chain.are_words({ "a", columns = { { "b" } } }, 1)
end
