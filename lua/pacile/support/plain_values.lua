-- Plain Lua data in a form that survives JSON exactly: integers stay integers, and strings may hold any byte.
local json = require "pacile.support.json"

local plain_values = {}

local MAX_DEPTH = 16
local MAX_PARTS = 10000

---@param bytes string
---@return string
local function escape(bytes)
  return (bytes:gsub("[^ -$&-~]", function(byte)
    return ("%%%02X"):format(byte:byte())
  end))
end

---@param text string
---@return string
local function unescape(text)
  return (text:gsub("%%([0-9A-F][0-9A-F])", function(digits)
    return string.char(tonumber(digits, 16))
  end))
end

-- A scalar is a string that starts with one of these letters.
local WRITERS = {
  boolean = function(value)
    return value and "t" or "f"
  end,
  integer = function(value)
    return ("i%d"):format(value)
  end,
  float = function(value)
    return ("d%d"):format((string.unpack("<i8", string.pack("<d", value))))
  end,
  string = function(value)
    return "s" .. escape(value)
  end,
}
local READERS = {
  t = function()
    return true
  end,
  f = function()
    return false
  end,
  i = function(text)
    return math.tointeger(tonumber(text, 10))
  end,
  d = function(text)
    local bits = tonumber(text, 10)
    return bits and (string.unpack("<d", string.pack("<i8", bits)))
  end,
  s = unescape,
}

---@param value any
---@param depth integer
---@param budget { parts: integer }
---@return any
local function write(value, depth, budget)
  local writer = WRITERS[math.type(value) or type(value)]
  budget.parts = budget.parts - 1
  if writer then
    return writer(value)
  elseif type(value) ~= "table" or getmetatable(value) ~= nil or depth > MAX_DEPTH or budget.parts < 0 then
    return nil
  end
  local written = {}
  for key, item in next, value do
    local name, content = write(key, MAX_DEPTH + 1, budget), write(item, depth + 1, budget)
    if not (name and content) then
      return nil
    end
    written[name] = content
  end
  return written
end

---@param value any
---@return any written nil for functions, userdata, tables with metatables, and very deep or large tables
function plain_values.write(value)
  return write(value, 1, { parts = MAX_PARTS })
end

---@param written any from an untrusted file
---@return any value nil if it is damaged
function plain_values.read(written)
  if type(written) == "string" then
    local reader = READERS[written:sub(1, 1)]
    return reader and reader(written:sub(2))
  elseif type(written) ~= "table" then
    return nil
  end
  local value = {}
  for name, content in next, written do
    local key, item = plain_values.read(name), plain_values.read(content)
    if key == nil or key ~= key or item == nil then
      return nil
    end
    value[key] = item
  end
  return value
end

---Text that is equal for equal data. For anything else it is only the type.
---@param value any
---@return string
function plain_values.fingerprint(value)
  return json.encode(plain_values.write(value) or type(value))
end

---The index of a value in a list: of the value itself if it is there, or else of equal data.
---@param list any[]
---@param value any
---@return integer?
function plain_values.find(list, value)
  for index = 1, #list do
    if rawequal(list[index], value) then
      return index
    end
  end
  local wanted = plain_values.write(value) and plain_values.fingerprint(value)
  for index = 1, wanted and #list or 0 do
    if plain_values.fingerprint(list[index]) == wanted then
      return index
    end
  end
  return nil
end

return plain_values
