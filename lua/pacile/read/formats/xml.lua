-- As much XML as a list of labels needs: elements, attributes and character references. Text is passed over.
local check = require "pacile.support.check"
local core = require "pacile.core"
local limits = require "pacile.read.limits"
local spelling = require "pacile.data.spelling"

local ENTITIES = { amp = "&", lt = "<", gt = ">", quot = '"', apos = "'" }
local PASSED_OVER = { { "<!--", "-->" }, { "<![CDATA[", "]]>" }, { "<?", "?>" } }
local NAME = "[^ \t\n<>/=\"']+"

local function character(reference)
  local decimal, hexadecimal = reference:match("^#([0-9]+)$"), reference:match("^#[xX]([0-9A-Fa-f]+)$")
  local code = #reference <= 12 and (decimal and tonumber(decimal, 10) or hexadecimal and tonumber(hexadecimal, 16))
  return ENTITIES[reference] or code and code > 0 and code <= 0x10FFFF and code >> 11 ~= 0xD800 >> 11
    and utf8.char(code)
end

---@class pacile.XmlParser
---@field source pacile.Source
---@field text string
local Parser = {}
Parser.__index = Parser

function Parser:refuse(position, format, ...)
  self.source:refuse({ line = 1 + core.read.count_lines(self.text:sub(1, position - 1)) }, format, ...)
end

function Parser:attribute_value(raw, position)
  return spelling.clean((spelling.clean(raw):gsub("[\t\n]", " "):gsub("&([#0-9A-Za-z]+);", function(reference)
    return character(reference) or self:refuse(position, "the entity %s is unknown", check.show(reference))
  end)))
end

---The attributes that start at a position, the position after the tag, and whether the tag closes itself.
function Parser:attributes(position)
  local attributes = {}
  while true do
    local slash, after = self.text:match("^[ \t\n]*(/?)>()", position)
    if after then
      return attributes, after, slash == "/"
    end
    local name, quote, first = self.text:match("^[ \t\n]*(" .. NAME .. ")[ \t\n]*=[ \t\n]*([\"'])()", position)
    local last = name and self.text:find(quote, first, true)
    if not last then
      self:refuse(position, 'a tag is not closed, or an attribute is not written as name="value"')
    end
    attributes[spelling.lower(name)], position = self:attribute_value(self.text:sub(first, last - 1), first), last + 1
  end
end

---The position after a comment, an instruction or a declaration, if one starts here.
function Parser:pass_over(position)
  for _, marks in ipairs(PASSED_OVER) do
    if self.text:sub(position, position + #marks[1] - 1) == marks[1] then
      local _, last = self.text:find(marks[2], position + #marks[1], true)
      return (last or self:refuse(position, "%s is never closed", marks[1])) + 1
    end
  end
  -- Each declaration inside a DOCTYPE is passed over by itself, so entities are never defined, let alone expanded.
  return self.text:match("^<![^>[]*[>[]()", position)
end

---Calls `visit(name, attributes, outer)` for each element. `outer` is what it returned for the enclosing one.
---@param source pacile.Source
---@param text string
---@param visit fun(name: string, attributes: table<string, string>, outer: any): any, string?
return function(source, text, visit)
  local parser, open, position = setmetatable({ source = source, text = text }, Parser), {}, text:find("<", 1, true)
  while position do
    local after = parser:pass_over(position)
    local closed, after_closing = text:match("^</(" .. NAME .. ")[ \t\n]*>()", position)
    if closed and closed ~= (table.remove(open) or {}).name then
      parser:refuse(position, "the closing tag %s has no opening tag to match", check.show(closed))
    elseif not after and not closed then
      local name, first = text:match("^<(" .. NAME .. ")()", position)
      local attributes, empty
      attributes, after, empty = parser:attributes(first or parser:refuse(position, "a tag has no name"))
      local result, problem = visit(spelling.lower(name:match("^[^:]*:(.*)$") or name), attributes,
        (open[#open] or {}).result)
      if problem or #open >= limits.nesting then
        parser:refuse(position, "%s", problem or ("elements are nested more than %d deep"):format(limits.nesting))
      end
      open[#open + 1] = not empty and { name = name, result = result } or nil
    end
    position = text:find("<", after or after_closing, true)
  end
  if #open > 0 then
    parser:refuse(#text, "the element %s is never closed", check.show(open[#open].name))
  end
end
