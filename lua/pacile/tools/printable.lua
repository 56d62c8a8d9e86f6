-- A user's text as a picture or a page can show it.
local compat = require "pacile.support.compat"

local REPLACEMENT = "\u{FFFD}"

-- The control characters, the two others that XML forbids, and those that reverse the text that follows them.
local UNPRINTABLE = { "[\0-\8\11\12\14-\31\127]", "\194[\128-\159]", "\239\191[\190\191]", "\226\128[\170-\174]",
  "\226\129[\166-\169]" }

---@param bytes string
---@return string
local function valid(bytes)
  return compat.is_utf8(bytes) and bytes or REPLACEMENT
end

---@param text string any bytes
---@return string UTF-8
return function(text)
  text = text:gsub("[\128-\255][\128-\191]*", valid)
  for _, pattern in ipairs(UNPRINTABLE) do
    text = text:gsub(pattern, REPLACEMENT)
  end
  return text
end
