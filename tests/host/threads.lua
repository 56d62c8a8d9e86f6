-- Eight states at once give the bytes that one gives alone. The last fit is large enough for BLAS's own threads.
local WORK = [[
  local tour = require "tests.support.tour"
  local text = tour.run() .. require("pacile").learner.kernel_ridge({}):fit(tour.labelled(300, 80)):encode()
  return require("pacile.core").codec.to_base64(text)
]]

local together = { host.run_in_threads(8, WORK) }
local alone = host.run_in_threads(1, WORK)
for thread = 1, 8 do
  assert(together[thread] == alone, "a thread's results differ")
end
return "threads: 8 states agree with one alone"
