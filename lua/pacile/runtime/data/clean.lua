-- `spelling.clean` in an exported model.
local spelling = require "pacile.runtime.data.spelling"

local CHARACTERS = {
  "^[\194-\223][\128-\191]",
  "^\224[\160-\191][\128-\191]",
  "^[\225-\236\238\239][\128-\191][\128-\191]",
  "^\237[\128-\159][\128-\191]",
  "^\240[\144-\191][\128-\191][\128-\191]",
  "^[\241-\243][\128-\191][\128-\191][\128-\191]",
  "^\244[\128-\143][\128-\191][\128-\191]",
}

local function is_utf8(text)
  local first = text:find("[\128-\255]")
  while first do
    local last
    for _, pattern in ipairs(CHARACTERS) do
      last = last or select(2, text:find(pattern, first))
    end
    if not last then
      return false
    end
    first = text:find("[\128-\255]", last + 1)
  end
  return true
end

return function(tables)
  return function(text)
    if not text:find("[^!-~]") then
      return text
    elseif text:find("[\128-\255]") then
      text = is_utf8(text) and text or text:gsub("[\128-\255]", tables.windows)
      text = text:gsub("\194\160", " "):gsub("\226\128\175", " "):gsub("\226\128\139", ""):gsub("\239\187\191", "")
      text = text:gsub("[A-Za-z]\204[\128-\167]", tables.composed)
    end
    return spelling.trim(text)
  end
end
