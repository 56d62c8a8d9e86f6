-- The envelope of a saved file: JSON with a format, a version and a checksum, and compressed bytes in base64.
local catch = require "pacile.support.catch"
local check = require "pacile.support.check"
local core = require "pacile.core"
local files = require "pacile.support.files"
local json = require "pacile.support.json"

local envelope = {}

-- Each version only adds fields and forms to the one before, so older content needs no change.
local VERSION = 3
local codec = core.codec

local DOUBLE_SIZE, FEWEST_DEFLATED = 8, 256

---Bytes as a file keeps them.
---@param bytes string
---@param item_size? integer of the numbers that they hold
---@return string|table
function envelope.store_bytes(bytes, item_size)
  if #bytes < FEWEST_DEFLATED then
    return codec.to_base64(bytes)
  end
  return { size = #bytes, item_size = item_size, deflated = codec.to_base64(codec.deflate(bytes, item_size or 1)) }
end

local side = check.required(check.whole(0))
local DEFLATED = { size = side, item_size = check.default(check.count, 1), deflated = check.required(check.string) }

---Takes bytes from a saved file.
envelope.bytes = check.validator("bytes in base64", function(stored)
  return type(stored) == "string" or type(stored) == "table"
end, function(stored, what)
  if type(stored) == "string" then
    return codec.from_base64(stored)
  end
  local parts = check.settings(what, stored, DEFLATED)
  return codec.inflate(codec.from_base64(parts.deflated), parts.item_size, parts.size)
end)

---@param value any
---@return any
local function storable(value)
  if core.matrix.is_matrix(value) then
    local rows, columns = value:shape()
    if not value:is_sparse() then
      return { rows = rows, columns = columns, cells = envelope.store_bytes(value:pack(), DOUBLE_SIZE) }
    end
    local counts, cells = codec.split_sparse(value)
    return { columns = columns, counts = storable(counts), cells = storable(cells) }
  elseif type(value) ~= "table" then
    return value
  end
  local copy = {}
  for key, item in next, value do
    -- A user's function is handed back on loading.
    if type(item) ~= "function" then
      copy[key] = storable(item)
    end
  end
  return copy
end

local DENSE = { rows = side, columns = side, cells = check.required(envelope.bytes) }

local function read_dense(stored, what)
  local parts = check.settings(what, stored, DENSE)
  local x = core.matrix.unpack(parts.cells, parts.rows, parts.columns)
  core.matrix.check_cells(x, what)
  return core.matrix.freeze(x)
end

---Takes a dense matrix from a saved file.
envelope.dense = check.validator("a stored matrix", check.table.accepts, read_dense)

local SPARSE = { columns = side, counts = check.required(envelope.dense), cells = check.required(envelope.dense) }

---Takes a dense or sparse matrix from a saved file.
envelope.matrix = check.validator("a stored matrix", check.table.accepts, function(stored, what)
  if stored.counts == nil then
    return read_dense(stored, what)
  end
  local parts = check.settings(what, stored, SPARSE)
  return codec.join_sparse(parts.counts, parts.cells, parts.columns)
end)

---The same content always gives the same bytes.
---@param kind string such as "model"
---@param content table plain values and matrices
---@return string
function envelope.encode(kind, content)
  local body = json.encode { content = storable(content), format = "pacile " .. kind, version = VERSION }
  return ('{"checksum":"%s",%s'):format(codec.checksum(body), body:sub(2))
end

local function open(kind, text, read)
  local document, problem = json.decode(text)
  if problem then
    return nil, ("not a pacile %s, or damaged or cut short: it is not JSON (%s)"):format(kind, problem)
  elseif type(document) ~= "table" or document.format ~= "pacile " .. kind then
    return nil, "not a pacile " .. kind
  elseif math.type(document.version) == "integer" and document.version > VERSION then
    return nil, ("the %s has format version %d, from a newer pacile; this one reads up to version %d"):format(kind,
      document.version, VERSION)
  end
  local checksum = document.checksum
  document.checksum = nil
  if not check.count.accepts(document.version) or checksum ~= codec.checksum(json.encode(document)) then
    return nil, ("the %s is damaged: its checksum does not match"):format(kind)
  end
  return read(document.content)
end

---@generic T
---@param kind string
---@param text string
---@param read fun(content: any): T?, string? may raise, for content that makes no sense
---@return T?
---@return string? problem
function envelope.decode(kind, text, read)
  local done, result, problem = catch(open, kind, text, read)
  if not done then
    return nil, ("the %s is damaged: %s"):format(kind, (tostring(result):gsub("^[^\n]-:%d+: ", "", 1)))
  end
  return result, problem
end

---@param what string the caller, for errors
---@param path string
---@param text string
---@return boolean? saved
---@return string? problem
function envelope.save(what, path, text)
  files.require_access(what)
  return files.write(check.value(what .. ": the path", path, files.path), text)
end

---@generic T
---@param what string the caller, for errors
---@param path string
---@param decode fun(text: string, options: any): T?, string?
---@param options any
---@return T?
---@return string? problem
function envelope.load(what, path, decode, options)
  files.require_access(what)
  local text, problem = files.read(check.value(what .. ": the path", path, files.path))
  if not text then
    return nil, problem
  end
  local result, damage = decode(text, options)
  if not result then
    return nil, ("%s: %s"):format(path, damage)
  end
  return result
end

return envelope
