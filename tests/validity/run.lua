-- Usage: run.lua TRIALS PART PARTS [NAME...]
-- Runs every PARTS-th case of the validity simulation, and fails if a certificate is wrong too often.
-- With names, it runs only the cases whose problem has one of them in its own.
local function is_wanted(name)
  for index = 4, #arg do
    if name:find(arg[index], 1, true) then
      return true
    end
  end
  return #arg == 3
end

local pacile = require "pacile"
local simulation = require "tests.validity.simulation"

local trials, part, parts = math.tointeger(arg[1]), math.tointeger(arg[2]), math.tointeger(arg[3])
local allowed, valid = simulation.allowed(trials), true
pacile.set_threads(1)
io.stdout:setvbuf("line")
for index, case in ipairs(simulation.cases) do
  -- Costly cases alternate with cheap ones, so deal them out in pairs.
  if (index // 2) % parts + 1 == part and is_wanted(case.problem.name) then
    local failures = simulation.failures(case.problem, case.method.run, trials)
    valid = valid and failures <= allowed
    print(("%-38s %-32s %4d of %d wrong, %d allowed%s"):format(case.problem.name, case.method.name, failures, trials,
      allowed, failures > allowed and "  INVALID" or ""))
  end
end
os.exit(valid)
