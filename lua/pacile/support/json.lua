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

-- Characters that need no escape, base64's among them. The pattern can't fail, and so never backtracks.
local PLAIN_START = "^[#-[^-~ !]*"

---JSON has one kind of number. Versions of lua-cjson differ on whether 1 is an integer; here it always is.
---@param value number
---@return number
local function canonical(value)
  return value >= -2 ^ 53 and value <= 2 ^ 53 and math.tointeger(value) or value + 0.0
end

---Appends the value's text to `parts`. Matrices are long strings, so nothing is joined until the end.
---@param value any
---@param depth integer
---@param parts string[]
local function encode(value, depth, parts)
  local kind, last = type(value), #parts
  if kind == "string" and select(2, value:find(PLAIN_START)) == #value then
    parts[last + 1], parts[last + 2], parts[last + 3] = '"', value, '"'
  elseif kind == "string" then
    parts[last + 1] = quote(value):gsub("\\.", PLAIN_SLASH)
  elseif kind == "boolean" then
    parts[last + 1] = tostring(value)
  elseif kind == "number" and value - value == 0 then
    parts[last + 1] = core.format_number(canonical(value))
  elseif kind ~= "table" then
    check.fail("JSON can't hold %s", check.show(value))
  elseif depth > MAX_DEPTH then
    check.fail("JSON can't hold tables nested more than %d deep, or a table inside itself", MAX_DEPTH)
  elseif check.is_list(value) then
    parts[last + 1] = "["
    for index = 1, rawlen(value) do
      parts[#parts + 1] = index > 1 and "," or nil
      encode(rawget(value, index), depth + 1, parts)
    end
    parts[#parts + 1] = "]"
  else
    for key in next, value do
      check.value("the key of a JSON object", key, check.string)
    end
    for index, key in ipairs(check.sorted_keys(value)) do
      parts[#parts + 1] = index > 1 and "," or "{"
      encode(key, depth, parts)
      parts[#parts + 1] = ":"
      encode(rawget(value, key), depth + 1, parts)
    end
    parts[#parts + 1] = "}"
  end
end

---One line, with sorted keys and numbers that read back exactly. An empty table is a list.
---@param value any
---@return string
function json.encode(value)
  local parts = {}
  encode(value, 1, parts)
  return table.concat(parts)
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
