-- Rows of items whose first feature hints at the answer.
local pacile = require "pacile"

local item_rows = {}

-- Lists of items and of grades. An item is a list of numbers, unless `make(signal, rng)` gives another form.
function item_rows.graded(count, seed, make)
  local rng, items, y = pacile.rng(seed), {}, {}
  for row = 1, count do
    items[row], y[row] = {}, {}
    for place = 1, rng:integer(1, 6) do
      local signal = rng:integer(0, 1000) / 1000
      items[row][place] = make and make(signal, rng) or { signal, rng:integer(0, 3) }
      y[row][place] = math.floor(2.5 * signal + 0.8 * rng:uniform())
    end
  end
  return items, y
end

-- Lists of pairs, and of partners.
function item_rows.paired(count, seed)
  local rng, items, y = pacile.rng(seed), {}, {}
  for row = 1, count do
    local lefts, rights = rng:integer(1, 4), rng:integer(1, 4)
    items[row], y[row] = {}, table.move(rng:permutation(math.max(lefts, rights)), 1, lefts, 1, {})
    for left = 1, lefts do
      items[row][left], y[row][left] = {}, y[row][left] <= rights and y[row][left] or 0
      for right = 1, rights do
        items[row][left][right] = { rng:uniform() + (y[row][left] == right and 0 or 0.6), rng:uniform() }
      end
    end
  end
  return items, y
end

-- A line for each item, from `write(row, item, grade)`.
function item_rows.lines(items, y, write)
  local lines = {}
  for row, own in ipairs(items) do
    for place, item in ipairs(own) do
      lines[#lines + 1] = write(row, item, y[row][place])
    end
  end
  return table.concat(lines, "\n") .. "\n"
end

-- The structure of best_two.lua. It has no confidence unless that is among the changes.
function item_rows.best_two(changes)
  local settings = dofile "tests/support/best_two.lua"
  settings.confidence = nil
  for name, change in pairs(changes or {}) do
    settings[name] = change
  end
  return pacile.loss.structure(settings)
end

return item_rows
