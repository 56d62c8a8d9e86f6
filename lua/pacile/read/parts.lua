-- Rows as the scanner gave them, until they are assembled as x and y.
local catch = require "pacile.support.catch"
local core = require "pacile.core"
local limits = require "pacile.read.limits"

---A list of matrices and blocks, with a column for each column of the file.
---@class pacile.ScannedRows
---@field [integer] pacile.Matrix|pacile.RowBlock
---@field rows integer
---@field texts table<pacile.Column, string[]> of the captured columns
---@field coded? { rows: integer, values: number[] } the first rows have a quantity as codes for these values
---@field block? pacile.RowBlock the last part, while it has room
---@field package filled integer its rows so far
---@field package gathered? boolean some part is a block
local Parts = {}
Parts.__index = Parts

-- Once this share of the expected rows is there, they move to a block with room for all, in which x can then be made.
local SEEN_SHARE, SPARE_SHARE = 1 / 8, 1 / 32

-- Many small matrices leave holes in the heap that no later matrix fits, so the file would be held twice for good.
-- Allocators map a block of this size by itself, and give it back.
local BLOCK_CELLS = 9 << 19

---@param self pacile.ScannedRows
---@param scanner pacile.Scanner
local function gather(self, scanner, capacity)
  local block = scanner:new_block(capacity)
  for place = 1, block and #self or 0 do
    ---@cast block pacile.RowBlock
    block:append(self[place] --[[@as pacile.Matrix]])
    self[place] = nil
  end
  return block
end

---Starts a block for the rows to come, if that pays.
---@param scanner pacile.Scanner
---@param to_come number a guess
---@param is_measured boolean it comes from the size of the file
function Parts:expect(scanner, to_come, is_measured)
  if self.block or to_come < 1 then
    return
  end
  local width, expected = select(2, self[1]:shape()), self.rows + to_come
  local capacity = math.min(math.ceil(expected * (1 + SPARE_SHARE)), limits.rows)
  if is_measured and not self.gathered and catch(core.check_memory, 8.0 * capacity * width, "the rows") then
    self.block, self.filled = self.rows >= SEEN_SHARE * expected and gather(self, scanner, capacity) or nil, self.rows
  elseif to_come * width >= BLOCK_CELLS then
    self.block, self.filled = scanner:new_block(math.max(BLOCK_CELLS // width, 1)), 0
  end
  self[#self + 1], self.gathered = self.block, self.gathered or self.block ~= nil
end

---@param part pacile.Matrix|pacile.RowBlock new rows, or the block that they went to
---@param columns table<pacile.Column, boolean> those that are captured
---@param captures table<integer, string[]>
---@return integer count of the new rows
function Parts:add(part, columns, captures)
  local count = part:shape()
  if part == self.block then
    count, self.filled = count - self.filled, count
  else
    self[#self + 1], self.block = part, nil
  end
  for column in next, columns do
    local texts, captured = self.texts[column] or {}, captures[column.index] or {}
    for row = 1, count do
      texts[self.rows + row] = captured[row] or ""
    end
    self.texts[column] = texts
  end
  self.rows = self.rows + count
  return count
end

---@return pacile.ScannedRows
return function()
  return setmetatable({ rows = 0, filled = 0, texts = {} }, Parts)
end
