-- A window on a file or a string, as UTF-8 with line feeds, that moves forward in chunks.
local compat = require "pacile.support.compat"
local core = require "pacile.core"
local decoding = require "pacile.read.decoding"
local limits = require "pacile.read.limits"
local refusal = require "pacile.read.refusal"
local spelling = require "pacile.data.spelling"

local source = {}

local CHUNK = 1 << 16
local MAX_WARNINGS = 100

---@class pacile.Source
---@field name string for messages
---@field path? string
---@field window pacile.Window
---@field package copy? string of the window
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
---@field live? boolean a stream, of which only what has arrived is taken
---@field borrowed? boolean the file is the caller's to close
---@field ended boolean
---@field encoding? string
---@field remembered_encoding? string
---@field package decoding pacile.ByteDecoding
---@field package last_chunk? { byte: integer, start: integer, after_return: boolean? } start is in the window
---@field package after_return? boolean the last chunk ended in a CR
---@field package rewritten? boolean the window may differ from the bytes of the file
local Source = {}
Source.__index = Source

---The window as a string. The scanner in C does without.
---@return string
function Source:text()
  self.copy = self.copy or self.window:from(1)
  return self.copy
end

function Source:close()
  if self.file and not self.borrowed then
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

---A text in UTF-8, and otherwise as it is.
---@param text string
---@param line integer?
---@return string
function Source:as_utf8(text, line)
  if compat.is_utf8(text) then
    return text
  end
  self:warn({ line = line }, "this is not UTF-8, so it is read as Windows-1252; if that is wrong, set encoding")
  return spelling.from_windows_1252(text)
end

---A name or a cell, as `spelling.clean` leaves it.
---@param text string
---@param line integer?
---@return string
function Source:clean(text, line)
  return text:find("[^!-~]") and spelling.clean(self:as_utf8(text, line)) or text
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

