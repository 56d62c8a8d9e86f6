-- Saved files with changed content and a right checksum, made from the format's description alone.
local json = require "tests.support.json"

local forge = {}

local DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

function forge.base64(bytes)
  return (bytes:gsub("..?.?", function(group)
    local bits, text = (">I3"):unpack(group .. "\0\0"), ""
    for place = 0, #group do
      local digit = bits >> 18 - 6 * place & 63
      text = text .. DIGITS:sub(digit + 1, digit + 1)
    end
    return text .. ("="):rep(3 - #group)
  end))
end

-- A dense matrix as a file holds it.
function forge.matrix(x)
  local rows, columns = x:shape()
  return { rows = rows, columns = columns, cells = forge.base64(x:pack()) }
end

-- FNV-1a, in 64 bits.
local function checksum(text)
  local hash = 0xCBF29CE484222325
  for place = 1, #text do
    hash = (hash ~ text:byte(place)) * 0x100000001B3
  end
  return ("%016x"):format(hash)
end

-- The text of a saved file after `change` has been at its content.
function forge.changed(text, change)
  local document = json.decode(text)
  change(document.content)
  document.checksum = nil
  document.checksum = checksum(json.encode(document))
  return json.encode(document)
end

return forge
