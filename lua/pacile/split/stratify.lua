-- Iterative stratification, after Sechidis, Tsoumakas and Vlahavas: the rarest label's rows are shared out first,
-- each to the part that is furthest from its share of that label. Here no part takes more rows than it was given.
local check = require "pacile.check"
local core = require "pacile.core"
local portable = require "pacile.loss.portable"
local scripted = require "pacile.loss.scripted"

---Each row's labels. Where the answers are not label sets, each distinct answer is a label.
---@param y pacile.Answers
---@return integer[][] labels_of
---@return integer count
local function strata(y)
  local labels_of = {}
  local columns = type(y) ~= "table" and select(2, y:shape()) or 1
  if columns > 1 and not core.metrics.find_non_label(y) then
    for row = 1, y:shape() do
      local labels = {}
      for label, cell in ipairs(y:row(row)) do
        labels[#labels + 1] = cell == 1 and label or nil
      end
      labels_of[row] = labels
    end
    return labels_of, columns
  end
  local known, count = {}, 0
  for row, answer in ipairs(scripted.list_of(y, "y")) do
    local key = portable.write(answer) and portable.fingerprint(answer) or answer
    if not known[key] then
      count = count + 1
      known[key] = { count }
    end
    labels_of[row] = known[key]
  end
  if count == #labels_of and count > 2 then
    check.fail("a stratified split needs label sets or answers that repeat, but no two answers are equal")
  end
  return labels_of, count
end

---The part with room that most wants a label; then the one with the most room; then any of those.
---@param wanted number[]
---@param room integer[]
---@param rng pacile.Rng
---@return integer
local function neediest(wanted, room, rng)
  local best, ties = 0, 0
  for part, free in ipairs(room) do
    local lead = best == 0 and 1 or wanted[part] - wanted[best]
    lead = lead == 0 and free - room[best] or lead
    if free > 0 and lead >= 0 then
      ties = lead > 0 and 1 or ties + 1
      best = (ties == 1 or rng:integer(1, ties) == 1) and part or best
    end
  end
  return best
end

---Removes and returns the label with the fewest rows left.
---@param open integer[]
---@param left integer[]
---@return integer
local function take_rarest(open, left)
  local rarest = 1
  for index, label in ipairs(open) do
    rarest = left[label] < left[open[rarest]] and index or rarest
  end
  open[rarest], open[#open] = open[#open], open[rarest]
  return table.remove(open)
end

---@param data pacile.Data
---@param sizes integer[]
---@param rng pacile.Rng
---@return integer[] part_of each row
return function(data, sizes, rng)
  local labels_of, count = strata(data.y)
  local rows, rows_of, left, wanted = #labels_of, {}, {}, {}
  for label = 1, count do
    rows_of[label] = {}
  end
  local order = rng:permutation(rows)
  for _, row in ipairs(order) do
    for _, label in ipairs(labels_of[row]) do
      table.insert(rows_of[label], row)
    end
  end
  for label = 1, count do
    left[label], wanted[label] = #rows_of[label], {}
    -- In units of 1/rows, so that ties are exact.
    for part, size in ipairs(sizes) do
      wanted[label][part] = left[label] * size
    end
  end

  local part_of, room = {}, table.move(sizes, 1, #sizes, 1, {})
  local function share_out(some_rows, need)
    for _, row in ipairs(some_rows) do
      if not part_of[row] then
        local part = neediest(need, room, rng)
        part_of[row], room[part] = part, room[part] - 1
        for _, label in ipairs(labels_of[row]) do
          left[label], wanted[label][part] = left[label] - 1, wanted[label][part] - rows
        end
      end
    end
  end
  local open = rng:permutation(count)
  while #open > 0 do
    local label = take_rarest(open, left)
    share_out(rows_of[label], wanted[label])
  end
  share_out(order, room)
  return part_of
end
