-- The small grammars inside cells: lists of tags, dates, and the patterns of dates.
local dates = require "pacile.data.dates"
local spelling = require "pacile.data.spelling"
local tag_lists = require "pacile.read.tag_lists"

local SPLITTERS = { tag_lists.splitter(), tag_lists.splitter(" "), tag_lists.splitter("]"), tag_lists.splitter("%") }

local function as_json(tags)
  local items = {}
  for index, tag in ipairs(tags) do
    items[index] = '"' .. tag:gsub('["\\]', "\\%0") .. '"'
  end
  return "[" .. table.concat(items, ", ") .. "]"
end

local function run(text)
  -- The reader has refused other bytes before any cell is read.
  if not utf8.len(text) then
    return
  end
  local tags = SPLITTERS[#text % #SPLITTERS + 1](spelling.clean(text))
  local again = SPLITTERS[1](as_json(tags))
  for index, tag in ipairs(tags) do
    assert(tag ~= "" and utf8.len(tag), "a tag is empty, or not UTF-8")
    -- Removing an invisible character can bring a letter and its accent together.
    assert(again[index] == tag or tag:find("[\128-\255]") or #again ~= #tags, "a printed list reads back differently")
  end
  assert(#again == #tags or text:find("[\128-\255\\]"), "a printed list has another length")
  local pattern, cell = text:match("^([^\n]*)\n([^\n]*)")
  local stamp, _, month, weekday, hour = dates.reader(pattern)(cell or text)
  assert(not stamp or month >= 1 and month <= 12 and weekday >= 1 and weekday <= 7 and hour >= 0 and hour < 24)
end

return { run = run }
