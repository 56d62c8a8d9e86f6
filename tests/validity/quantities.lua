-- Quantities with heavy tails, where the cap is learnt, and binds.
local pacile = require "pacile"

local rng, x, y = pacile.rng(11), {}, {}
for row = 1, 2000 do
  x[row] = { rng:normal(), rng:normal() }
  y[row] = math.exp(x[row][1] + 1.5 * rng:normal())
end
local problem = { name = "a skewed quantity, m = 80", population = pacile.data.new { x = x, y = y }, m = 80 }

local function by_certify(name, options)
  return {
    problem = problem,
    method = {
      name = name,
      run = function(sample)
        return pacile.certify(sample, options)
      end,
    },
  }
end

return {
  cases = {
    by_certify("holdout", {}),
    by_certify("holdout, cap 1", { loss = pacile.loss.absolute { cap = 1 } }),
    by_certify("pac_bayes", { method = "pac_bayes" }),
  },
}
