-- Eight states at once give the bytes that one gives alone. The last two fits are large enough for BLAS's
-- threads, in its own routines and in ours.
local WORK = [[
  local tour = require "tests.support.tour"
  local learner, data = require("pacile").learner, tour.labelled(400, 80)
  local text = tour.run() .. learner.kernel_ridge({}):fit(data):encode()
    .. learner.stochastic_search({ steps = 5 }):fit(data):encode()
  return require("pacile.core").codec.to_base64(text)
]]

local together = { host.run_in_threads(8, WORK) }
local alone = host.run_in_threads(1, WORK)
for thread = 1, 8 do
  assert(together[thread] == alone, "a thread's results differ")
end
return "threads: 8 states agree with one alone"
