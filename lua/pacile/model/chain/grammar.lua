-- Which tag may follow which, when tags spell spans.
local core = require "pacile.core"
local spans = require "pacile.data.spans"

local grammar = {}

-- Up to this share of spans that break the scheme are labelling errors. More mean another scheme, such as IOB1.
local MOST_BROKEN = 0.02

---Whether these answers keep to strict BIO or BIOES, so that predictions should too.
---@param tags string[] all that they use
---@param answers string[][]
---@return boolean
function grammar.is_kept(tags, answers)
  if spans.stray(tags) then
    return false
  end
  local closed, count, broken = spans.are_closed(tags), 0, 0
  for _, answer in ipairs(answers) do
    for _, span in ipairs(spans.of(answer)) do
      count, broken = count + 1, broken + (spans.is_strict(span, answer, closed) and 0 or 1)
    end
  end
  return count > 0 and broken <= MOST_BROKEN * count
end

local function may_follow(before, after, closed)
  local role, name = spans.parse(before)
  local next_role, next_name = spans.parse(after)
  local open = role == "first" or role == "inside"
  if next_role == "inside" or next_role == "last" then
    return open and name == next_name
  end
  return not (open and closed)
end

---@param tags string[]
---@return pacile.Matrix
local function legal_steps(tags)
  local legal, closed = core.matrix.zeros(#tags + 1, #tags + 1), spans.are_closed(tags)
  for before = 1, #tags + 1 do
    for after = 1, #tags + 1 do
      legal:set(before, after, may_follow(tags[before] or "O", tags[after] or "O", closed) and 1 or 0)
    end
  end
  return legal
end

local COLUMNS = { single = 1, first = 2, inside = 3, last = 4 }

---@param tags string[]
---@return integer[][] types
---@return integer? outside
local function span_types(tags)
  local types, by_name, outside = {}, {}, nil
  for number, tag in ipairs(tags) do
    local role, name = spans.parse(tag)
    if role == "outside" then
      outside = number
    elseif role then
      types[#types + 1] = not by_name[name] and { 0, 0, 0, 0 } or nil
      by_name[name] = by_name[name] or types[#types]
      by_name[name][COLUMNS[role]] = number
    end
  end
  -- In a closed scheme, a span that could never end must not start.
  for _, spelling in ipairs(spans.are_closed(tags) and types or {}) do
    spelling[COLUMNS.first] = spelling[COLUMNS.last] > 0 and spelling[COLUMNS.first] or 0
  end
  return types, outside
end

---@class pacile.Grammar
---@field legal pacile.Matrix 1 where a tag may follow another; the last row is the start, and the last column the end
---@field types pacile.Matrix a row for each type of span: its single, first, inside and last tag, or 0
---@field outside? integer the tag between spans, if spans can be chosen one by one

---@param tags string[]
---@param strict boolean
---@return pacile.Grammar
function grammar.of(tags, strict)
  local types, outside = span_types(strict and tags or {})
  return {
    legal = strict and legal_steps(tags) or core.matrix.zeros(#tags + 1, #tags + 1) + 1,
    types = #types > 0 and core.matrix.new(types) or core.matrix.zeros(0, 4),
    outside = outside,
  }
end

return grammar
