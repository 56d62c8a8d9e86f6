-- Tells free text from categories and identifiers.
local free_text = {}

local FEWEST_WORDS = 2.5

---Words with a letter in them. Scripts without spaces take three bytes a letter, and about two letters a word.
---@param text string
---@return number
function free_text.words(text)
  local start = text:sub(1, 400)
  local _, spaced = start:gsub("[A-Za-z\194-\244][^ \t\n]*", "")
  local _, unspaced = start:gsub("[\227-\233]", "")
  local _, thai = start:gsub("\224[\184-\187]", "")
  return math.max(spaced, unspaced / 2, thai / 4)
end

---A quick look at a few cells: single words rule it out.
---@param values string[]
---@return boolean
function free_text.may_suit(values)
  local joined = table.concat(values)
  return joined == "" or joined:find("[ \n\128-\255]") ~= nil
end

---Whether the first cells of a column have several words each, and seldom repeat.
---@param values string[]
---@return boolean
function free_text.suits(values)
  local seen, filled, distinct, words = {}, 0, 0, 0
  for _, value in ipairs(values) do
    if value ~= "" then
      distinct = distinct + (seen[value] and 0 or 1)
      seen[value] = seen[value] or free_text.words(value)
      filled, words = filled + 1, words + seen[value]
    end
  end
  return 4 * distinct > filled and words >= FEWEST_WORDS * filled
end

return free_text
