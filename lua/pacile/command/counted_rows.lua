-- Which of a file's first rows a monitor has counted before: it may be the same file again, or a log that has grown,
-- with some old lines corrected, added or dropped.
local core = require "pacile.core"

local counted = {}

local BLOCKS, MOST_FILES, DIGESTS, BASE = 32, 64, 1 << 53, 0x9E3779B97F4A7C15

---@class pacile.CountedFile
---@field rows integer
---@field digest integer of all its rows
---@field blocks? integer[] digests of equal blocks of rows, from the end backwards

---Rabin and Karp's rolling hash.
---@param digests pacile.Matrix
---@param length integer
---@return fun(last: integer): integer a digest of so many rows in their order, up to the last
local function rolling(digests, length)
  local prefixes, shift = { [0] = 0 }, 1
  for row = 1, digests:shape() do
    prefixes[row] = prefixes[row - 1] * BASE + math.tointeger(digests:get(row, 1))
    shift = row <= length and shift * BASE or shift
  end
  return function(last)
    return (prefixes[last] - prefixes[last - length] * shift) % DIGESTS
  end
end

---@param file { rows: integer }
---@return integer
local function block_rows(file)
  return math.max(1, file.rows // BLOCKS)
end

---@param digests pacile.Matrix of a file's rows
---@return pacile.CountedFile
local function record_of(digests)
  local file = { rows = digests:shape(), digest = core.digest.total(digests), blocks = {} }
  local digest_to = rolling(digests, block_rows(file))
  for block = 1, math.min(BLOCKS, file.rows) do
    file.blocks[block] = digest_to(file.rows - (block - 1) * block_rows(file))
  end
  return file
end

---Each block that is found says where the earlier file would end. A quarter of them must agree.
---@param file pacile.CountedFile
---@param digests pacile.Matrix
---@return integer
local function end_of(file, digests)
  local length, behind, votes, best = block_rows(file), {}, { [0] = 0 }, 0
  for block, own in ipairs(file.blocks or {}) do
    -- A block that recurs could be anywhere.
    behind[own] = behind[own] == nil and (block - 1) * length
  end
  local digest_to = rolling(digests, length)
  for row = length, digests:shape() do
    local rest = behind[digest_to(row)]
    if rest then
      votes[row + rest] = (votes[row + rest] or 0) + 1
      best = votes[row + rest] > votes[best] and row + rest or best
    end
  end
  return votes[best] >= math.max(2, #(file.blocks or {}) / 4) and math.min(best, (digests:shape())) or 0
end

---Notes a file in a monitor's state.
---@param watch pacile.Watch
---@param digests pacile.Matrix of its rows
---@param may_coincide fun(rows: integer): boolean whether so many new rows could equal earlier ones by chance
---@return integer rows at its start that were counted before
function counted.note(watch, digests, may_coincide)
  local last, files = watch.last_file, watch.earlier_files or {}
  local skipped = last and not may_coincide(last.rows) and end_of(last, digests) or 0
  files[#files + 1] = last and { rows = last.rows, digest = last.digest }
  for _, file in ipairs(files) do
    if file.rows > skipped and file.rows <= digests:shape() and not may_coincide(file.rows)
      and core.digest.total(core.matrix.slice(digests, 1, file.rows)) == file.digest then
      skipped = file.rows
    end
  end
  if skipped < digests:shape() then
    watch.last_file = record_of(digests)
  else
    files[#files] = nil
  end
  watch.earlier_files = files[1] and table.move(files, math.max(1, #files - MOST_FILES + 1), #files, 1, {})
  return skipped
end

return counted
