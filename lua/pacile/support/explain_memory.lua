-- Runs work that may not fit in memory. If it does not, the error says what was being built and how to shrink it.
local core = require "pacile.core"

local function finish(what, advice, succeeded, ...)
  if succeeded then
    return ...
  end
  local problem = ...
  if problem == "not enough memory" then
    -- Hosts know this error by how it ends.
    problem = ("building %s (%s): not enough memory"):format(what, advice)
  elseif core.was_out_of_memory() then
    problem = ("%s, while building %s; %s"):format(problem, what, advice)
  end
  error(problem, 0)
end

---@param what string such as "a forest on 1000 rows"
---@param advice string names a setting
---@param action function
---@param ... any
---@return any ...
return function(what, advice, action, ...)
  core.was_out_of_memory()
  return finish(what, advice, pcall(action, ...))
end
