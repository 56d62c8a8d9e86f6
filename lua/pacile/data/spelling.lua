-- Words with a meaning of their own in a cell, and text as people save it.
local compat = require "pacile.support.compat"
local core = require "pacile.core"

local spelling = {}

local LOWER = {}
for byte = ("A"):byte(), ("Z"):byte() do
  LOWER[string.char(byte)] = string.char(byte + 32)
end

---Lower case for ASCII letters only. `string.lower` follows the locale.
---@param text string
---@return string
function spelling.lower(text)
  return (text:gsub("[A-Z]", LOWER))
end

---@param text string
---@return string
function spelling.trim(text)
  local first = text:find("[^ \t\n]")
  return first and text:match(".*[^ \t\n]", first) or ""
end

-- macOS may write an accented letter as the plain one and a combining accent.
local COMPOSED = {}
for accent, letters in next, {
  ["\u{300}"] = { "AEIOUaeiou", "ÀÈÌÒÙàèìòù" },
  ["\u{301}"] = { "ACEILNORSUYZaceilnorsuyz", "ÁĆÉÍĹŃÓŔŚÚÝŹáćéíĺńóŕśúýź" },
  ["\u{302}"] = { "ACEGHIJOSUWYaceghijosuwy", "ÂĈÊĜĤÎĴÔŜÛŴŶâĉêĝĥîĵôŝûŵŷ" },
  ["\u{303}"] = { "AINOUainou", "ÃĨÑÕŨãĩñõũ" },
  ["\u{308}"] = { "AEIOUYaeiouy", "ÄËÏÖÜŸäëïöüÿ" },
  ["\u{30A}"] = { "AUau", "ÅŮåů" },
  ["\u{30C}"] = { "CDELNRSTZcdelnrstz", "ČĎĚĽŇŘŠŤŽčďěľňřšťž" },
  ["\u{327}"] = { "CGKLNRSTcgklnrst", "ÇĢĶĻŅŖŞŢçģķļņŗşţ" },
} do
  for index = 1, #letters[1] do
    COMPOSED[letters[1]:sub(index, index) .. accent] = letters[2]:sub(2 * index - 1, 2 * index)
  end
end

---ASCII in place of its full-width forms.
---@param text string
---@return string
function spelling.narrow(text)
  return (text:gsub("\239([\188\189])([\128-\191])", function(block, place)
    local byte = (block:byte() - 188) * 64 + place:byte() - 96
    return byte > 32 and byte < 127 and string.char(byte) or nil
  end))
end

---Text in UTF-8, without the spaces around it. Bytes that are not UTF-8 are taken as Windows-1252.
---@param text string
---@return string
function spelling.clean(text)
  if not text:find("[^!-~]") then
    return text
  elseif text:find("[\128-\255]") then
    text = compat.is_utf8(text) and text or core.read.from_windows_1252(text)
    text = text:gsub("\u{A0}", " "):gsub("\u{202F}", " "):gsub("\u{200B}", ""):gsub("\u{FEFF}", "")
    text = text:gsub("[A-Za-z]\204[\128-\167]", COMPOSED)
  end
  return spelling.trim(text)
end

local TRUTH = { ["true"] = 1, ["false"] = 0, yes = 1, no = 0 }
local INITIALS = { t = 1, f = 0, y = 1, n = 0 }

---1 or 0 for yes, no, true, false and their initials, in any case.
---@param text string
---@return integer?
function spelling.truth(text)
  local lower = #text <= 5 and spelling.lower(text)
  return TRUTH[lower] or INITIALS[lower]
end

---The name of an inferred category. Spreadsheets change the case of truth values, so those are folded.
---@param text string
---@return string
function spelling.category(text)
  local lower = #text <= 5 and spelling.lower(text)
  return TRUTH[lower] and lower or text
end

---Finds a value among categories or classes: as written, or else as the same truth value or number.
---@param values string[]
---@return fun(text: string): integer?
function spelling.finder(values)
  local function meaning(text)
    return core.read.number(text, ".") or spelling.category(text)
  end
  local exact, loose = {}, {}
  for index, value in ipairs(values) do
    exact[value] = index
  end
  return function(text)
    if not exact[text] and next(loose) == nil then
      for index = #values, 1, -1 do
        loose[meaning(values[index])] = index
      end
    end
    return exact[text] or loose[meaning(text)]
  end
end

return spelling
