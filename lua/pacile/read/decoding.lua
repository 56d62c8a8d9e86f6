-- A file's bytes as UTF-8: zlib unpacks them and iconv converts them. This only settles which of the two to call.
local check = require "pacile.support.check"
local core = require "pacile.core"
local limits = require "pacile.read.limits"

local decoding = {}

---Adds up to about `count` bytes to a window. It gives false only at the end, or else what is wrong after those bytes.
---@alias pacile.Feed fun(window: pacile.Window, count: integer): boolean, string?

local INPUT_CHUNK, LONGEST_SIGNATURE = 1 << 14, 7

-- In order, since the first starts like the third.
local BYTE_ORDER_MARKS = {
  { "\255\254\0\0", "UTF-32LE" }, { "\0\0\254\255", "UTF-32BE" }, { "\255\254", "UTF-16LE" },
  { "\254\255", "UTF-16BE" }, { "\u{FEFF}", false },
}

local GZIP = "\31\139"
local NOT_TEXT = {
  [GZIP] = "compressed with gzip twice; unpack it first",
  ["\40\181\47\253"] = "compressed with zstd; unpack it first",
  ["\253" .. "7zXZ"] = "compressed with xz; unpack it first",
  ["BZh91AY"] = "compressed with bzip2; unpack it first",
  ["PK\3\4"] = "a zip archive or a workbook; unpack it, or save the sheet as CSV",
  ["\208\207\17\224"] = "a workbook; save the sheet as CSV",
  ["PAR1\21"] = "a Parquet file; save it as CSV",
}

---Fills an empty window far enough to tell what it holds. A stream is not waited for once it has given a line.
---@param source pacile.Source
---@param feed pacile.Feed
---@param window pacile.Window
---@return string
local function first_bytes(source, feed, window)
  local start = ""
  while #start < LONGEST_SIGNATURE and not start:find("\n") and feed(window, source.chunk) do
    start = window:from(1, LONGEST_SIGNATURE)
  end
  return start
end

local function starts_with(text, prefix)
  return text:sub(1, #prefix) == prefix
end

---A feed of what a converter makes of another. It takes over the bytes that the window has from that one.
---@param feed pacile.Feed
---@param window pacile.Window
---@param convert fun(input: pacile.Window, output: pacile.Window, count: integer, is_last: boolean): string?
---@return pacile.Feed
local function converted(feed, window, convert)
  local input, is_last = core.read.window(), false
  input:append(window:from(1))
  window:keep(1, 0)
  return function(output, count)
    local before = output:length()
    while true do
      local problem = convert(input, output, count, is_last)
      if problem or is_last or output:length() > before then
        return output:length() > before, problem
      end
      is_last = not feed(input, INPUT_CHUNK)
    end
  end
end

---@param source pacile.Source
local function unpacked(source, feed, window)
  local inflater, total = core.read.inflater(), 0
  return converted(feed, window, function(input, output, count, is_last)
    local before = output:length()
    local damage = inflater:convert(input, output, count, is_last)
    total, source.still_packed = total + output:length() - before, input:length()
    if damage then
      source:refuse(nil, "the gzip file is damaged: %s", damage)
    elseif total > limits.unpacked_bytes + limits.unpacked_bytes_per_byte * source.bytes then
      source:refuse(nil, "the gzip file unpacks to more than %d times its size; if that is right, unpack it first",
        limits.unpacked_bytes_per_byte)
    end
  end)
end

---@param source pacile.Source
---@param encoding string
local function decoded(source, feed, window, encoding)
  local decoder = core.read.decoder(encoding)
    or source:refuse(nil, "this system's iconv can't convert from %s", check.show(encoding))
  local advice = encoding == source.encoding and "set encoding to that of the file" or "its byte-order mark says it is"
  return converted(feed, window, function(...)
    return decoder:convert(...) and ("there are bytes that are not %s; %s"):format(encoding, advice) or nil
  end)
end

---Looks at the first bytes, and leaves in the window those that are text already.
---@param source pacile.Source
---@param bytes pacile.Feed
---@param window pacile.Window an empty one
---@return pacile.Feed text
---@return boolean is_plain it gives the bytes as they are
function decoding.open(source, bytes, window)
  local feed, start, encoding = bytes, first_bytes(source, bytes, window), source.encoding
  if starts_with(start, GZIP) then
    feed = unpacked(source, feed, window)
    start = first_bytes(source, feed, window)
  end
  for signature, what in next, NOT_TEXT do
    if starts_with(start, signature) then
      source:refuse(nil, "this is not text: it is %s", what)
    end
  end
  for _, mark in ipairs(BYTE_ORDER_MARKS) do
    if starts_with(start, mark[1]) then
      window:keep(#mark[1] + 1, window:length())
      encoding = mark[2]
      break
    end
  end
  feed = encoding and decoded(source, feed, window, encoding) or feed
  return feed, feed == bytes
end

return decoding
