-- From bytes to text: any bytes give UTF-8 or a message, and neither gzip nor the size of a chunk changes which.
local gzip = require "tests.support.gzip"
local refusal = require "pacile.read.refusal"
local source = require "pacile.read.source"

local ENCODINGS = { false, false, false, "CP1252", "GBK", "UTF-16LE", "ISO-2022-JP" }
-- A few bytes can unpack to megabytes, which would only slow the search.
local MOST_BYTES = 1 << 16

local function text_of(bytes, encoding, chunk)
  local input = source.of_text(bytes, "the input")
  input.encoding, input.chunk = encoding or nil, chunk
  return refusal.catch(function()
    local lines, size = {}, 0
    for line in input.next_line, input do
      lines[#lines + 1], size = line, size + #line
      if size > MOST_BYTES then
        input:refuse(nil, "enough")
      end
    end
    return table.concat(lines)
  end)
end

local function run(bytes)
  local encoding = ENCODINGS[#bytes % #ENCODINGS + 1]
  local text, problem = text_of(bytes, encoding, 1 << 16)
  assert(text and utf8.len(text) and not text:find("[\0\r]") or type(problem) == "string", "that is no text")
  assert(text_of(bytes, encoding, 1 + #bytes % 13) == text, "the size of a chunk matters")
  if not bytes:find("^\31\139") then
    local members = gzip.stored(bytes:sub(1, #bytes // 3)) .. gzip.stored(bytes:sub(#bytes // 3 + 1))
    assert(text_of(members, encoding, 1 + #bytes % 101) == text, "gzip matters")
  end
end

return { run = run }
