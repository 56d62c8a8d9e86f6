-- A bounded sample of a file's scanned rows: short runs, evenly spread. Which rows it has depends only on how many
-- the file has, so it is the same whether the file is scanned at once or in batches.
local core = require "pacile.core"
local range = require("pacile.math.batch").range

---@class pacile.RowSample
---@field rows integer[] the number of each in the file
---@field answers any[] equal for equal answers; a quantity, a digest of several labels, or the text of a
---class or of tags
---@field total integer the rows that it was drawn from
---@field package parts pacile.Matrix[]
---@field package all_ties? table<integer, pacile.Ties>
---@field package most integer
---@field package stride integer one run in so many is taken
local Sample = {}
Sample.__index = Sample

local RUN = 32
local CELLS, FEWEST_ROWS, MOST_ROWS = 1 << 16, 256, 8192

---A column for each column of the file.
---@return pacile.Matrix
function Sample:cells()
  if self.parts[2] then
    self.parts = { core.matrix.stack(self.parts) }
  end
  return self.parts[1]
end

---How a column's numbers or codes repeat. Call it after the last rows are added.
---@param column pacile.Column
---@return pacile.Ties
function Sample:ties(column)
  self.all_ties = self.all_ties or core.read.ties(self:cells(), range(1, select(2, self:cells():shape())))
  return self.all_ties[column.index]
end

---@param self pacile.RowSample
local function thin_out(self)
  local places, rows, answers = {}, {}, {}
  self.stride = 2 * self.stride
  for place, row in ipairs(self.rows) do
    if (row - 1) // RUN % self.stride == 0 then
      places[#places + 1], rows[#rows + 1], answers[#rows + 1] = place, row, self.answers[place]
    end
  end
  self.parts, self.rows, self.answers = { places[1] and self:cells():select_rows(places) }, rows, answers
end

---Codes change between batches, so an answer is kept as what its code stands for.
---@param answers pacile.AnswerColumns of several quantities, the first stands for all
---@param cells pacile.Matrix
---@param coded_rows integer the first so many have a quantity as codes
---@return any[]
local function answers_in(answers, cells, coded_rows)
  local columns, are_quantities = answers.columns, answers.form == "quantity"
  local entries = columns[1].entries or {}
  if not columns[2] or are_quantities then
    local values = cells:column(columns[1].index)
    for row = 1, columns[1].kind.coded and #values or coded_rows do
      local entry = entries[values[row] + 1] or ""
      values[row] = type(entry) == "table" and table.concat(entry, "\n") or entry
    end
    return values
  end
  local indices = {}
  for place, column in ipairs(columns) do
    indices[place] = column.index
  end
  return core.digest.of_rows(cells:select_columns(indices)):column(1)
end

---Takes its share of the next rows of the file.
---@param parts pacile.ScannedRows
---@param answers? pacile.AnswerColumns
function Sample:add(parts, answers)
  local last_coded = parts.coded and self.total + parts.coded.rows or 0
  while self.total + parts.rows > self.most * self.stride do
    thin_out(self)
  end
  for _, part in ipairs(parts) do
    local count, period, chosen, coded_rows = part:shape(), RUN * self.stride, {}, 0
    local before, rows, earlier, taken = self.total, self.rows, #self.rows, 0
    for start = before // period * period, before + count - 1, period do
      for row = math.max(start, before) + 1, math.min(start + RUN, before + count) do
        taken = taken + 1
        chosen[taken], rows[earlier + taken], coded_rows = row - before, row, row <= last_coded and taken or coded_rows
      end
    end
    self.total = self.total + count
    if chosen[1] then
      local cells = part:select_rows(chosen)
      self.parts[#self.parts + 1] = cells
      table.move(answers and answers_in(answers, cells, coded_rows) or {}, 1, #chosen, #self.answers + 1,
        self.answers)
    end
  end
end

---@param width integer the columns of the file
---@return pacile.RowSample
return function(width)
  local most = math.max(FEWEST_ROWS, math.min(MOST_ROWS, CELLS // width))
  return setmetatable({ rows = {}, answers = {}, total = 0, parts = {}, most = most, stride = 1 }, Sample)
end
