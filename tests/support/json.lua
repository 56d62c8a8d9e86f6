-- JSON for the specs, which owes nothing to the library's.
local cjson = require("cjson").new()
local tables = require "tests.support.tables"

local json = {}

local function plain(value)
  if type(value) == "table" then
    for key, item in pairs(value) do
      value[key] = plain(item)
    end
  elseif value == cjson.null then
    return nil
  end
  return type(value) == "number" and math.abs(value) <= 2 ^ 53 and math.tointeger(value) or value
end

-- Whole numbers become integers, and null becomes nil. It raises on anything but JSON.
function json.decode(text)
  cjson.decode_invalid_numbers(false)
  return plain(cjson.decode(text))
end

local function number_text(value)
  for digits = 15, 17 do
    local text = ("%." .. digits .. "g"):format(value)
    if tonumber(text) == value then
      return text
    end
  end
end

-- As in a saved file: sorted keys, no spaces, and numbers that read back exactly.
function json.encode(value)
  if type(value) == "number" then
    return math.type(value) == "integer" and ("%d"):format(value) or number_text(value)
  elseif type(value) ~= "table" then
    return (cjson.encode(value):gsub("\\.", { ["\\/"] = "/" }))
  end
  local parts, is_list = {}, next(value) == nil or value[1] ~= nil
  for index, key in ipairs(tables.sorted_keys(value)) do
    parts[index] = (is_list and "" or json.encode(key) .. ":") .. json.encode(value[key])
  end
  return (is_list and "[%s]" or "{%s}"):format(table.concat(parts, ","))
end

return json
