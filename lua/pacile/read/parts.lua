-- Rows as the scanner gave them, until they are assembled as x and y.
local core = require "pacile.core"

---A list of matrices with a column for each column of the file.
---@class pacile.ScannedRows
---@field [integer] pacile.Matrix
---@field rows integer
---@field texts table<pacile.Column, string[]> of the captured columns
---@field coded? { count: integer, values: number[] } the first parts have a quantity as codes for these values
---@field package block? pacile.Matrix the last part, while it has room
---@field package filled integer its rows so far
local Parts = {}
Parts.__index = Parts

-- Many small matrices leave holes in the heap that no later matrix fits, so the file would be held twice for good.
-- Allocators map a block of this size by itself, and give it back.
local BLOCK_CELLS = 9 << 19

---Cuts the last block to the rows that it has.
function Parts:close()
  if self.block then
    self[#self], self.block = core.matrix.slice(self.block, 1, self.filled), nil
  end
end

---@param self pacile.ScannedRows
local function keep(self, part, rows_to_come)
  local count, width = part:shape()
  if part:is_sparse() then
    self:close()
  elseif not self.block and rows_to_come * width >= BLOCK_CELLS then
    self.block, self.filled = core.matrix.zeros(BLOCK_CELLS // width, width), 0
    self[#self + 1] = self.block
  end
  local placed = self.block and core.read.place(self.block, self.filled + 1, part) or 0
  self.filled = self.filled + placed
  self.block = self.block and self.filled < self.block:shape() and self.block or nil
  self[#self + 1] = placed == 0 and part or placed < count and core.matrix.slice(part, placed + 1, count) or nil
end

---@param part pacile.Matrix
---@param columns table<pacile.Column, boolean> those that are captured
---@param captures table<integer, string[]>
---@param rows_to_come number a guess
function Parts:add(part, columns, captures, rows_to_come)
  local count = part:shape()
  for column in next, columns do
    local texts, captured = self.texts[column] or {}, captures[column.index] or {}
    for row = 1, count do
      texts[self.rows + row] = captured[row] or ""
    end
    self.texts[column] = texts
  end
  keep(self, part, rows_to_come)
  self.rows = self.rows + count
end

---@return pacile.ScannedRows
return function()
  return setmetatable({ rows = 0, filled = 0, texts = {} }, Parts)
end
