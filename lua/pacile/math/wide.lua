-- Sparse rows whose largest index is far above the number of columns in use, as hashed features are.
local core = require "pacile.core"

local matrix = core.matrix

local wide = {}

-- A dense row of this many cells is small enough to keep.
local NARROW = 1 << 16

---The columns in use, if they are few among very many.
---@param x pacile.Matrix
---@return integer[]?
function wide.few_in_use(x)
  local _, width = x:shape()
  local used = x:is_sparse() and width > NARROW and matrix.used_columns(x)
  return used and #used < width / 2 and used or nil
end

---Each column's mean. The row is sparse if few columns are in use.
---@param x pacile.Matrix
---@return pacile.Matrix
function wide.column_means(x)
  local used = wide.few_in_use(x)
  if used then
    return matrix.place_columns(wide.column_means(x:select_columns(used)), used, (select(2, x:shape())))
  end
  local means = select(2, x:shape()) > 0 and x:column_means() or matrix.zeros(1, 0)
  -- Where a sum overflows, the slower way does not.
  return means:norm() < math.huge and means or (core.features.summarize(x))
end

return wide
