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
local function keep(self, part, count, width)
  if part:is_sparse() or self.rows * width < BLOCK_CELLS // 2 then
    self:close()
    self[#self + 1] = part
    return
  end
  local placed = 0
  while placed < count do
    if not self.block then
      self.block, self.filled = core.matrix.zeros(BLOCK_CELLS // width, width), 0
      self[#self + 1] = self.block
    end
    local fitted = core.read.place(self.block, self.filled + 1, part, placed + 1)
    placed, self.filled = placed + fitted, self.filled + fitted
    self.block = self.filled < self.block:shape() and self.block or nil
  end
end

---@param part pacile.Matrix
---@param columns table<pacile.Column, boolean> those that are captured
---@param captures table<integer, string[]>
function Parts:add(part, columns, captures)
  local count, width = part:shape()
  for column in next, columns do
    local texts, captured = self.texts[column] or {}, captures[column.index] or {}
    for row = 1, count do
      texts[self.rows + row] = captured[row] or ""
    end
    self.texts[column] = texts
  end
  keep(self, part, count, width)
  self.rows = self.rows + count
end

---@return pacile.ScannedRows
return function()
  return setmetatable({ rows = 0, filled = 0, texts = {} }, Parts)
end
