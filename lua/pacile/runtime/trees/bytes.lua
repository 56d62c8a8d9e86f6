-- Reads the little-endian numbers of saved trees from their base64, in an exported model.
local ALPHABET = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
local floor, DIGITS = math.floor, { [("="):byte()] = 0 }
for place = 1, #ALPHABET do
  DIGITS[ALPHABET:byte(place)] = place - 1
end

---An IEEE 754 number that is finite, from its top 16 bits and the share of them that its other bits make.
local function from_bits(top, rest, fraction_bits, bias)
  local scale = 2 ^ fraction_bits
  local exponent, fraction = floor(top % 32768 / scale), (top % scale + rest) / scale
  local size = exponent == 0 and fraction * 2 ^ (1 - bias) or (1 + fraction) * 2 ^ (exponent - bias)
  return top >= 32768 and -size or size
end

---@param text string
---@param size integer in bytes
return function(text, size)
  local read, done, group = {}, 0, 0

  function read.has_more()
    return done < size
  end

  function read.byte()
    if done % 3 == 0 then
      local first = floor(done / 3) * 4 + 1
      local a, b, c, d = text:byte(first, first + 3)
      group = ((DIGITS[a] * 64 + DIGITS[b]) * 64 + DIGITS[c]) * 64 + DIGITS[d]
    end
    local byte = floor(group / 65536)
    done, group = done + 1, group % 65536 * 256
    return byte
  end

  function read.fixed(count)
    local value, worth = 0, 1
    for _ = 1, count do
      value, worth = value + worth * read.byte(), worth * 256
    end
    return value
  end

  function read.varint()
    local byte = read.byte()
    return byte < 128 and byte or byte - 128 + 128 * read.varint()
  end

  function read.float()
    local rest = read.fixed(2) / 2 ^ 16
    return from_bits(read.fixed(2), rest, 7, 127)
  end

  function read.double()
    local rest = read.fixed(6) / 2 ^ 48
    return from_bits(read.fixed(2), rest, 4, 1023)
  end

  return read
end
