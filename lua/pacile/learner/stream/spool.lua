-- Records in a temporary file. The file has no name, so it goes away however the process ends.
local files = require "pacile.support.files"
local refusal = require "pacile.read.refusal"

local spool = {}

---@alias pacile.SpoolRecord { offset: integer, size: integer }

---@class pacile.Spool
---@field package file? file* opened by the first record
---@field package size integer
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
---@param bytes string as many as it had
function Spool:replace(record, bytes)
  expect(self.file:seek("set", record.offset))
  expect(self.file:write(bytes))
end

---@param bytes string
---@return pacile.SpoolRecord
function Spool:add(bytes)
  if not self.file then
    files.require_access("a stream's temporary file")
    self.file = expect(files.temporary(folder()))
    self.file:setvbuf("no")
  end
  local record = { offset = self.size, size = #bytes }
  self:replace(record, bytes)
  self.size = self.size + #bytes
  return record
end

---@param record pacile.SpoolRecord
---@return string
function Spool:read(record)
  expect(self.file:seek("set", record.offset))
  local bytes, problem = self.file:read(record.size)
  return expect(bytes and #bytes == record.size and bytes, problem)
end

function Spool:close()
  if self.file then
    self.file:close()
  end
  self.file, self.size = nil, 0
end

---@return pacile.Spool
function spool.new()
  return setmetatable({ size = 0 }, Spool)
end

return spool
