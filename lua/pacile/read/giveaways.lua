-- Columns that give the answer away: a model would lean on them, and a new row would not have them to offer.
local batch = require "pacile.math.batch"
local cells = require "pacile.read.cells"
local core = require "pacile.core"
local identifiers = require "pacile.read.identifiers"

local giveaways = { KEEP = "; list it in keep to use it" }

local FEWEST_ROWS = 100
-- Two answers must each be in so many rows before a match is more than chance.
local FEWEST_OF_AN_ANSWER = 5
local FIRST_LOOK = 16
local MOST_SPARSE_COLUMNS = 64

local COUNTS, MATCHES = "it counts the rows", "it matches the answer one to one"

---Whether each value goes with one answer, and each answer with one value.
---@param values number[]
---@param answers any[]
---@param missing? string what stands for a missing cell; otherwise its row is passed over
---@return table<any, integer>? counts of the rows, by value
local function pairing(values, answers, missing)
  local answer_of, value_of, counts = {}, {}, {}
  for row, cell in ipairs(values) do
    local value, answer = cell == cell and cell or missing, answers[row]
    if value and ((answer_of[value] or answer) ~= answer or (value_of[answer] or value) ~= value) then
      return nil
    elseif value then
      answer_of[value], value_of[answer], counts[value] = answer, value, (counts[value] or 0) + 1
    end
  end
  return counts
end

local function names_the_classes(values, answers, missing)
  local common = 0
  for _, count in next, pairing(values, answers, missing) or {} do
    common = common + (count >= FEWEST_OF_AN_ANSWER and 1 or 0)
  end
  return common > 1
end

---Any two columns without ties pair off, so a quantity's match must also keep or reverse its order.
local function rescales_the_quantity(values, answers)
  local rows = {}
  for row, value in ipairs(values) do
    rows[#rows + 1] = value == value and row or nil
  end
  rows = batch.select(rows, batch.order(batch.select(values, rows)))
  local direction = rows[1] and answers[rows[#rows]] - answers[rows[1]] or 0
  for place = 2, #rows do
    if (answers[rows[place]] - answers[rows[place - 1]]) * direction < 0 then
      return false
    end
  end
  return direction ~= 0 and 2 * #rows > #values and pairing(values, answers) ~= nil
end

---Pairs of rows by which most columns are ruled out at once: with the same class, or with rising quantities.
---@param answers any[]
---@return integer[][]
local function first_pairs(answers, are_quantities)
  local pairs_of_rows, row_of = {}, {}
  for row, answer in ipairs(answers) do
    local other = are_quantities and row > 1 and answer > answers[row - 1] and row - 1 or row_of[answer]
    pairs_of_rows[#pairs_of_rows + 1], row_of[answer] = other and { other, row }, not are_quantities and row or nil
    if #pairs_of_rows == FIRST_LOOK then
      break
    end
  end
  return pairs_of_rows
end

---@param scanned pacile.Matrix
local function may_match(index, scanned, pairs_of_rows, are_quantities)
  local rises, falls = false, false
  for _, rows in ipairs(pairs_of_rows) do
    local change = scanned:get(rows[2], index) - scanned:get(rows[1], index)
    rises, falls = rises or change > 0, falls or change < 0
    if are_quantities and rises and falls or not are_quantities and (rises or falls) then
      return false
    end
  end
  return true
end

---@param ties pacile.Ties of one of the columns of `scanned`
---@param sample pacile.RowSample
local function is_counter(ties, scanned, index, sample)
  return ties.fractions == 0 and ties.distinct == #sample.rows
    and identifiers.is_counter(scanned:column(index), sample.total)
end

---@param index integer of a scanned column
---@param sample pacile.RowSample
local function matches_answer(index, sample, are_quantities, pairs_of_rows)
  if not (pairs_of_rows[1] and may_match(index, sample:cells(), pairs_of_rows, are_quantities)) then
    return false
  end
  local values, answers = sample:cells():column(index), sample.answers
  if are_quantities then
    return rescales_the_quantity(values, answers)
  end
  return names_the_classes(values, answers) or names_the_classes(values, answers, "missing")
end

---@param sample pacile.RowSample
---@return string|false
local function reason_against(column, sample, are_quantities, pairs_of_rows)
  local is_number = column.kind == cells.number
  return is_number and is_counter(sample:ties(column), sample:cells(), column.index, sample) and COUNTS
    or (is_number or not are_quantities) and matches_answer(column.index, sample, are_quantities, pairs_of_rows)
    and MATCHES
end

---The reason against each such column. There are none if no other feature would be left.
---@param features pacile.Column[]
---@param sample pacile.RowSample
---@param are_quantities boolean
---@return table<pacile.Column, string>
function giveaways.find(features, sample, are_quantities)
  if sample.total < FEWEST_ROWS then
    return {}
  end
  local pairs_of_rows, reasons, others = first_pairs(sample.answers, are_quantities), {}, false
  for _, column in ipairs(features) do
    reasons[column] = not (column.kept or column.is_list) and column.kind.mode ~= "skip"
      and reason_against(column, sample, are_quantities, pairs_of_rows) or nil
    others = others or not reasons[column]
  end
  return others and reasons or {}
end

---The same among sparse rows, by scanned column. A counter is in every row, and a match in all but those of one answer.
---@param sample pacile.RowSample
---@param are_quantities boolean
---@return table<integer, string>
function giveaways.find_sparse(sample, are_quantities)
  if sample.total < FEWEST_ROWS then
    return {}
  end
  local middle, other = #sample.rows // 2, 1
  while other < #sample.rows and sample.answers[other] == sample.answers[middle] do
    other = other + 1
  end
  local reasons, pairs_of_rows, counted = {}, first_pairs(sample.answers, are_quantities), 0
  for _, cell in ipairs(select(2, core.codec.split_sparse(sample:cells():select_rows { middle, other })):to_table()) do
    local index = math.floor(cell[1])
    if cell[2] % 1 == 0 and math.abs(cell[2]) > 1 and counted < MOST_SPARSE_COLUMNS then
      local values = sample:cells():select_columns { index }:to_dense()
      reasons[index] = is_counter(core.read.ties(values, { 1 })[1], values, 1, sample) and COUNTS or nil
      counted = counted + 1
    end
    reasons[index] = reasons[index] or matches_answer(index, sample, are_quantities, pairs_of_rows) and MATCHES or nil
  end
  return reasons
end

return giveaways
