-- A batch has an entry for each row: it is a matrix, or a list of Lua values.
local collecting_garbage = require "pacile.support.collecting_garbage"
local core = require "pacile.core"
local report_progress = require "pacile.support.progress"

local batch = {}

-- Cells in the widest matrix of one block of rows.
local BLOCK_CELLS = 1 << 19

---Sets of more labels or classes than this are kept as sparse rows.
batch.MOST_DENSE_LABELS = 256

---@param rows pacile.Answers
---@return integer
function batch.count(rows)
  return type(rows) == "table" and #rows or (rows:shape())
end

---@param rows any
---@param first integer
---@param last integer
---@return any
function batch.slice(rows, first, last)
  if first == 1 and last == batch.count(rows) then
    return rows
  end
  return type(rows) == "table" and table.move(rows, first, last, 1, {}) or core.matrix.slice(rows, first, last)
end

---Some columns, dense. It is the matrix itself if that is what it is already.
---@param x pacile.Matrix
---@param columns integer[]
---@return pacile.Matrix
function batch.dense_columns(x, columns)
  local chosen = (columns[2] or select(2, x:shape()) > 1) and x:select_columns(columns) or x
  return chosen:is_sparse() and chosen:to_dense() or chosen
end

---The whole numbers from first to last.
---@param first integer
---@param last integer
---@return integer[]
function batch.range(first, last)
  local list = {}
  for number = first, last do
    list[number - first + 1] = number
  end
  return list
end

---@generic T, R
---@param list T[]
---@param change fun(entry: T, place: integer): R
---@return R[]
function batch.map(list, change)
  local changed = {}
  for place, entry in ipairs(list) do
    changed[place] = change(entry, place)
  end
  return changed
end

---The places of some numbers, from the lowest to the highest. Equal ones keep their order.
---@param values number[]
---@return integer[]
function batch.order(values)
  return values[1] and core.matrix.order(core.matrix.column(values)) or {}
end

---These rows, in this order.
---@param rows? any a batch; a list may have gaps
---@param chosen integer[]
---@return any
function batch.select(rows, chosen)
  if type(rows) ~= "table" then
    return rows and rows:select_rows(chosen)
  end
  local picked = {}
  for place = 1, rawlen(chosen) do
    picked[place] = rows[rawget(chosen, place)]
  end
  return picked
end

---@param parts any[] batches of one kind
---@return any
function batch.stack(parts)
  if type(parts[1]) ~= "table" then
    return core.matrix.stack(parts)
  end
  local all = {}
  for _, part in ipairs(parts) do
    table.move(part, 1, #part, #all + 1, all)
  end
  return all
end

---The same batch, as sparse rows if it is a wide matrix of mostly zeros.
---@param rows any
---@return any
function batch.compacted(rows)
  local is_wide = core.matrix.is_matrix(rows) and select(2, rows:shape()) > batch.MOST_DENSE_LABELS
  return is_wide and 2 * rows:count_nonzero() < rows:shape() * select(2, rows:shape()) and rows:to_sparse() or rows
end

---Calls `each(first, last)` on blocks of rows, so that wide intermediate matrices stay small, and stacks the results.
---@param rows integer at least 1
---@param width integer of the widest matrix that `each` makes
---@param each fun(first: integer, last: integer): any
---@param progress? pacile.ProgressFunction is called between blocks
---@return any
function batch.in_blocks(rows, width, each, progress)
  local size, parts = math.max(1, BLOCK_CELLS // math.max(width, 1)), {}
  progress = rows > size and collecting_garbage(progress, true) or nil
  for first = 1, rows, size do
    report_progress(first > 1 and progress or nil, "measuring the loss", first - 1, rows)
    parts[#parts + 1] = each(first, math.min(first + size - 1, rows))
  end
  return #parts == 1 and parts[1] or batch.stack(parts)
end

return batch
