-- pcall, except that running out of memory or being interrupted is no fault of the input, and is raised again.

---@param succeeded boolean
---@param ... any
---@return boolean, any ...
local function pass_on(succeeded, ...)
  local problem = not succeeded and ...
  if type(problem) == "string" and (problem:find("not enough memory$") or problem:find("interrupted!$")) then
    error(problem, 0)
  end
  return succeeded, ...
end

---@param action function
---@param ... any
---@return boolean succeeded
---@return any ...
return function(action, ...)
  return pass_on(pcall(action, ...))
end
