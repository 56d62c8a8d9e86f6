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

---A place in a file at which reading can start.
---@class pacile.Anchor
---@field byte integer
---@field offset integer the bytes of text before it
---@field after_return? boolean that text ended in a CR

---@class pacile.Source
---@field name string for messages
---@field extension string of that name, in lower case and before any ".gz"
---@field stem string the name without either
---@field path? string
---@field window pacile.Window
---@field position integer of the first unread byte in it
---@field line integer the number of the line at that position
---@field bytes integer taken so far, as the file has them
---@field still_packed? integer of those, in a gzip file
---@field size? integer unknown for a pipe
---@field chunk integer the bytes to take at a time
---@field closed? boolean
---@field warnings string[]
---@field topics table<string, pacile.Topic> of the warnings that have one
---@field live? boolean a stream, of which only what has arrived is taken
---@field borrowed? boolean the file is the caller's to close
---@field ended boolean
---@field encoding? string
---@field remembered_encoding? string a model's, which a refusal suggests
---@field package copy? string of the window
---@field package warned table<any, boolean>
---@field package file? file*
---@field package content? string
---@field package feed? pacile.Feed of text
---@field package is_plain? boolean that text is the file's own bytes
---@field package offset integer the bytes of text before the window
---@field package anchor pacile.Anchor at or before the position
---@field package next_anchor pacile.Anchor where the last chunk starts
---@field package after_return? boolean the last chunk ended in a CR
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

---A host's own `io.open` may give objects that only Lua can read, and its `io.type` may call them files.
local function is_c_file(file)
  local metatable = getmetatable(file)
  return type(metatable) == "table" and metatable.__name == "FILE*"
end

---@param self pacile.Source
---@return string? bytes
---@return string? problem
local function next_bytes(self, count)
  if self.live then
    return core.file.read_some(self.file, count)
  elseif self.file then
    return self.file:read(count)
  end
  return self.content and self.content:sub(self.bytes + 1, self.bytes + count)
end

---@param self pacile.Source
---@return pacile.Feed
local function own_bytes(self)
  return function(window, count)
    local before = window:length()
    local read, problem
    if is_c_file(self.file) and not self.live then
      problem = select(2, window:read(self.file, count))
    else
      read, problem = next_bytes(self, count)
      window:append(read or "")
    end
    if problem then
      self:refuse(nil, "%s", problem)
    end
    self.bytes = self.bytes + window:length() - before
    return window:length() > before
  end
end

---Refuses at the line that follows so many bytes of the window.
---@param self pacile.Source
local function refuse_after(self, bytes, ...)
  self:refuse({ line = self.line + core.read.count_lines(self.window:from(1, bytes)) }, ...)
end

---Adds about so many bytes of text to the window, or of a stream what has arrived.
---@param self pacile.Source
local function extend(self, count)
  local window, rest = self.window, self.window:length()
  if not self.feed then
    self.feed, self.is_plain = decoding.open(self, own_bytes(self), window)
  elseif self.is_plain then
    self.anchor = self.next_anchor.offset <= self.offset and self.next_anchor or self.anchor
    self.next_anchor = { byte = self.bytes, offset = self.offset + rest, after_return = self.after_return }
  end
  local problem
  while window:length() < rest + (self.live and 1 or count) and not (self.ended or problem) do
    local added
    added, problem = self.feed(window, rest + count - window:length())
    self.ended = not added
  end
  self.after_return = window:unify_line_ends(rest + 1, self.after_return)
  if problem then
    refuse_after(self, window:length(), "%s", problem)
  end
end

---Refuses what is not text, from a position of the window on.
---@param self pacile.Source
local function check_text(self, position)
  local fault = self.window:find_fault(position)
  if fault and self.window:from(fault, 1) == "\0" then
    refuse_after(self, fault, "there is a zero byte, which text in UTF-8 never has; for text in UTF-16 without a "
      .. 'byte-order mark, set encoding to "UTF-16LE" or "UTF-16BE"')
  elseif fault then
    local hint = self.remembered_encoding and ('which was "%s" in training'):format(self.remembered_encoding)
    refuse_after(self, fault, "there are bytes that are not UTF-8; set encoding, %s",
      hint or 'such as to "CP1252" for a file from Excel')
  end
