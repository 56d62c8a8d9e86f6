-- Section 4.4: the loss sets the dimension d of the embedding, and with it N and the penalty of Theorem 10.
-- Hamming has d = 2ℓ + 1, and the 0-1 loss has d of about 2^ℓ. Both learn here from the same rows.
local pacile = require "pacile"

local M, FEATURES = 1000, 10
local rng = pacile.rng(1)

-- Rows of norm 1, whose labels are noisy linear thresholds.
local function draw(m, directions, labels)
  local x = rng:normal(m, FEATURES)
  local y = (x * directions + rng:normal(m, labels) * 0.5):to_table()
  for _, row in ipairs(y) do
    for label, margin in ipairs(row) do
      row[label] = margin > 0 and 1 or 0
    end
  end
  return pacile.data.new { x = pacile.features.normalize({}):fit(x)(x), y = y }
end

local prior = pacile.prior { m = M, alpha = 0.5, t = 0.5, kappa = 1 }

print("labels  loss            N   penalty   share of new rows with a wrong label")
for labels = 2, 10, 2 do
  local directions = rng:normal(FEATURES, labels)
  local train, test = draw(M, directions, labels), draw(2000, directions, labels)
  local subset = pacile.loss.zero_one { labels = labels, outputs = "all" }
  for _, loss in ipairs { pacile.loss.hamming { labels = labels }, subset } do
    local model = pacile.learner.ridge({ loss = loss, lambda = 1 / M, intercept = false }):fit(train)
    local parameters = loss.dimension * FEATURES
    local target_norm = loss:embed(train.y):row_norms():max()
    local penalty = prior:penalty { parameters = parameters, target_norm = target_norm }
    local predictions, wrong = model:predict(test.x), 0
    for row = 1, test:size() do
      wrong = wrong + subset:value(predictions:row(row), test.y:row(row))
    end
    print(("%6d  %-9s %7d %9.2f   %.3f"):format(labels, loss.name, parameters, penalty, wrong / test:size()))
  end
end
