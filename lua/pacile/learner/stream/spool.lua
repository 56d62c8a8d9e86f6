-- Plain values and matrices in a temporary file. The file has no name, so it goes away however the process ends.
local core = require "pacile.core"
local files = require "pacile.support.files"
local packing = require "pacile.support.packing"
local refusal = require "pacile.read.refusal"

local spool = {}

---@alias pacile.SpoolRecord { offset: integer, size: integer } the size is without its large matrices

---@class pacile.Spool
---@field package file? file* opened by the first record
local Spool = {}
Spool.__index = Spool

local function folder()
  local named = os and os.getenv and os.getenv("TMPDIR")
  return named ~= "" and named or "/tmp"
end

local function expect(result, problem)
  return result or refusal.throw(("the temporary file in %s failed: %s; TMPDIR can name another folder"):format(
    folder(), problem or "it is cut short"))
end

---@param record pacile.SpoolRecord
---@param value any of the shape that it had
function Spool:replace(record, value)
  local matrices = {}
  local bytes = packing.pack(value, matrices)
  expect(self.file:seek("set", record.offset))
  expect(self.file:write(bytes))
  for _, matrix in ipairs(matrices) do
    expect(core.file.write_cells(self.file, matrix))
  end
  record.size = #bytes
end

---@param value any
---@return pacile.SpoolRecord
function Spool:add(value)
  if not self.file then
    files.require_access("a stream's temporary file")
    self.file = expect(files.temporary(folder()))
    self.file:setvbuf("no")
  end
  local record = { offset = expect(self.file:seek("end")), size = 0 }
  self:replace(record, value)
  return record
end

---@param record pacile.SpoolRecord
---@return any
function Spool:read(record)
  expect(self.file:seek("set", record.offset))
  local bytes, problem = self.file:read(record.size)
  return packing.unpack(expect(bytes and #bytes == record.size and bytes, problem), function(rows, columns)
    return expect(core.file.read_cells(self.file, rows, columns))
  end)
end

function Spool:close()
  if self.file then
    self.file:close()
  end
  self.file = nil
end

---@return pacile.Spool
function spool.new()
  return setmetatable({}, Spool)
end

return spool
