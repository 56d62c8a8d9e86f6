-- What Lua 5.3, 5.4 and 5.5 do differently, done one way. Every difference in Lua is here.
local compat = {}

local function close_and_return(resource, succeeded, ...)
  if resource then
    resource:close()
  end
  if not succeeded then
    error((...), 0)
  end
  return ...
end

---Calls action(resource, ...), and closes the resource whether that returns or raises: 5.3 has no `<close>`.
---The action may yield.
---@param resource any anything with a `close` method, or nil
---@param action function
---@param ... any
---@return any ...
function compat.closing(resource, action, ...)
  return close_and_return(resource, pcall(action, resource, ...))
end

local ACCEPTS_SURROGATES = utf8.len("\237\160\128") ~= nil

---5.3's `utf8.len` lets surrogates through.
---@param text string
---@return boolean
function compat.is_utf8(text)
  return utf8.len(text) ~= nil and not (ACCEPTS_SURROGATES and text:find("\237[\160-\191]"))
end

return compat
