-- Numbers as people write them: with either decimal mark, grouped digits, an accountant's minus or a unit.
--
-- The decimal mark belongs to the program that wrote a file. Cells such as 0,5 can only reveal it, so no row
-- chooses how another is read. A file that shows both marks, or leaves a cell such as 1,234 in doubt, is refused.
local amounts = require "pacile.runtime.data.amounts"
local check = require "pacile.support.check"
local compat = require "pacile.support.compat"
local core = require "pacile.core"
local spelling = require "pacile.data.spelling"

local numbers = {}

-- So many doubtful cells with the usual mark settle it, which lets the scanner take over.
local ENOUGH_USUAL_CELLS = 1000
local OTHER_MARK = { ["."] = ",", [","] = "." }
local MARK_NAMES = { ["."] = "point", [","] = "comma" }

-- By Unicode's general category. Dashes and quotes count only from General Punctuation: a wave dash is no minus.
local STAND_INS, PUNCTUATION = { Sc = "$", Zs = " " }, { Pd = "-", Pf = "'", Cf = "" }
local MINUS_SIGN = 0x2212

---What a character is in an amount, in ASCII.
---@param code integer
---@return string?
function numbers.stand_in(code)
  local category, _, folded = core.text.character(code)
  return STAND_INS[category] or code >= 0x2000 and code < 0x2070 and PUNCTUATION[category]
    or code == MINUS_SIGN and "-" or folded < 0x80 and string.char(folded):match("[0-9.,()%%+-]") or nil
end

---The same by the character's spelling.
---@type table<string, string|false>
numbers.stand_ins = setmetatable({}, {
  __index = function(_, character)
    return compat.is_utf8(character) and numbers.stand_in(utf8.codepoint(character))
  end,
})

local function plain_form(text)
  return amounts.plain(text, numbers.stand_ins)
end

local function unless_currency(character)
  return numbers.stand_ins[character] ~= "$" and ""
end

---The sign in an amount, with the letters before it.
local function currency_of(text)
  return text:gsub("[\194-\244][\128-\191]+", unless_currency):match("[A-Z]*[$\128-\244]+")
end

local function read(text, mark)
  return core.read.number(text, mark) or core.read.number(amounts.ungrouped(text, mark), mark)
end

---Whether a text is a number with either mark.
---@param text string
---@return boolean
function numbers.is_number(text)
  if core.read.number(text, ".") then
    return true
  elseif not (text:find("^[0-9+.,($\194-\244-]") or text:find("^[A-Z][A-Z]?[A-Z]?[$\194-\244]")) then
    return false
  end
  text = plain_form(text)
  return (read(text, ".") or read(text, ",")) ~= nil
end

---@param texts string[]
---@return boolean
function numbers.any(texts)
  for _, text in ipairs(texts) do
    if numbers.is_number(text) then
      return true
    end
  end
  return false
end

---Whether a text stands for a number that no double holds.
---@param text string
---@return boolean
function numbers.is_infinite(text)
  local size = #text < 40 and spelling.lower(text):match("^[+-]?(.*)$") or ""
  return size == "inf" or size == "infinity" or size == "\u{221E}"
    or (size:find("^[0-9][0-9.]*e%+?[0-9][0-9][0-9]+$") ~= nil and not core.read.number(size, "."))
end

---The decimal mark of one file.
---@class pacile.Numbers
---@field source pacile.Source
---@field separator string
---@field fixed boolean the format or the user gave the mark
---@field mark? string
---@field announce fun(mark: string) called once the mark is known
---@field warned? boolean
---@field witness? table the cell that showed the mark
---@field doubts table<string, table> for each mark, the first cell read with it that would suit the other too
---@field usual string the mark that goes with the separator
---@field remembered? string
---@field usual_cells integer those read with it while in doubt
local Numbers = {}
Numbers.__index = Numbers

---@param source pacile.Source
---@param separator string
---@param mark string?
---@param announce fun(mark: string)
---@param remembered? string the mark for cells that suit either, unless the file shows the other
---@return pacile.Numbers
function numbers.new(source, separator, mark, announce, remembered)
  if mark then
    announce(mark)
  end
  local self = { source = source, separator = separator, fixed = mark ~= nil, mark = mark, announce = announce }
  self.doubts, self.usual, self.usual_cells = {}, remembered or separator == ";" and "," or ".", 0
  self.remembered = remembered
  return setmetatable(self, Numbers)
