-- Does a model that is trained for a loss beat the Hamming model on that loss?
local pacile = require "pacile"

local comparisons = {
  { set = "enron", loss = "f1" },
  { set = "yeast", loss = "f1" },
  { set = "emotions", loss = "zero_one" },
  { set = "scene", loss = "zero_one" },
}

-- Certifies both models on three quarters of the rows. Returns the named loss of the model that was trained for it
-- and of the Hamming model on the last quarter, and the first one's certificate.
function comparisons.run(data, name, seed)
  local train, test = pacile.split.random(data, { seed = seed })
  local _, labels = data.y:shape()
  local loss = pacile.loss[name] { labels = labels }
  local own, certificate = pacile.certify(train, { loss = loss, seed = seed })
  local hamming = pacile.certify(train, { seed = seed })
  local accuracy = name == "f1" and pacile.metrics.example_f1 or pacile.metrics.subset_accuracy
  return 1 - accuracy(own:predict(test.x), test.y), 1 - accuracy(hamming:predict(test.x), test.y), certificate.bound
end

return comparisons
