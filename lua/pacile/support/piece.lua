-- A part of an exported model: a module of plain Lua 5.1, and the data that it is built from.
-- The module returns a function, which the exported file calls once with the data. What that gives stands in the
-- piece's place, so pieces may hold pieces. A module may require others like it, which are joined too.
local piece = {}

---@class pacile.Piece
---@field module string
---@field data table numbers, strings, booleans, pieces and tables of them. A matrix becomes its cells, row by row

local MARK = {}

---@param module string one of `pacile.runtime`
---@param data? table
---@return pacile.Piece
function piece.new(module, data)
  return setmetatable({ module = module, data = data or {} }, MARK)
end

---@param value any
---@return boolean
function piece.is(value)
  return rawequal(getmetatable(value), MARK)
end

return piece
