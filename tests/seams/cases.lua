-- The cases of every file in tests/seams/cases. Between them they must use each implementation of each seam.
--   name, data
--   learner, settings   a name in pacile.learner, and its settings; or
--   make                a function that gives the model
--   given               the options that loading needs, if any
--   row                 from a row's number to what `answer` takes; its features by default
local pacile = require "pacile"
local scratch = require "tests.support.scratch"

local cases = {}
for name in scratch.run("ls tests/seams/cases"):gmatch("([%w_]+)%.lua") do
  for _, case in ipairs(require("tests.seams.cases." .. name)) do
    local fitted
    function case.model()
      fitted = fitted or case.make and case.make() or pacile.learner[case.learner](case.settings):fit(case.data)
      return fitted
    end
    case.row = case.row or function(row)
      return case.data.x:row(row)
    end
    cases[#cases + 1] = case
  end
end

-- The names of a registry that no case uses. `used` lists those of one case.
function cases.unused(registry, used)
  local seen, unused = {}, {}
  for _, case in ipairs(cases) do
    for _, name in ipairs(used(case)) do
      seen[name] = true
    end
  end
  for key, kind in pairs(registry) do
    local name = type(key) == "string" and key or kind.name
    unused[#unused + 1] = not seen[name] and name or nil
  end
  table.sort(unused)
  return unused
end

return cases
