-- States come and go, each on a thread that ends with it. This state never loads the module, so nothing else
-- keeps it mapped. The runner checks that each state gives back all its memory.
local CYCLES = 500
local VISIT = [[
  local x = require("pacile").rng(1):normal(200, 200)
  return (x * x):sum()
]]

local first = host.run_in_threads(1, VISIT)
for cycle = 2, CYCLES do
  if cycle % 25 == 0 then
    assert(host.run_in_threads(1, VISIT) == first)
  else
    assert(host.run_in_threads(1, "return require('pacile').matrix.identity(3):sum()") == "3.0")
  end
end
return ("cycles: %d of open, require and close"):format(CYCLES)