end

---@param self pacile.Numbers
local function refuse_conflict(self, cell)
  self.source:refuse(cell, '%s does not go with the decimal %s of %s in line %d; set decimal to "." or ","',
    check.show(cell.text), MARK_NAMES[self.mark], check.show(self.witness.text), self.witness.line)
end

---@param self pacile.Numbers
local function settle(self, mark, cell)
  if not self.mark then
    self.mark, self.witness = mark, cell
    self.announce(mark)
  elseif self.mark ~= mark then
    refuse_conflict(self, cell)
  end
end

---@param self pacile.Numbers
local function warn_of_thousands(self, cell)
  self.source:warn({ line = cell.line }, "%s is read as thousands, since %s in line %d has a decimal %s",
    check.show(cell.text), check.show(self.witness.text), self.witness.line, MARK_NAMES[self.mark])
end

---The mark for a cell that would suit either, such as 1,234.
---@param self pacile.Numbers
local function choose(self, written, cell)
  if not self.mark then
    written = self.remembered or written
    self.doubts[written] = self.doubts[written] or cell
    self.usual_cells = self.usual_cells + (written == self.usual and 1 or 0)
    if self.usual_cells >= ENOUGH_USUAL_CELLS then
      settle(self, written, cell)
    end
  elseif self.mark ~= written and not self.warned then
    self.warned = true
    warn_of_thousands(self, cell)
  end
  return self.mark or written
end

---@param self pacile.Numbers
local function read_plain(self, plain, cell)
  if self.fixed then
    return read(plain, self.mark)
  end
  local values = { ["."] = read(plain, "."), [","] = read(plain, ",") }
  if values["."] == values[","] then
    return values["."]
  end
  local mark = values["."] and "." or ","
  if values["."] and values[","] then
    mark = choose(self, plain:match("[.,]"), cell)
  else
    settle(self, mark, cell)
  end
  return values[mark]
end

---@param text string
---@param column table
---@param line integer
---@return number? value nil if the text is no number
function Numbers:read(text, column, line)
  local as_scanned = self.mark and core.read.number(text, self.mark)
  if as_scanned then
    return as_scanned
  end
  local cell, plain, unit = { text = text, column = column, line = line }, text, nil
  if text:find("[^0-9.,]", 2) or not text:find("^[0-9-]") then
    plain, unit = plain_form(text)
  end
  local value = read_plain(self, plain, cell)
  if value and unit == "%" then
    self.source:warn(cell, "percentages such as %s are read as fractions", check.show(text))
    return value / 100
  elseif value and unit then
    column.first_amount = column.first_amount or cell
    local first = column.first_amount
    if currency_of(text) ~= currency_of(first.text) then
      self.source:refuse(cell, "the column mixes currencies (%s in line %d and %s); convert them to one, or list the "
        .. "column in ignore", check.show(first.text), first.line, check.show(text))
    end
    self.source:warn(cell, "amounts such as %s are read without their currency", check.show(text))
  end
  return value
end

---Whether a cell was read with one mark before the file showed the other, so that it must be read again.
---@return boolean
function Numbers:misread()
  return self.doubts[OTHER_MARK[self.mark]] ~= nil
end

---The mark for a second pass over the file.
---@return string?
function Numbers:for_second_pass()
  if self:misread() then
    warn_of_thousands(self, self.doubts[OTHER_MARK[self.mark]])
  elseif not self.mark then
    self:confirm()
  end
  return self.mark
end

---Refuses the file if a cell was misread or is still in doubt.
function Numbers:confirm()
  if self:misread() then
    refuse_conflict(self, self.doubts[OTHER_MARK[self.mark]])
  end
  local doubt = not self.mark and self.doubts[OTHER_MARK[self.usual]]
  if doubt then
    self.source:refuse(doubt, '%s may be a fraction or thousands; set decimal to "." or ","', check.show(doubt.text))
  end
end

---What a text would be as a number, without a word on what that shows of the mark.
---@param text string
---@return number?
function Numbers:peek(text)
  local plain = numbers.is_number(text) and plain_form(text)
  return plain and (read(plain, self.mark or self.usual) or not self.mark and read(plain, OTHER_MARK[self.usual]))
    or nil
end

return numbers
