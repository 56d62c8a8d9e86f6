-- A window on a file or a string, as UTF-8 with line feeds, that moves forward in chunks.
local core = require "pacile.core"
local limits = require "pacile.read.limits"
local refusal = require "pacile.read.refusal"

local source = {}

local CHUNK = 1 << 16
local MAX_WARNINGS = 100

---@class pacile.Source
---@field name string for messages
---@field path? string
---@field text string the window
---@field position integer of the first unread byte in it
---@field line integer the number of the line at that position
---@field bytes integer taken so far
---@field size? integer unknown for a pipe
---@field chunk integer the bytes to take at a time
---@field closed? boolean
---@field warnings string[]
---@field topics table<string, pacile.Topic> of the warnings that have one
---@field package warned table<any, boolean>
---@field package file? file*
---@field package content? string
---@field package held string bytes that can't be decoded until more arrive
---@field package utf16? "little"|"big"
---@field package rewritten? boolean the window may differ from the bytes of the file
---@field package ended boolean
local Source = {}
Source.__index = Source

function Source:close()
  if self.file then
    self.file:close()
  end
  self.file, self.ended, self.closed = nil, true, true
end

---@param place pacile.Place?
---@param format string
---@param ... any
---@return any never
function Source:refuse(place, format, ...)
  return refusal.throw(refusal.locate(self.name, place, format:format(...)))
end

