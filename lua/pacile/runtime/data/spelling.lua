-- When two spellings are one category or class. The library builds this on utf8proc, and an export on its own tables.
local cells = require "pacile.runtime.data.cells"

local PAIRS_OF_INITIALS = { tf = true, ft = true, yn = true, ny = true }
local NO_BREAK_SPACE, NARROW_SPACE, ZERO_WIDTH_SPACE, BYTE_ORDER_MARK =
  "\194\160", "\226\128\175", "\226\128\139", "\239\187\191"

---Longer digits are a code, which a double would confuse with its neighbours.
local function meaning(text)
  return not (#text > 16 and text:find("^[0-9]+$")) and cells.number(text, ".") or cells.category(text)
end

local function truth_of(text)
  local value = meaning(text)
  return (value == 0 or value == 1) and value or cells.truth(text)
end

---The places of false and true, at 0 and 1, if the values are those and no others.
local function truth_places(values)
  local places, pair = {}, cells.lower(table.concat(values, "", 1, math.min(#values, 3)))
  for index, value in ipairs(values) do
    -- By itself, an initial may stand for anything.
    local truth = (not value:find("^[A-Za-z]$") or PAIRS_OF_INITIALS[pair]) and truth_of(cells.trim(value))
    if not truth or places[truth] then
      return {}
    end
    places[truth] = index
  end
  return places
end

---@param unicode { compose: (fun(text: string): string), fold: (fun(text: string): string) }
return function(unicode)
  ---@class pacile.Spelling
  local spelling = { lower = cells.lower, trim = cells.trim, truth = cells.truth, category = cells.category }

  ---Text in NFC, without differences that can't be seen.
  ---@param text string
  ---@return string
  function spelling.tidy(text)
    return text:find("[\128-\255]") and unicode.compose((text:gsub(NO_BREAK_SPACE, " "):gsub(NARROW_SPACE, " ")
      :gsub(ZERO_WIDTH_SPACE, ""):gsub(BYTE_ORDER_MARK, ""))) or text
  end

  ---The same, without the spaces around it.
  ---@param text string
  ---@return string
  function spelling.clean(text)
    return text:find("[^!-~]") and cells.trim(spelling.tidy(text)) or text
  end

  ---What is left of a text without its case and spacing.
  ---@param text string
  ---@return string
  function spelling.folded(text)
    return (unicode.fold(spelling.tidy(text)):gsub("[ \t\r\n]", ""))
  end

  ---Finds a value among classes or tags: as written, or else as the same clean text, number or truth value.
  ---@param values string[]
  ---@param are_tags? boolean then yes is not 1
  ---@return fun(text: string): integer?
  function spelling.finder(values, are_tags)
    local exact, meanings, truths = {}, {}, {}
    for index, value in ipairs(values) do
      exact[value] = index
    end
    return function(text)
      text = exact[text] and text or spelling.clean(text)
      if not (exact[text] or next(meanings)) then
        local found = {}
        for index = #values, 1, -1 do
          found[meaning(spelling.clean(values[index]))] = index
        end
        truths = are_tags and {} or truth_places(values)
        meanings = found
      end
      return exact[text] or meanings[meaning(text)] or truths[next(truths) and truth_of(text)]
    end
  end

  ---The same for the categories of a feature, and failing that apart from case and spacing, if only one fits.
  ---@param values string[]
  ---@return fun(text: string): integer?
  function spelling.category_finder(values)
    local find, alike = spelling.finder(values), {}
    return function(text)
      local place = find(text)
      if not (place or next(alike)) then
        local found = {}
        for index, value in ipairs(values) do
          local key = spelling.folded(value)
          found[key] = found[key] == nil and index
        end
        alike = found
      end
      return place or alike[spelling.folded(text)] or nil
    end
  end

  return spelling
end
