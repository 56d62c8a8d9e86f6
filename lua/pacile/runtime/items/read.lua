-- Reads a row of items in an exported model.
local fail = require "pacile.runtime.fail"
local grid = require "pacile.runtime.items.grid"

return function(wanted)
  return function(row)
    local given, left, right = grid.items(row, wanted.has_pairs, "the row", fail.with)
    local items, warning = { left = left, right = right }, nil
    for place = 1, #given do
      local raw, own = wanted.read(given[place])
      items[place], warning = raw, warning or own
    end
    return { x = {}, items = items, inner = items[1] }, warning
  end
end