---Adds a warning, unless one with the same words and column is there.
---@param place pacile.Place?
---@param format string
---@param ... any
function Source:warn(place, format, ...)
  local key = format .. (place and place.column and place.column.index or "")
  if not self.warned[key] and #self.warnings <= MAX_WARNINGS then
    self.warned[key] = true
    local full = #self.warnings == MAX_WARNINGS
    local text = full and "further warnings are left out" or format:format(...)
    self.warnings[#self.warnings + 1] = refusal.locate(self.name, not full and place or nil, text)
  end
end

---Adds a warning that a certificate or an accumulator must repeat.
---@param topic pacile.Topic?
---@param place pacile.Place?
---@param format string
---@param ... any
function Source:warn_about(topic, place, format, ...)
  local before = #self.warnings
  self:warn(place, format, ...)
  if #self.warnings > before then
    self.topics[self.warnings[before + 1]] = topic
  end
end

local SIGNATURES = {
  ["\31\139"] = "compressed with gzip; unpack it first",
  ["\40\181\47\253"] = "compressed with zstd; unpack it first",
  ["\253" .. "7zXZ"] = "compressed with xz; unpack it first",
  ["BZh91AY"] = "compressed with bzip2; unpack it first",
  ["PK\3\4"] = "a zip archive or a workbook; unpack it, or save the sheet as CSV",
  ["\208\207\17\224"] = "a workbook; save the sheet as CSV",
  ["PAR1\21"] = "a Parquet file; save it as CSV",
}

---Learns the encoding from the first bytes, and returns them without a byte-order mark.
---@param self pacile.Source
local function begin(self, bytes)
  for signature, what in next, SIGNATURES do
    if bytes:sub(1, #signature) == signature then
      self:refuse(nil, "this is not text: it is %s", what)
    end
  end
  local mark = bytes:sub(1, 2)
  if mark == "\255\254" or mark == "\254\255" then
    self.utf16 = mark == "\255\254" and "little" or "big"
    return bytes:sub(3)
  end
  self.utf16 = bytes:find("^[^\0]\0[^\0]\0") and "little" or bytes:find("^\0[^\0]\0[^\0]") and "big" or nil
  return bytes:sub(1, 3) == "\239\187\191" and bytes:sub(4) or bytes
end

---@param self pacile.Source
local function take(self, count)
  local bytes, problem
  if self.file then
    bytes, problem = self.file:read(count)
  elseif self.content then
    bytes = self.content:sub(self.bytes + 1, self.bytes + count)
  end
  if problem then
    self:refuse(nil, "%s", problem)
  end
  bytes = bytes or ""
  self.ended, self.bytes = #bytes < count, self.bytes + #bytes
  return self.bytes == #bytes and begin(self, bytes) or bytes
end

---How many of the last bytes mean nothing without the next: a CR, or half of a surrogate pair.
local function undecided(bytes, utf16)
  if not utf16 then
    return bytes:byte(-1) == 13 and 1 or 0
  end
  local unit = #bytes >= 2 and string.unpack(utf16 == "big" and ">I2" or "<I2", bytes, #bytes - 1) or 0
  return (unit == 13 or unit >> 10 == 0xD800 >> 10) and 2 or 0
end

---@param self pacile.Source
local function decode(self, bytes)
  bytes = self.held .. bytes
  local held = self.ended and 0 or undecided(bytes, self.utf16)
  self.held = bytes:sub(#bytes - held + 1)
  bytes = held > 0 and bytes:sub(1, -held - 1) or bytes
  local text = core.read.unify_line_ends(self.utf16 and core.read.from_utf16(bytes, self.utf16 == "big") or bytes)
  self.rewritten = self.rewritten or held > 0 or text ~= bytes
  return text
end

---The unread text and so many further bytes. Taking the former again saves joining the two, which copies both.
---@param self pacile.Source
local function extend(self, rest, count)
  if self.rewritten or not self.size or (self.file and not self.file:seek("cur", -#rest)) then
    return rest .. decode(self, take(self, count))
  end
  self.bytes = self.bytes - #rest
  return decode(self, take(self, #rest + count))
end

---Drops what has been read and adds more text. The last line always gets its line feed.
---@param peeked? integer the bytes of whole lines that the caller has looked past
---@return boolean added
function Source:more(peeked)
  if self.ended then
    return false
  end
  local rest = self.text:sub(self.position)
  local room = limits.line_bytes - #rest + (peeked or 0)
  if room < 0 then
    local line = self.line + core.read.count_lines(rest:sub(1, peeked or 0))
    self:refuse({ line = line }, "a line is longer than %d bytes, or a quote is never closed", limits.line_bytes)
  end
  -- Doubling keeps the time linear in a long line. The count stays even for UTF-16.
  local text = extend(self, rest, math.max(self.chunk, math.min(#rest, room)) & ~1)
  local zero = text:find("\0", 1, true)
  if zero then
    local line = self.line + core.read.count_lines(text:sub(1, zero))
    self:refuse({ line = line }, "there is a zero byte, so this is not text in UTF-8, UTF-16 or Windows-1252")
  end
  if self.ended then
    text = text:byte(-1) == 26 and text:sub(1, -2) or text -- DOS ends a file with Ctrl-Z
    text = (text == "" or text:byte(-1) == 10) and text or text .. "\n"
  end
  self.text, self.position = text, 1
  return true
end

---The whole line that starts `offset` bytes past the position, with its line feed. It stays unread.
---@param offset integer
---@return string?
function Source:peek_line(offset)
  repeat
    local first = self.position + offset
    local last = self.text:find("\n", first, true)
    if last then
      return self.text:sub(first, last)
    end
  until not self:more(offset)
  return nil
end

---Moves past whole lines.
---@param bytes integer
function Source:advance(bytes)
  self.line = self.line + core.read.count_lines(self.text:sub(self.position, self.position + bytes - 1))
  self.position = self.position + bytes
end

---@return string? line with its line feed
---@return integer number
function Source:next_line()
  local line, number = self:peek_line(0), self.line
  if line then
    self.position, self.line = self.position + #line, number + 1
  end
  return line, number
end

---Starts again from the first byte. Only a source with a size can.
function Source:rewind()
  if self.file and self.bytes > 0 then
    self.file:seek("set")
  end
  self.text, self.position, self.line, self.bytes, self.held, self.ended = "", 1, 1, 0, "", false
end

---@return pacile.Source
local function new(fields)
  fields.bytes, fields.warnings, fields.topics, fields.warned, fields.chunk = 0, {}, {}, {}, CHUNK
  setmetatable(fields, Source):rewind()
  return fields
end

---@param content string
---@param name string
---@return pacile.Source
function source.of_text(content, name)
  return new { name = name, content = content, size = #content }
end

---@param path string
---@return pacile.Source? source to be closed
---@return string? problem
function source.open(path)
  local self = new { name = path, path = path }
  local file, problem = io.open(path, "rb")
  if not file then
    return nil, problem
  end
  self.file, self.size = file, file:seek("end")
  if self.size then
    file:seek("set")
  end
  return self
end

return source
