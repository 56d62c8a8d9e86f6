-- UTF-8, for versions of Lua that have no library for it. A byte that starts no character is minus its value.
local byte, char, floor = string.byte, string.char, math.floor

local utf8 = {}

local LEAST_OF_LENGTH, LEAD_OF_LENGTH = { 0, 0x80, 0x800, 0x10000 }, { 0, 0xC0, 0xE0, 0xF0 }

---@param text string
---@param place integer
---@return integer code
---@return integer bytes
function utf8.decode(text, place)
  local lead = byte(text, place)
  if lead < 0xC0 or lead >= 0xF8 then
    return lead < 0x80 and lead or -lead, 1
  end
  local count = lead < 0xE0 and 2 or lead < 0xF0 and 3 or 4
  local code = lead - LEAD_OF_LENGTH[count]
  for offset = 1, count - 1 do
    local following = byte(text, place + offset)
    if not following or following < 0x80 or following >= 0xC0 then
      return -lead, 1
    end
    code = code * 64 + following - 0x80
  end
  if code < LEAST_OF_LENGTH[count] or code > 0x10FFFF or code >= 0xD800 and code <= 0xDFFF then
    return -lead, 1
  end
  return code, count
end

---@param code integer
---@return string
function utf8.encode(code)
  local count, tail = code < 0x80 and 1 or code < 0x800 and 2 or code < 0x10000 and 3 or 4, ""
  for _ = 2, count do
    tail, code = char(0x80 + code % 64) .. tail, floor(code / 64)
  end
  return char(code < 0 and -code or LEAD_OF_LENGTH[count] + code) .. tail
end

return utf8
