-- A file's bytes as UTF-8. iconv converts them; this only settles from what.
local check = require "pacile.support.check"
local compat = require "pacile.support.compat"
local core = require "pacile.core"
local spelling = require "pacile.data.spelling"

local decoding = {}

-- In order, since the first starts like the third.
local MARKS = {
  { "^\255\254\0\0", "UTF-32LE" }, { "^\0\0\254\255", "UTF-32BE" }, { "^\255\254", "UTF-16LE" },
  { "^\254\255", "UTF-16BE" }, { "^[^\0]\0[^\0]\0", "UTF-16LE" }, { "^\0[^\0]\0[^\0]", "UTF-16BE" },
}
local UTF8_MARK = "\u{FEFF}"

---@class pacile.ByteDecoding
---@field given? string the user's encoding
---@field remembered? string a model's, which serves only once the bytes turn out not to be UTF-8
---@field name? string of the encoding in use, unless the bytes pass as they are
---@field package decoder? pacile.Decoder
---@field held string bytes that mean nothing until more arrive
---@field package started? boolean
local Decoding = {}
Decoding.__index = Decoding

---@param given? string
---@param remembered? string
---@return pacile.ByteDecoding
function decoding.new(given, remembered)
  return setmetatable({ given = given, remembered = not given and remembered or nil, held = "" }, Decoding)
end

---One that goes on in the middle of a file.
---@param name? string
---@param remembered? string
---@return pacile.ByteDecoding
function decoding.resumed(name, remembered)
  return setmetatable({ name = name, remembered = remembered, held = "", started = true }, Decoding)
end

---@param self pacile.ByteDecoding
local function begin(self, bytes)
  if bytes:sub(1, #UTF8_MARK) == UTF8_MARK then
    self.remembered = nil
    return bytes:sub(#UTF8_MARK + 1)
  end
  self.name = self.given
  for _, mark in ipairs(MARKS) do
    self.name = self.name or bytes:find(mark[1]) and mark[2]
  end
  return bytes
end

---The bytes without a last character that may be incomplete, if the rest is UTF-8.
---@param self pacile.ByteDecoding
local function as_utf8(self, bytes, is_last)
  local tail = not is_last and bytes:sub(-3):match("[\194-\244][\128-\191]*$") or ""
  local whole = bytes:sub(1, #bytes - #tail)
  -- Some encodings of Japanese are ASCII with escapes.
  if compat.is_utf8(whole) and not whole:find("\27$", 1, true) then
    self.held = tail
    return whole
  end
  self.name = self.remembered
  return nil
end

---@param self pacile.ByteDecoding
local function convert(self, bytes, is_last)
  local is_first, pieces, position, invalid = not self.decoder, {}, 1, true
  self.decoder = self.decoder or core.read.decoder(self.name)
  if not self.decoder then
    return "", ("this system's iconv can't convert from %s"):format(check.show(self.name))
  end
  while invalid and position <= #bytes + 1 do
    pieces[#pieces + 1], position, invalid = self.decoder:decode(bytes, position, is_last)
    if invalid and (self.given or not self.name:find("^UTF%-16")) then
      return table.concat(pieces), ("there are bytes that are not %s; set encoding"):format(self.name)
    elseif invalid then -- half of a surrogate pair, or of a unit
      pieces[#pieces + 1], position = position < #bytes and "\u{FFFD}" or nil, position + 2
    end
  end
  self.held = bytes:sub(position)
  local text = table.concat(pieces)
  return is_first and text:sub(1, #UTF8_MARK) == UTF8_MARK and text:sub(#UTF8_MARK + 1) or text
end

---Whether it can start anywhere. Some encodings have escapes, and some learn their byte order from the start.
---@return boolean
function Decoding:is_stateless()
  local name = spelling.lower(self.name or "")
  return not (name:find("^utf%-?[137][62]?$") or name:find("^ucs") or name:find("^unicode") or name:find("2022")
    or name:find("^ibm") or name:find("125[58]"))
end

---Whether bytes pass unchanged, after any byte-order mark.
---@return boolean
function Decoding:is_plain()
  return not (self.name or self.remembered)
end

---Whether further bytes need not come here at all.
---@return boolean
function Decoding:is_settled_as_plain()
  return self.started == true and self:is_plain()
end

---@param bytes string the next
---@param is_last boolean
---@return string text
---@return string? problem which lies at the end of the text
function Decoding:decode(bytes, is_last)
  bytes = self.held .. bytes
  if not self.started and (#bytes >= 4 or is_last or bytes:find("^[\1-\127]*\n$")) then
    self.started, self.held, bytes = true, "", begin(self, bytes)
  elseif not self.started then
    self.held = bytes
    return ""
  end
  local text = self:is_plain() and bytes or not self.name and as_utf8(self, bytes, is_last)
  if text then
    return text
  end
  return convert(self, bytes, is_last)
end

return decoding