end

---Drops the start of the window.
---@param self pacile.Source
local function drop(self, bytes)
  self.window:keep(bytes + 1, self.window:length())
  self.offset, self.position, self.copy = self.offset + bytes, 1, nil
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
  drop(self, self.position - 1)
  local rest = self.window:length()
  local allowed = limits.line_bytes - rest + (peeked or 0)
  if allowed < 0 then
    refuse_after(self, peeked or 0, "a line is longer than %d bytes, or a quote is never closed", limits.line_bytes)
  end
  -- Doubling keeps the time linear in a long line.
  extend(self, math.max(self.chunk, math.min(rest, allowed)))
  if self.ended then
    end_last_line(self.window)
  end
  check_text(self, math.min(rest, self.window:length()) + 1)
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

---A place between two rows of a file. Text that is converted or unpacked can only be found again from its start.
---@class pacile.Mark
---@field anchor pacile.Anchor
---@field offset integer
---@field line integer

---The position, unless the source is no regular file.
---@return pacile.Mark?
function Source:mark()
  local offset = self.offset + self.position - 1
  return self.file and self.size and { anchor = self.anchor, offset = offset, line = self.line } or nil
end

---@param mark pacile.Mark
function Source:resume(mark)
  local anchor = mark.anchor
  self:rewind()
  if anchor.byte > 0 then
    self.file:seek("set", anchor.byte)
    self.feed, self.is_plain = own_bytes(self), true
    self.bytes, self.offset, self.after_return = anchor.byte, anchor.offset, anchor.after_return
  end
  while self.offset < mark.offset and not self.ended do
    extend(self, math.min(self.chunk, mark.offset - self.offset))
    drop(self, math.min(self.window:length(), mark.offset - self.offset))
  end
  self.line = mark.line
  if self.ended then
    end_last_line(self.window)
  end
  check_text(self, 1)
end

---Starts again from the first byte. Only a source with a size can.
function Source:rewind()
  if self.file and self.bytes > 0 then
    self.file:seek("set")
  end
  local start = { byte = 0, offset = 0 }
  self.window, self.copy, self.feed, self.anchor, self.next_anchor = core.read.window(), nil, nil, start, start
  self.position, self.line, self.bytes, self.offset, self.after_return, self.ended = 1, 1, 0, 0, false, false
end

---@return pacile.Source
local function new(fields)
  local name = fields.name:gsub("%.[Gg][Zz]$", "")
  local stem, extension = name:match("^(.*)%.([0-9A-Za-z]+)$")
  fields.stem, fields.extension = stem or name, spelling.lower(extension or "")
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

---The whole lines in about the first so many bytes of a file's text. There are none if it can't be read.
---@param path string
---@param encoding string?
---@param bytes integer
---@return string lines
---@return number size of all its text, at that rate
function source.first_lines(path, encoding, bytes)
  local self = source.open(path)
  if not self then
    return "", 0
  end
  self.encoding = encoding
  local is_read = refusal.catch(compat.closing, self, function()
    while self.window:length() < bytes and self:more(self.window:length()) do
    end
    return true
  end)
  local growth = self.window:length() / math.max(self.bytes - (self.still_packed or 0), 1)
  return is_read and self:text():match("^.*\n") or "", growth * (self.size or 0)
end

---@param path string
---@param encoding string?
---@param bytes integer
---@return integer
function source.count_first_lines(path, encoding, bytes)
  return core.read.count_lines((source.first_lines(path, encoding, bytes)))
end

---A stream that may still be written to, such as standard input.
---@param file file*
---@param name string
---@return pacile.Source
function source.of_stream(file, name)
  return new { name = name, file = file, live = true, borrowed = true }
end

return source
