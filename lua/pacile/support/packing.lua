-- Plain values and matrices as bytes, for a temporary file or for another rank. Nothing here is ever saved.
local check = require "pacile.support.check"
local core = require "pacile.core"

local packing = {}

local MOST_DEPTH = 100

-- A matrix of fewer cells is not worth a call to the system.
local FEWEST_CELLS_APART = 1024

---@param parts string[]|{ apart?: pacile.Matrix[] }
local function write(parts, value, depth)
  local kind = math.type(value) or type(value)
  if kind == "string" then
    parts[#parts + 1] = ("<c1s8"):pack("s", value)
  elseif kind == "integer" or kind == "float" then
    parts[#parts + 1] = kind == "float" and ("<c1d"):pack("d", value) or ("<c1i8"):pack("i", value)
  elseif kind == "boolean" or kind == "nil" then
    parts[#parts + 1] = value and "t" or value == false and "f" or "n"
  elseif kind == "table" and depth < MOST_DEPTH then
    local length = rawlen(value)
    parts[#parts + 1] = ("<c1i4"):pack("{", length)
    for index = 1, length do
      write(parts, rawget(value, index), depth + 1)
    end
    for key, item in next, value do
      if math.type(key) ~= "integer" or key < 1 or key > length then
        write(parts, key, depth + 1)
        write(parts, item, depth + 1)
      end
    end
    parts[#parts + 1] = "n"
  elseif not core.matrix.is_matrix(value) then
    check.fail("a stream can carry numbers, strings, matrices and tables of those, not %s", check.show(value))
  elseif value:is_sparse() then
    parts[#parts + 1] = "z"
    write(parts, { select(2, value:shape()), core.codec.split_sparse(value) }, 0)
  else
    local rows, columns = value:shape()
    local apart = rows * columns >= FEWEST_CELLS_APART and parts.apart
    parts[#parts + 1] = ("<c1i8i8"):pack(apart and "a" or "m", rows, columns)
    table.insert(apart or parts, apart and value or value:pack())
  end
end

local FORMATS, CONSTANTS = { s = "<s8", d = "<d", i = "<i8" }, { t = true, f = false }

---@return any value
---@return integer position after it
local function read(bytes, position, next_apart)
  local tag = bytes:sub(position, position)
  if FORMATS[tag] then
    return FORMATS[tag]:unpack(bytes, position + 1)
  elseif tag == "m" then
    local rows, columns, first = ("<i8i8"):unpack(bytes, position + 1)
    local after = first + 8 * rows * columns
    return core.matrix.unpack(bytes:sub(first, after - 1), rows, columns), after
  elseif tag == "a" then
    local rows, columns, after = ("<i8i8"):unpack(bytes, position + 1)
    return next_apart(rows, columns), after
  elseif tag == "z" then
    local parts, after = read(bytes, position + 1, next_apart)
    return core.codec.join_sparse(parts[2], parts[3], parts[1]), after
  elseif tag ~= "{" then
    return CONSTANTS[tag], position + 1
  end
  local value, length, at = {}, ("<i4"):unpack(bytes, position + 1)
  for index = 1, length do
    value[index], at = read(bytes, at, next_apart)
  end
  while true do
    local key, after = read(bytes, at, next_apart)
    if key == nil then
      return value, after
    end
    value[key], at = read(bytes, after, next_apart)
  end
end

---@param value any
---@param apart? pacile.Matrix[] gets the large matrices, of which the bytes then hold only the shape
---@return string
function packing.pack(value, apart)
  local parts = { apart = apart }
  write(parts, value, 0)
  return table.concat(parts)
end

---@param bytes string
---@param next_apart? fun(rows: integer, columns: integer): pacile.Matrix gives those matrices in turn
---@return any
function packing.unpack(bytes, next_apart)
  return (read(bytes, 1, next_apart))
end

return packing
