-- The envelope of a saved file: JSON with a format, a version and a checksum, and matrices as base64.
local catch = require "pacile.support.catch"
local check = require "pacile.support.check"
local core = require "pacile.core"
local files = require "pacile.support.files"
local json = require "pacile.support.json"

local envelope = {}

-- Each version only adds fields to the one before, so older content needs no change.
local VERSION = 3
local codec = core.codec

---@param value any
---@return any
local function storable(value)
  if core.matrix.is_matrix(value) then
    local rows, columns = value:shape()
    if not value:is_sparse() then
      return { rows = rows, columns = columns, cells = codec.to_base64(value:pack()) }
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

local side = check.required(check.whole(0))
local DENSE = { rows = side, columns = side, cells = check.required(check.string) }

local function read_dense(stored, what)
  local parts = check.settings(what, stored, DENSE)
  local x = core.matrix.unpack(codec.from_base64(parts.cells), parts.rows, parts.columns)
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
---@param version? integer of the file that the content came from, if it has not changed since
---@return string
function envelope.encode(kind, content, version)
  local body = json.encode { content = storable(content), format = "pacile " .. kind, version = version or VERSION }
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
  return read(document.content, document.version)
end

---@generic T
---@param kind string
---@param text string
---@param read fun(content: any, version: integer): T?, string? may raise, for content that makes no sense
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
