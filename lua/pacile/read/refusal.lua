-- A file that can't be read is no misuse. Readers throw a refusal, and the public functions return its message.
local check = require "pacile.support.check"

local refusal = {}

local Refusal = {}

---Where something is in a file. Lines and columns count from 1.
---@class pacile.Place
---@field line? integer
---@field column? { index: integer, name: string }

---@param file string
---@param place pacile.Place?
---@param text string
---@return string
function refusal.locate(file, place, text)
  local line, column = place and place.line, place and place.column
  local named = column and column.name ~= tostring(column.index) and " (" .. check.show(column.name) .. ")" or ""
  return ("%s%s%s: %s"):format(file, line and ", line " .. line or "",
    column and ", column " .. column.index .. named or "", text)
end

---@param message string
function refusal.throw(message)
  error(setmetatable({ message = message }, Refusal))
end

local function settle(finished, ...)
  if finished then
    return ...
  elseif getmetatable((...)) == Refusal then
    return nil, (...).message
  end
  error((...), 0)
end

---The results of a call, or nil and the message of its refusal. Other errors pass through.
---@param action function
---@param ... any
---@return any, any
function refusal.catch(action, ...)
  return settle(pcall(action, ...))
end

return refusal
