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

local files = require "tests.validity.files"
local pacile = require "pacile"
local simulation = require "tests.validity.simulation"

local trials, part, parts = math.tointeger(arg[1]), math.tointeger(arg[2]), math.tointeger(arg[3])
local valid = true
pacile.set_threads(1)
io.stdout:setvbuf("line")
for index, case in ipairs(simulation.cases) do
  -- Costly cases alternate with cheap ones, so deal them out in pairs.
  if (index // 2) % parts + 1 == part and is_wanted(case.problem.name) then
    local own = math.ceil(trials * (case.share or 1))
    local failures, allowed = simulation.failures(case.problem, case.method.run, own), simulation.allowed(own)
    valid = valid and failures <= allowed
    print(("%-40s %-32s %4d of %d wrong, %d allowed%s"):format(case.problem.name, case.method.name, failures, own,
      allowed, failures > allowed and "  INVALID" or ""))
    if case.problem.slack and case.method == files.cheap then
      local looseness = files.looseness(case.problem, math.ceil(own / 10))
      valid = valid and looseness <= case.problem.slack
      print(("%-40s its bound is %.3f times that with no checks, %s allowed"):format("", looseness, case.problem.slack))
    end
  end
end
os.exit(valid)
