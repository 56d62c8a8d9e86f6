-- Files in gzip's format.
local scratch = require "tests.support.scratch"

local gzip = {}

-- By the gzip command.
function gzip.packed(text)
  local path = scratch.write(os.tmpname(), text)
  local packed, errors, status = scratch.run("gzip -c " .. scratch.quote(path))
  os.remove(path)
  assert(status == 0, errors)
  return packed
end

local function crc32(text)
  local crc = 0xFFFFFFFF
  for index = 1, #text do
    crc = crc ~ text:byte(index)
    for _ = 1, 8 do
      crc = crc >> 1 ~ (crc & 1) * 0xEDB88320
    end
  end
  return crc ~ 0xFFFFFFFF
end

-- One block without compression, of under 64 kB, for where there is no shell.
function gzip.stored(text)
  return "\31\139\8\0\0\0\0\0\0\3" .. string.pack("<BI2I2", 1, #text, #text ~ 0xFFFF) .. text
    .. string.pack("<I4I4", crc32(text), #text)
end

return gzip
