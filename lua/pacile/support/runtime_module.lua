-- A part of an exported model: one of the modules in pacile.runtime, and the data that it is built from.
-- The module returns a function, which the exported file calls once with the data. What that gives stands in its
-- place, so the data may hold further runtime modules. Those that a module requires are carried too.
local runtime_module = {}

---@class pacile.RuntimeModule
---@field module string
---@field data table plain values, runtime modules and tables of them. A matrix becomes its cells, row by row

local MARK = {}

---@param module string one of `pacile.runtime`
---@param data? table
---@return pacile.RuntimeModule
function runtime_module.new(module, data)
  return setmetatable({ module = module, data = data or {} }, MARK)
end

---@param value any
---@return boolean
function runtime_module.is(value)
  return rawequal(getmetatable(value), MARK)
end

return runtime_module
