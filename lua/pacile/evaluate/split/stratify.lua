-- Iterative stratification, after Sechidis, Tsoumakas and Vlahavas: the rarest label's rows are shared out first,
-- each to a part that lacks its share of that label. Here a row's other labels count too, and the sizes are exact.
local check = require "pacile.support.check"
local core = require "pacile.core"
local plain_values = require "pacile.support.plain_values"
local scripted = require "pacile.loss.scripted"
local signs = require "pacile.data.signs"

---Each row's labels. Where the answers are not label sets, each distinct answer is a label.
---@param y pacile.Answers
---@return integer[][] labels_of
---@return integer count
local function strata(y)
  y = signs.as_labels(y)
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
    local key = plain_values.write(answer) and plain_values.fingerprint(answer) or answer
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

---@class pacile.Tally
---@field sizes integer[]
---@field capacity integer[] by part
---@field wanted number[][] by label and part: the rows that it still needs for its share

---The part for a row, among those with room. First come the parts that want a whole row of the label being shared,
---then those that want a fraction. Of these, the one furthest behind on all the row's labels and on its size wins.
---@param tally pacile.Tally
---@param label integer?
---@param labels integer[]
---@param first integer the part that wins a tie, or the next after it
---@return integer
local function neediest(tally, label, labels, first)
  local best, best_rank, best_lag = first, -1, 0
  for step = 0, #tally.sizes - 1 do
    local part = (first + step - 1) % #tally.sizes + 1
    local need = label and tally.wanted[label][part] or 0
    local rank, lag = need >= 1 and 2 or need > 0 and 1 or 0, tally.capacity[part]
    for _, own in ipairs(labels) do
      lag = lag + tally.wanted[own][part]
    end
    lag = lag / tally.sizes[part]
    if tally.capacity[part] > 0 and (rank > best_rank or rank == best_rank and lag > best_lag) then
      best, best_rank, best_lag = part, rank, lag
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
    for part, size in ipairs(sizes) do
      wanted[label][part] = left[label] * size / rows
    end
  end

  local part_of, capacity = {}, table.move(sizes, 1, #sizes, 1, {})
  local tally = { sizes = sizes, capacity = capacity, wanted = wanted }
  local function share_out(some_rows, shared_label)
    for _, row in ipairs(some_rows) do
      if not part_of[row] then
        local part = neediest(tally, shared_label, labels_of[row], rng:integer(1, #sizes))
        part_of[row], capacity[part] = part, capacity[part] - 1
        for _, label in ipairs(labels_of[row]) do
          left[label], wanted[label][part] = left[label] - 1, wanted[label][part] - 1
        end
      end
    end
  end
  local open = rng:permutation(count)
  while #open > 0 do
    local label = take_rarest(open, left)
    share_out(rows_of[label], label)
  end
  share_out(order)
  return part_of
end
