-- Sorts rows into buckets by their draws, so that each bucket is a uniform sample whatever the order of the files.
-- A bucket's parts wait in memory until there are enough of them to store as one block.
local buckets = {}

---@class pacile.Buckets
---@field blocks any[][] what `store` returned, for each bucket
---@field package waiting any[][]
---@field package bytes number[]
---@field package block_bytes number
---@field package store fun(parts: any[]): any
local Buckets = {}
Buckets.__index = Buckets

---@param self pacile.Buckets
---@param bucket integer
local function flush(self, bucket)
  if self.waiting[bucket][1] then
    table.insert(self.blocks[bucket], (self.store(self.waiting[bucket])))
    self.waiting[bucket], self.bytes[bucket] = {}, 0
  end
end

---@param draws number[] from [0, 1), for each row
---@param row_bytes number
---@param pick fun(rows: integer[]): any makes a part
function Buckets:add(draws, row_bytes, pick)
  local count, rows_of = #self.blocks, {}
  for bucket = 1, count do
    rows_of[bucket] = {}
  end
  -- The leading digits of a draw may have chosen a sample, so the later ones choose the bucket.
  for row, draw in ipairs(draws) do
    local rows = rows_of[draw * 2 ^ 53 % count + 1]
    rows[#rows + 1] = row
  end
  for bucket, rows in ipairs(rows_of) do
    if rows[1] then
      table.insert(self.waiting[bucket], (pick(rows)))
      self.bytes[bucket] = self.bytes[bucket] + #rows * row_bytes
    end
    if self.bytes[bucket] >= self.block_bytes then
      flush(self, bucket)
    end
  end
end

---@return any[][] blocks
function Buckets:finish()
  for bucket in ipairs(self.blocks) do
    flush(self, bucket)
  end
  return self.blocks
end

---@param count integer
---@param budget number the bytes that may wait
---@param store fun(parts: any[]): any
---@return pacile.Buckets
function buckets.new(count, budget, store)
  local self = { blocks = {}, waiting = {}, bytes = {}, block_bytes = budget / count, store = store }
  for bucket = 1, count do
    self.blocks[bucket], self.waiting[bucket], self.bytes[bucket] = {}, {}, 0
  end
  return setmetatable(self, Buckets)
end

return buckets
