-- Watches the tags of a file as they are read: it has all of them or none, and they are what they seem to be.
local check = require "pacile.support.check"
local spelling = require "pacile.data.spelling"

-- A header or a title can have the columns of a token. It shows by a tag of its own, where few tokens have one.
local MOST_LONE_SHARE = 1 / 3
-- So many sequences with one tag throughout show that a column holds no tags.
local FEWEST_SEQUENCES = 3

---@class pacile.TagChecks
---@field has_any? boolean
---@field package reading pacile.Reading
---@field package column pacile.Column
---@field package tags table<string, string> by cell
---@field package counts table<string, integer> by tag
---@field package first? { tag: string, line: integer }
---@field package untagged_line? integer
local Checks = {}
Checks.__index = Checks

---@param cell string
---@param line integer
---@return string tag
function Checks:take(cell, line)
  local tag = self.tags[cell] or spelling.clean(cell)
  if tag == "" or tag == self.column.unspecified then
    self.untagged_line = self.untagged_line or line
  else
    self.has_any, self.first = true, self.first or { tag = tag, line = line }
    self.tags[cell], self.counts[tag] = tag, (self.counts[tag] or 0) + 1
  end
  if self.has_any and self.untagged_line then
    self.reading.source:refuse({ line = self.untagged_line, column = self.column }, "the tag is missing; fill it in")
  end
  return tag
end

---@param sequences integer in the whole file
function Checks:finish(sequences)
  local source, first, tokens, lone = self.reading.source, self.first, 0, 0
  for _, count in next, self.counts do
    tokens, lone = tokens + count, lone + (count == 1 and 1 or 0)
  end
  if first and self.counts[first.tag] == tokens and sequences >= FEWEST_SEQUENCES
    and self.reading.tokens.is_guessed then
    source:refuse({ column = self.column }, "every token has %s here, so these are hardly the tags; name their column "
      .. "with target, or list this one in ignore", check.show(first.tag))
  elseif first and self.reading.header.may_have_header and self.counts[first.tag] == 1
    and lone <= MOST_LONE_SHARE * tokens then
    source:warn({ line = first.line }, "no other token has the tag %s; if this line is a header or a title, "
      .. "set header to true or skip", check.show(first.tag))
  end
end

---@param reading pacile.Reading
---@return pacile.TagChecks
return function(reading)
  return setmetatable({ reading = reading, column = reading.tokens.target, tags = {}, counts = {} }, Checks)
end
