-- How tight certificates are on real data: means over seeds 1 to 10. Each limit is a few per cent above the figure
-- in docs/benchmarks.md.
local pacile = require "pacile"
local public_sets = require "tests.support.public_sets"

local it_with_data = public_sets.spec(it, pending)

describe("the mean certificate", function()
  for _, case in ipairs {
    { "emotions", 0.230, kernel = "linear" },
    { "scene", 0.106, kernel = "linear" },
    { "enron", 0.050, kernel = "linear" },
    { "emotions", 0.207, kernel = "auto" },
    { "emotions", 0.258, kernel = "auto", prior_share = 0.1 },
    { "medical", 0.021, kernel = "auto", prior_share = 0.1 },
  } do
    local method = case.prior_share and "pac_bayes" or "holdout"
    it_with_data(("on %s is at most %s, by %s with kernel %s"):format(case[1], case[2], method, case.kernel), function()
      local data, total = public_sets.read(case[1]), 0
      for seed = 1, 10 do
        local options = { seed = seed, kernel = case.kernel, prior_share = case.prior_share }
        total = total + pacile.certify(data, options).certificate.bound
      end
      assert.is_true(total / 10 <= case[2])
    end)
  end
end)