---@param self pacile.Source
local function refuse_binary(self, bytes)
  for signature, what in next, SIGNATURES do
    if bytes:sub(1, #signature) == signature then
      self:refuse(nil, "this is not text: it is %s", what)
    end
  end
end

---@param self pacile.Source
local function next_bytes(self, count)
  if self.live then
    return core.file.read_some(self.file, count)
  elseif self.file then
    return self.file:read(count)
  end
  return self.content and self.content:sub(self.bytes + 1, self.bytes + count)
end

---@param self pacile.Source
local function note_taken(self, count, asked, problem)
  if problem then
    self:refuse(nil, "%s", problem)
  end
  self.ended, self.bytes = count < (self.live and 1 or asked), self.bytes + count
end

---A host's own `io.open` may give objects that only Lua can read, and its `io.type` may call them files.
local function is_c_file(file)
  local metatable = getmetatable(file)
  return type(metatable) == "table" and metatable.__name == "FILE*"
end

---Adds so many bytes to the window, in UTF-8.
---@param self pacile.Source
---@return string? problem which lies at the end of the window
local function take(self, count)
  if is_c_file(self.file) and not self.live and self.bytes > 0 and self.decoding:is_settled_as_plain() then
    local taken, problem = self.window:read(self.file, count)
    return note_taken(self, taken, count, problem)
  end
  local is_first, bytes, unreadable = self.bytes == 0, next_bytes(self, count)
  bytes = bytes or ""
  note_taken(self, #bytes, count, unreadable)
  if is_first then
    refuse_binary(self, bytes)
    self.decoding = decoding.new(self.encoding, self.remembered_encoding)
  end
  local text, problem = self.decoding:decode(bytes, self.ended)
  self.window:append(text)
  self.rewritten = self.rewritten or text ~= bytes or not self.decoding:is_plain()
  return problem
end

---Refuses at the line that follows so many bytes of the window.
---@param self pacile.Source
local function refuse_after(self, bytes, ...)
  self:refuse({ line = self.line + core.read.count_lines(self:text():sub(1, bytes)) }, ...)
end

---@param self pacile.Source
local function extend(self, count)
  local rest = self.window:length()
  -- Where the window is as the file has it, a mark can lie in the rest of the chunk before.
  local earlier, held = self.rewritten and 0 or rest, self.bytes > 0 and #self.decoding.held or 0
  self.last_chunk = { byte = self.bytes - earlier - held, start = rest - earlier, after_return = self.after_return }
  local problem = take(self, count)
  local after_return, changed = self.window:unify_line_ends(rest + 1, self.after_return)
  self.after_return, self.rewritten = after_return, self.rewritten or changed
  if problem then
    refuse_after(self, -1, "%s", problem)
  elseif self.window:has_zero() then
    refuse_after(self, self:text():find("\0", 1, true), "there is a zero byte, so this is not text in UTF-8, UTF-16 "
      .. "or Windows-1252; for another encoding, set encoding")
  end
end

---@param window pacile.Window
local function end_last_line(window)
  local length = window:length()
  if length > 0 and window:from(length) == "\26" then -- DOS ends a file with Ctrl-Z
    length = length - 1
    window:keep(1, length)
  end
  if length > 0 and window:from(length) ~= "\n" then
    window:append("\n")
  end
end

---Drops what has been read and adds more text. The last line always gets its line feed.
---@param peeked? integer the bytes of whole lines that the caller has looked past
---@return boolean added
function Source:more(peeked)
  if self.ended then
    return false
  end
  self.window:keep(self.position, self.window:length())
  self.position, self.copy = 1, nil
  local rest = self.window:length()
  local room = limits.line_bytes - rest + (peeked or 0)
  if room < 0 then
    refuse_after(self, peeked or 0, "a line is longer than %d bytes, or a quote is never closed", limits.line_bytes)
  end
  -- Doubling keeps the time linear in a long line.
  extend(self, math.max(self.chunk, math.min(rest, room)))
  if self.ended then
    end_last_line(self.window)
  end
  return true
end

---The whole line that starts `offset` bytes past the position, with its line feed. It stays unread.
---@param offset integer
---@return string?
function Source:peek_line(offset)
  repeat
    local first = self.position + offset
    local text = self:text()
    local last = text:find("\n", first, true)
    if last then
      return text:sub(first, last)
    end
  until not self:more(offset)
  return nil
end

---The same, but a stream is not waited for.
---@param offset integer
---@return string?
function Source:glimpse_line(offset)
  return (not self.live or self:text():find("\n", self.position + offset, true)) and self:peek_line(offset) or nil
end

---Moves past whole lines.
---@param bytes integer
function Source:advance(bytes)
  self.line = self.line + core.read.count_lines(self:text():sub(self.position, self.position + bytes - 1))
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

---@param line integer
function Source:skip_to(line)
  while self.line < line and self:next_line() do
  end
end

---A place between two rows of a file. The text that it lies in is decoded again from the start of its chunk.
---@class pacile.Mark
---@field byte integer where the chunk starts
---@field skip integer the decoded bytes from there
---@field line integer
---@field encoding? string
---@field after_return? boolean

---The position, unless it can't be found again without reading from the start.
---@return pacile.Mark?
function Source:mark()
  local chunk = self.last_chunk
  local skip = chunk and self.position - 1 - chunk.start
  return self.file and self.size and chunk and skip >= 0 and self.decoding:is_stateless() and { byte = chunk.byte,
    skip = skip, line = self.line, encoding = self.decoding.name, after_return = chunk.after_return or nil } or nil
end

---@param mark pacile.Mark
function Source:resume(mark)
  self:rewind()
  self.file:seek("set", mark.byte)
  self.bytes, self.after_return, self.rewritten = mark.byte, mark.after_return, true
  self.decoding = decoding.resumed(mark.encoding, self.remembered_encoding)
  while self.window:length() < mark.skip and self:more(self.window:length()) do
  end
  self.position, self.line = math.min(mark.skip, self.window:length()) + 1, mark.line
end

---Starts again from the first byte. Only a source with a size can.
function Source:rewind()
  if self.file and self.bytes > 0 then
    self.file:seek("set")
  end
  self.window, self.copy = core.read.window(), nil
  self.position, self.line, self.bytes, self.after_return, self.ended = 1, 1, 0, false, false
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

---A stream that may still be written to, such as standard input.
---@param file file*
---@param name string
---@return pacile.Source
function source.of_stream(file, name)
  return new { name = name, file = file, live = true, borrowed = true }
end

return source
