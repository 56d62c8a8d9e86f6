-- JSON that is exact and canonical. lua-cjson reads it, but its writer keeps only 14 digits, orders keys
-- differently in each run and follows the locale, so here it writes only the strings.
local catch = require "pacile.support.catch"
local check = require "pacile.support.check"
local cjson = require "cjson"
local core = require "pacile.core"

local json = {}

local MAX_DEPTH = 64
local quote = cjson.new().encode

-- Whether lua-cjson escapes a slash is a setting of the whole process. Escapes are taken whole, so that a plain slash
-- after an escaped backslash is not mistaken for one.
local PLAIN_SLASH = { ["\\/"] = "/" }

---JSON has one kind of number. Versions of lua-cjson differ on whether 1 is an integer; here it always is.
---@param value number
---@return number
local function canonical(value)
  return value >= -2 ^ 53 and value <= 2 ^ 53 and math.tointeger(value) or value + 0.0
end

---@param value any
---@param depth integer
---@return string
local function encode(value, depth)
  local kind = type(value)
  if kind == "string" then
    return (quote(value):gsub("\\.", PLAIN_SLASH))
  elseif kind == "boolean" then
    return tostring(value)
  elseif kind == "number" and value - value == 0 then
    return core.format_number(canonical(value))
  elseif kind ~= "table" then
    check.fail("JSON can't hold %s", check.show(value))
  elseif depth > MAX_DEPTH then
    check.fail("JSON can't hold tables nested more than %d deep, or a table inside itself", MAX_DEPTH)
  end
  local parts = {}
  if check.is_list(value) then
    for index = 1, rawlen(value) do
      parts[index] = encode(rawget(value, index), depth + 1)
    end
    return "[" .. table.concat(parts, ",") .. "]"
  end
  for key in next, value do
    check.value("the key of a JSON object", key, check.string)
  end
  for index, key in ipairs(check.sorted_keys(value)) do
    parts[index] = encode(key, depth) .. ":" .. encode(rawget(value, key), depth + 1)
  end
  return "{" .. table.concat(parts, ",") .. "}"
end

---One line, with sorted keys and numbers that read back exactly. An empty table is a list.
---@param value any
---@return string
function json.encode(value)
  return encode(value, 1)
end

---Makes numbers canonical, and null nil.
---@param value any
---@return any
local function normalize(value)
  if type(value) == "table" then
    for key, item in next, value do
      value[key] = normalize(item)
    end
  elseif type(value) == "number" then
    return canonical(value)
  elseif value == cjson.null then
    return nil
  end
  return value
end

---@param text string
---@return any value
---@return string? problem
function json.decode(text)
  -- An instance learns the locale's decimal mark when it is made.
  local reader = cjson.new()
  reader.decode_invalid_numbers(false)
  reader.decode_max_depth(MAX_DEPTH)
  local decoded, value = catch(reader.decode, text)
  if not decoded then
    return nil, value
  end
  return normalize(value)
end

return json
