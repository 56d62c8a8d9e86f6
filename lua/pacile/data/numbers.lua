-- Numbers as people write them: with either decimal mark, grouped digits, or an accountant's minus.
--
-- A cell has one reading, which no other row can change. Other rows can only get the file refused.
local check = require "pacile.check"
local core = require "pacile.core"
local words = require "pacile.data.words"

local numbers = {}

local OTHER_MARK = { ["."] = ",", [","] = "." }
local MARK_NAMES = { ["."] = "point", [","] = "comma" }

local function with_plain_sign(text)
  local size = text:match("^\u{2212}(.+)$") or text:match("^%(([0-9.,][^()]*)%)$") or text:match("^([0-9.,][^-]*)%-$")
  return size and "-" .. size or text
end

local function read_grouped(text, mark)
  local head, group, rest = text:match("^([+-]?[1-9][0-9]?[0-9]?)([., '])(.*)$")
  if not head or group == mark then
    return nil
  end
  local digits, stop = { head }, 0
  rest = group .. rest
  while rest:find("^[" .. group .. "][0-9][0-9][0-9]", stop + 1) do
    digits[#digits + 1], stop = rest:sub(stop + 2, stop + 4), stop + 4
  end
  local tail = rest:sub(stop + 1)
  return stop > 0 and (tail == "" or tail:sub(1, 1) == mark) and core.read.number(table.concat(digits) .. tail, mark)
    or nil
end

local function read(text, mark)
  return core.read.number(text, mark) or read_grouped(text, mark)
end

---Whether a text is a number with either mark.
---@param text string
---@return boolean
function numbers.is_number(text)
  if not text:find("^[0-9+.,(\226-]") then
    return false
  end
  text = with_plain_sign(text)
  return (read(text, ".") or read(text, ",")) ~= nil
end

---Whether a text stands for a number that no double holds.
---@param text string
---@return boolean
function numbers.is_infinite(text)
  local size = #text < 40 and words.lower(text):match("^[+-]?(.*)$") or ""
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
---@field witness? table the cell that showed the mark
---@field doubts table<string, table> the first cell that was read with each mark but would suit the other too
local Numbers = {}
Numbers.__index = Numbers

---@param source pacile.Source
---@param separator string
---@param mark string?
---@param announce fun(mark: string)
---@return pacile.Numbers
function numbers.new(source, separator, mark, announce)
  if mark then
    announce(mark)
  end
  local self = { source = source, separator = separator, fixed = mark ~= nil, mark = mark, announce = announce }
  self.doubts = {}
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

---@param text string
---@param column table
---@param line integer
---@return number? value nil if the text is no number
function Numbers:read(text, column, line)
  local plain = with_plain_sign(text)
  if self.fixed then
    return read(plain, self.mark)
  end
  local values = { ["."] = read(plain, "."), [","] = read(plain, ",") }
  if values["."] == values[","] then
    return values["."]
  end
  local cell, mark = { text = text, column = column, line = line }, values["."] and "." or ","
  if values["."] and values[","] then -- such as 1,234
    local written = plain:match("[.,]")
    mark = self.separator == "," and "." or written
    if written ~= (self.separator == ";" and "," or ".") then
      self.doubts[mark] = self.doubts[mark] or cell
      return values[mark]
    end
  end
  settle(self, mark, cell)
  return values[mark]
end

---Refuses the file unless other cells have confirmed each doubtful reading.
function Numbers:confirm()
  local doubt = self.doubts[OTHER_MARK[self.mark]]
  if doubt then
    refuse_conflict(self, doubt)
  end
  doubt = not self.mark and (self.doubts["."] or self.doubts[","])
  if doubt then
    self.source:refuse(doubt, '%s may be a fraction or thousands; set decimal to "." or ","', check.show(doubt.text))
  end
end

---One spelling for a class or category that is a number, so that 2.0 is 2. Digits alone stay, as in 007.
---@param text string
---@return string
function Numbers:spelling(text)
  local value = text:find("[^0-9]") and (core.read.number(text, ".") or self.separator ~= "," and
    core.read.number(text, ","))
  return value and not text:find("[eE]") and #text <= 16 and core.format_number(value + 0.0) or text
end

return numbers
