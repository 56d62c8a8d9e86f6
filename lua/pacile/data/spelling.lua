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

-- Five bytes mean nothing in Windows-1252, and stand for the code points of the same number.
local WINDOWS_1252 = setmetatable({}, {
  __index = function(letters, byte)
    local decoder = core.read.decoder("CP1252")
    local letter = decoder and decoder:decode(byte, 1, true) or ""
    letters[byte] = letter ~= "" and letter or utf8.char(byte:byte())
    return letters[byte]
  end,
})

---@param text string
---@return string
function spelling.from_windows_1252(text)
  return (text:gsub("[\128-\255]", WINDOWS_1252))
end

---Text in UTF-8, without differences that can't be seen. Bytes that are not UTF-8 are taken as Windows-1252.
---@param text string
---@return string
function spelling.tidy(text)
  if text:find("[\128-\255]") then
    text = compat.is_utf8(text) and text or spelling.from_windows_1252(text)
    text = text:gsub("\u{A0}", " "):gsub("\u{202F}", " "):gsub("\u{200B}", ""):gsub("\u{FEFF}", "")
    text = text:gsub("[A-Za-z]\204[\128-\167]", COMPOSED)
  end
  return text
end

---The same, without the spaces around it.
---@param text string
---@return string
function spelling.clean(text)
  return text:find("[^!-~]") and spelling.trim(spelling.tidy(text)) or text
end

local TRUTH = { ["true"] = 1, ["false"] = 0, yes = 1, no = 0 }
local INITIALS = { t = 1, f = 0, y = 1, n = 0 }
local PAIRS_OF_INITIALS = { tf = true, ft = true, yn = true, ny = true }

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

local function meaning(text)
  text = spelling.trim(text)
  return core.read.number(text, ".") or spelling.category(text)
end

local function truth_of(text)
  local value = meaning(text)
  return (value == 0 or value == 1) and math.tointeger(value) or spelling.truth(text)
end

---The places of false and true, at 0 and 1, if the values are those and no others.
local function truth_places(values)
  local places, pair = {}, spelling.lower(table.concat(values, "", 1, math.min(#values, 3)))
  for index, value in ipairs(values) do
    -- By itself, an initial may stand for anything.
    local truth = (not value:find("^[A-Za-z]$") or PAIRS_OF_INITIALS[pair]) and truth_of(value)
    if not truth or places[truth] then
      return {}
    end
    places[truth] = index
  end
  return places
end

---Finds a value among categories or classes: as written, or else as the same number or truth value.
---@param values string[]
---@param are_tags? boolean then yes is not 1
---@return fun(text: string): integer?
function spelling.finder(values, are_tags)
  local exact, loose, truths = {}, {}, {}
  for index, value in ipairs(values) do
    exact[value] = index
  end
  return function(text)
    if not exact[text] and next(loose) == nil then
      truths = are_tags and {} or truth_places(values)
      for index = #values, 1, -1 do
        loose[meaning(values[index])] = index
      end
    end
    return exact[text] or loose[meaning(text)] or truths[next(truths) and truth_of(text)]
  end
end

return spelling
