-- A training loop of one's own: momentum on Equation 31, with a schedule that warms up and then decays.
local pacile = require "pacile"

local rng, loss = pacile.rng(1), pacile.loss.hamming { labels = 3 }
local x = rng:normal(500, 8)
local y = loss:decode(x * rng:normal(8, loss.dimension))
local objective = pacile.estimator.exact { x = x, targets = loss:embed(y), std = 0.05, lambda = 0.01 }

local function schedule(step)
  return 0.3 * math.min(step / 10, math.sqrt(10 / step))
end

local w = pacile.matrix.zeros(loss.dimension, 8)
local gradient, velocity = w:copy(), w:copy()
for step = 1, 200 do
  objective:evaluate(w, gradient)
  w:add_scaled(velocity:scale(0.8):add_scaled(gradient), -schedule(step))
end

local _, report = pacile.optimize.lbfgs(objective, w * 0)
print(("own loop: %.8f\nL-BFGS:   %.8f"):format(objective:evaluate(w), report.objective))
