-- Read-only objects. Users see the fields and methods that a class lists; the library sees the state behind them.
local check = require "pacile.support.check"

local sealed = {}

---A copy of nested plain tables. Anything with a metatable is shared.
---@generic T
---@param value T
---@param copies? table
---@return T
function sealed.copy(value, copies)
  if type(value) ~= "table" or getmetatable(value) ~= nil then
    return value
  end
  copies = copies or {}
  if not copies[value] then
    local copy = {}
    copies[value] = copy
    for key, item in next, value do
      copy[key] = sealed.copy(item, copies)
    end
  end
  return copies[value]
end

---@class pacile.ClassDefinition
---@field name string in messages, such as "model"
---@field fields? string[] entries of the state that users may read; tables are handed out as copies
---@field computed? table<string, fun(state: any): any> further fields
---@field methods? table<string, function>
---@field describe? fun(state: any): string for `tostring`
---@field advice? string what to do instead of assigning to a field

---@class pacile.Class
---@field new fun(state: table): any
---@field state fun(object: any): any raises unless the object is of this class
---@field validator pacile.Validator accepts the objects of this class

---@param definition pacile.ClassDefinition
---@return pacile.Class
function sealed.class(definition)
  local name, methods = definition.name, definition.methods or {}
  local states = setmetatable({}, { __mode = "k" })
  local getters = check.merge(definition.computed or {})
  for _, field in ipairs(definition.fields or {}) do
    getters[field] = getters[field] or function(state)
      return sealed.copy(state[field])
    end
  end

  local function state_of(object)
    return states[object] or check.fail("expected a %s, not %s (call methods with a colon)", name, check.show(object))
  end

  local metatable = { __name = "pacile." .. name }
  function metatable.__index(object, key)
    local getter = getters[key]
    if getter then
      return getter(state_of(object))
    end
    return methods[key]
  end
  function metatable.__newindex()
    check.fail("a %s can't be changed in place%s", name, definition.advice and "; " .. definition.advice or "")
  end
  function metatable.__tostring(object)
    return definition.describe and definition.describe(state_of(object)) or metatable.__name
  end
  function metatable.__pairs(object)
    local values = {}
    for key, getter in next, getters do
      values[key] = getter(state_of(object))
    end
    return next, values
  end

  return {
    new = function(state)
      local object = setmetatable({}, metatable)
      states[object] = state
      return object
    end,
    state = state_of,
    validator = check.validator("a " .. name, function(value)
      return states[value] ~= nil
    end),
  }
end

return sealed
