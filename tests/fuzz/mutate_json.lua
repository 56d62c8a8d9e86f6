-- Changes one value of a saved file and keeps it JSON, which changes to its bytes seldom do.
local core = require "pacile.core"
local check = require "pacile.support.check"
local json = require "pacile.support.json"
local pacile = require "pacile"
local sealed = require "pacile.support.sealed"

local NUMBERS = { 0, 1, -1, 2, 3, 0.5, 17, 1000, 5e-324, 1e-160, 1e160, 1.7e308, -1.7e308, (1 << 31) - 1, 1 << 53 }
local OTHERS = { true, false, "", "x", "\0", "%s%", {}, { {} }, { 1 }, { "a", "a" }, { x = 1 } }

local function pick(rng, list)
  return list[rng:integer(1, #list)]
end

local function list_places(parent, places)
  local keys = check.is_list(parent) and {} or check.sorted_keys(parent)
  for index = 1, #parent do
    keys[index] = index
  end
  for _, key in ipairs(keys) do
    places[#places + 1] = { parent = parent, key = key, value = parent[key] }
    if type(parent[key]) == "table" then
      list_places(parent[key], places)
    end
  end
  return places
end

-- A well-formed matrix of about the same shape, with one odd cell.
local function other_matrix(rng, stored)
  local function side(count)
    return math.max(0, math.min(count, 50) + pick(rng, { 0, 0, 0, 0, 1, -1, -50 }))
  end
  local rows, columns = side(stored.rows), side(stored.columns)
  local x = rng:uniform(rows, columns) * pick(rng, { 1, 1, pick(rng, NUMBERS) })
  if rows * columns > 0 then
    x:set(rng:integer(1, rows), rng:integer(1, columns), pick(rng, NUMBERS))
  end
  return { rows = rows, columns = columns, cells = core.codec.to_base64(x:pack()) }
end

local function other_value(rng, value, places)
  local choice = rng:integer(1, 10)
  if choice == 1 then
    return nil
  elseif choice == 2 then
    return pick(rng, pick(rng, { NUMBERS, OTHERS }))
  elseif choice > 4 and type(value) == "number" then
    return pick(rng, { value + 1, value - 1, pick(rng, NUMBERS), pick(rng, NUMBERS) })
  elseif choice > 4 and type(value) == "table" then
    if math.type(value.rows) == "integer" and math.type(value.columns) == "integer" then
      return other_matrix(rng, value)
    end
    local other = pick(rng, places)
    local key = check.is_list(value) and #value + 1 or tostring(other.key)
    return check.merge(value, { [key] = value[1] or other.value })
  end
  return sealed.copy(pick(rng, places).value)
end

return function(text, seed)
  local document = seed % 4 ~= 0 and json.decode(text)
  if type(document) ~= "table" then
    return nil
  end
  local changed, result = pcall(function()
    local rng, places = pacile.rng(seed), list_places(document, {})
    local place = pick(rng, places)
    place.parent[place.key] = other_value(rng, place.value, places)
    return json.encode(document)
  end)
  return changed and result or nil
end
