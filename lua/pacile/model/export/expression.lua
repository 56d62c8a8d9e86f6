-- A value as one Lua expression. However large it is, no function in it has more than a few thousand constants.
local check = require "pacile.support.check"
local core = require "pacile.core"
local packing = require "pacile.model.export.packing"
local runtime_module = require "pacile.support.runtime_module"

local expression = {}

-- Longer lists and maps are packed. LuaJIT allows a function 65,536 constants.
local SHORT, MOST_CONSTANTS = 24, 1000
local PACKERS = { number = packing.numbers, string = packing.strings }

local write ---@type fun(value: any, modules: string[]): string, integer

---@param list any[]
---@return string? type if all its items have the same
local function common_type(list)
  local first = type(list[1])
  for index = 2, #list do
    if type(list[index]) ~= first then
      return nil
    end
  end
  return first
end

local function write_list(list, modules)
  local pack = #list > SHORT and PACKERS[common_type(list)]
  if pack then
    return pack(list), 12
  end
  local parts, items, constants = {}, {}, 1
  for index = 1, #list do
    local text, own = write(list[index], modules)
    items[#items + 1], constants = text, constants + own
    if constants > MOST_CONSTANTS or parts[1] and index == #list then
      parts[#parts + 1] = "function() return {" .. table.concat(items, ",") .. "} end"
      items, constants = {}, 1
    end
  end
  if parts[1] then
    return "unpack.joined{" .. table.concat(parts, ",\n") .. "}", #parts + 2
  end
  return "{" .. table.concat(items, ",") .. "}", constants
end

local function precedes(a, b)
  if type(a) ~= type(b) then
    return type(a) == "number"
  end
  return type(a) == "number" and a < b or type(a) == "string" and core.precedes(a, b)
end

local function write_map(map, modules)
  local keys, values = {}, {}
  for key in next, map do
    keys[#keys + 1] = key
  end
  table.sort(keys, common_type(keys) == "string" and core.precedes or precedes)
  for index, key in ipairs(keys) do
    values[index] = map[key]
  end
  if #keys > SHORT then
    local key_text, key_constants = write_list(keys, modules)
    local value_text, value_constants = write_list(values, modules)
    return ("unpack.map(%s,\n%s)"):format(key_text, value_text), key_constants + value_constants + 1
  end
  local fields, constants = {}, 1
  for index, key in ipairs(keys) do
    local text, own = write(values[index], modules)
    fields[index], constants = "[" .. write(key, modules) .. "]=" .. text, constants + own + 1
  end
  return "{" .. table.concat(fields, ",\n") .. "}", constants
end

---@param matrix pacile.Matrix
---@return number[]
local function cells_of(matrix)
  local rows, columns = matrix:shape()
  local cells = {}
  for row = 1, rows do
    table.move(matrix:row(row), 1, columns, #cells + 1, cells)
  end
  return cells
end

function write(value, modules)
  local kind = type(value)
  if kind == "number" or kind == "string" then
    return packing[kind](value), 1
  elseif kind == "boolean" then
    return tostring(value), 1
  elseif core.matrix.is_matrix(value) then
    return write_list(cells_of(value), modules)
  elseif kind ~= "table" then
    check.fail("an exported model can't hold %s", check.show(value))
  elseif runtime_module.is(value) then
    modules[#modules + 1] = value.module
    local data, constants = write(value.data, modules)
    return ('modules["%s"](%s)'):format(value.module, data), constants + 1
  end
  local text, constants = (check.is_list(value) and write_list or write_map)(value, modules)
  if constants > MOST_CONSTANTS then
    return "(function() return " .. text .. " end)()", 1
  end
  return text, constants
end

---@param value any
---@return string text which needs the locals `modules` and `unpack`
---@return string[] modules of the runtime that it names
function expression.of(value)
  local modules = {}
  return write(value, modules), modules
end

return expression
