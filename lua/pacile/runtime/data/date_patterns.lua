-- Rewrites dates in the pattern of an ARFF header to ISO 8601, for the library and for exported models.
local cells = require "pacile.runtime.data.cells"

local patterns = {}

local MONTHS = { jan = 1, feb = 2, mar = 3, apr = 4, may = 5, jun = 6, jul = 7, aug = 8, sep = 9, oct = 10, nov = 11,
  dec = 12 }
-- The frontiers leave nothing to try again, so no pattern takes long.
local WORD = "([A-Za-z]+)%f[^A-Za-z]"
local WORDS = { M = WORD, E = WORD, a = "([AaPp])[Mm]", z = "([A-Z0-9:+-]+)%f[^A-Z0-9:+-]" }
WORDS.X, WORDS.Z = WORDS.z, WORDS.z
local MAX_FIELDS = 16

local function literal(text)
  return (text:gsub("[^A-Za-z0-9]", "%%%0"))
end

---Java's SimpleDateFormat as a Lua pattern and the letter of each capture. Nothing if it has other letters.
---@param pattern string
---@return { pattern: string, letters: string[] }?
local function compile(pattern)
  local pieces, letters, position = {}, {}, 1
  while position <= #pattern do
    local letter, quoted = pattern:match("^[A-Za-z]", position), pattern:match("^'([^']*)'", position)
    local run = letter and pattern:match("^" .. letter .. "+", position)
    position = position + (run and #run or quoted and #quoted + 2 or 1)
    if not run then
      pieces[#pieces + 1] = literal(quoted == "" and "'" or quoted or pattern:sub(position - 1, position - 1))
    elseif WORDS[letter] and (letter ~= "M" or #run > 2) then
      pieces[#pieces + 1], letters[#letters + 1] = WORDS[letter], letter
    elseif letter:find("[yMdHhmsS]") then
      -- Only a number that touches the next has a fixed width.
      local digits = pattern:find("^[yMdHhmsS]", position) and ("[0-9]"):rep(#run) or "[0-9]+%f[^0-9]"
      pieces[#pieces + 1], letters[#letters + 1] = "(" .. digits .. ")", letter
    else
      return nil
    end
  end
  return #letters <= MAX_FIELDS and { pattern = "^" .. table.concat(pieces) .. "$", letters = letters } or nil
end

local function to_iso(fields)
  local function number(letter, default)
    return fields[letter] and tonumber(fields[letter]:sub(1, 9):match("^[0-9]+$") or "") or default
  end
  local year = number("y", 1970)
  year = year + (#(fields.y or "") ~= 2 and 0 or year < 69 and 2000 or 1900)
  local month = fields.M and number("M", MONTHS[cells.lower(fields.M:sub(1, 3))] or 0) or 1
  local hour = number("H", number("h", 0) % 12 + ((fields.a == "P" or fields.a == "p") and 12 or 0))
  local zone = (fields.X or fields.Z or fields.z or ""):gsub("^GMT", "")
  return ("%04d-%02d-%02dT%02d:%02d:%02d"):format(year, month, number("d", 1), hour, number("m", 0), number("s", 0))
    .. zone
end

---A function that rewrites the texts that fit the pattern, and gives others back. Nil if the pattern is not understood.
---@param pattern any
---@return (fun(text: string): string)?
function patterns.rewriter(pattern)
  local compiled = type(pattern) == "string" and #pattern <= 100 and compile(pattern)
  return compiled and function(text)
    local fields = {}
    for index, field in ipairs { text:sub(1, 100):match(compiled.pattern) } do
      fields[compiled.letters[index] or 0] = field
    end
    return next(fields) and #text <= 100 and to_iso(fields) or text
  end or nil
end

return patterns
