-- A cell of tags: plain, or a list as Python, NumPy, R, Postgres or JSON prints it.
--
--   list  = "[" items "]" | "{" items "}" | [maker] "(" items ")"
--   items = { item | separator }
--   item  = list | quoted | keyword "=" item | bare
local layout = require "pacile.data.layout"
local spelling = require "pacile.data.spelling"

local tag_lists = {}

local CLOSERS = { ["["] = "]", ["{"] = "}", ["("] = ")" }
local MAKERS = layout.positions { "set", "frozenset", "list", "tuple", "array", "c", "dict_keys" }
local ESCAPES = { n = "\n", t = "\t", r = "\r", b = "\b", f = "\f" }
local HEX_DIGITS = { x = 2, u = 4, U = 8 }
local MAX_DEPTH = 8

---The character after a backslash, and the position after it.
local function read_escape(text, position, is_bytes)
  local letter = text:sub(position, position)
  local digits = HEX_DIGITS[letter] and text:match("^" .. ("%x"):rep(HEX_DIGITS[letter]), position + 1)
  if not digits then
    return ESCAPES[letter] or letter, position + 1
  end
  local code, after = tonumber(digits, 16), position + 1 + #digits
  local low = code >> 10 == 0xD800 >> 10 and text:match("^\\u([dD][c-fC-F]%x%x)", after)
  if low then
    code, after = 0x10000 + ((code & 0x3FF) << 10 | tonumber(low, 16) & 0x3FF), after + 6
  end
  local is_character = code <= 0x10FFFF and code >> 11 ~= 0xD800 >> 11
  return is_bytes and code < 256 and string.char(code) or utf8.char(is_character and code or 0xFFFD), after
end

---The text in quotes and the position after them, or nothing. Python's bytes must be UTF-8.
local function read_quoted(text, position)
  local prefix, quote, next_byte = text:match("^([ub]?)(['\"])()", position)
  local pieces = {}
  while quote do
    local stop = text:find("[\\" .. quote .. "]", next_byte)
    if not stop then
      return nil
    end
    pieces[#pieces + 1] = text:sub(next_byte, stop - 1)
    if text:sub(stop, stop) == quote then
      local item = table.concat(pieces)
      return utf8.len(item) and item, stop + 1
    end
    pieces[#pieces + 1], next_byte = read_escape(text, stop + 1, prefix == "b")
  end
  return nil
end

---Where a bare item ends: at a separator, or at the closer unless the item opened that bracket itself.
local function bare_end(text, position, marks, closer)
  local depth, stop = 0, text:find("[][(){}" .. marks .. "]", position)
  while stop do
    local byte = text:sub(stop, stop)
    if byte:find("[" .. marks .. "]") or (byte == closer and depth == 0) then
      return stop
    end
    depth = depth + (CLOSERS[byte] and 1 or depth > 0 and -1 or 0)
    stop = text:find("[][(){}" .. marks .. "]", stop + 1)
  end
  return #text + 1
end

---The closer of a list that starts here, and the position of its items.
local function opening(text, position)
  local maker, bracket, after = text:match("^([a-z0-9_.]*)([[({])()", position)
  local is_made = bracket == "(" and (MAKERS[maker] or maker:find("^np%.") or maker:find("^numpy%."))
  return (maker == "" or is_made) and CLOSERS[bracket] or nil, after, is_made
end

---Adds the items up to the closer, and returns the position after it. Nothing if they break the grammar.
local function read_items(text, position, marks, closer, tags, depth, is_made)
  while depth <= MAX_DEPTH do
    position = text:find("[^, \t\n" .. marks .. "]", position) or #text + 1
    if text:sub(position, position) == closer then
      return position + 1
    elseif position > #text then
      return nil
    end
    -- A maker's keywords, such as NumPy's dtype, give no tags.
    local value = is_made and text:match("^[a-z]+=()", position)
    local into, start = value and {} or tags, value or position
    local inner, inside, is_inner_made = opening(text, start)
    local quoted, after = read_quoted(text, start)
    if inner then
      after = read_items(text, inside, marks, inner, into, depth + 1, is_inner_made)
    elseif quoted then
      into[#into + 1] = quoted
    elseif not text:find("^['\"]", start) then
      after = bare_end(text, start, marks, closer)
      local bare = text:sub(start, after - 1)
      -- NumPy leaves only spaces between numbers.
      for tag in bare:gmatch(closer == "]" and bare:find("^[0-9. \n-]+$") and "[^ \n]+" or ".+") do
        into[#into + 1] = tag
      end
    end
    if not after or not (after > #text or text:find("^[]}), \t\n" .. marks .. "]", after)) then
      return nil
    end
    position = after
  end
  return nil
end

---The tags of a printed list, or nothing if the text is none.
local function read_list(text, marks)
  if text:find("^character%(0%)$") or text:find("^integer%(0%)$") or text:find("^numeric%(0%)$") then
    return {}
  end
  local start, tags = text:match('^%[1%] +()"') or 1, {}
  -- A word in brackets is a tag: a tuple of one has a comma or quotes.
  local is_list = (opening(text, start) or text:find("^['\"]", start)) and not text:find("^%([^,'\"()]+%)")
  return is_list and read_items(text, start, marks, "", tags, 0) and tags or nil
end

local function has_stray_mark(tag)
  local rest = tag:sub(1, 200):gsub("%b()", ""):gsub("%b[]", ""):gsub("%b{}", ""):gsub('"[^"]*"', "")
  return rest:find('[][(){}"]') ~= nil or tag:find("^['[{]") ~= nil or tag:find("^%.%.%.") ~= nil
end

---The items of a list in brackets. Any other text is a list of one.
---@param text string
---@return string[]
function tag_lists.items(text)
  local items = {}
  for _, item in ipairs(text:find("^%[") and read_list(text, ",") or { text }) do
    items[#items + 1] = spelling.clean(item) ~= "" and spelling.category(spelling.clean(item)) or nil
  end
  return items
end

---A function from a cell to its tags, and the first of them that looks like a piece of a broken list.
---@param separator? string
---@return fun(text: string): string[], string?
function tag_lists.splitter(separator)
  local marks = separator and (separator:find("[ \t]") and separator or "%" .. separator) or ",;|"
  return function(text)
    local items, tags, odd = read_list(text, marks), {}, nil
    local is_list = items ~= nil
    if not items then
      items = {}
      for item in (text:match("^%[(.*)%]$") or text):gmatch("[^" .. marks .. "]+") do
        items[#items + 1] = item
      end
    end
    for _, item in ipairs(items) do
      local tag = spelling.clean(item)
      tags[#tags + 1] = tag ~= "" and tag or nil
      -- A whole list may quote a tag that has brackets of its own.
      local is_quoted = is_list and tag:find("^[[{]")
        and (text:find('"' .. tag .. '"', 1, true) or text:find("'" .. tag .. "'", 1, true))
      odd = odd or not is_quoted and tag:find("[][(){}\"'.]") and has_stray_mark(tag) and tag or nil
    end
    return tags, odd
  end
end

return tag_lists
