-- The public tables, and generated rows, for the benchmarks of trees.
local core = require "pacile.core"
local pacile = require "pacile"
local public_sets = require "tests.support.public_sets"

local table_sets = {}

local FILES = {
  titanic = { "titanic", target = "survived", ignore = "alive" },
  german = { "german", target = -1 },
  phoneme = { "phoneme", target = -1 },
  mammography = { "mammography", target = -1 },
  wine = { "winequality-white", target = -1 },
  adult = { "adult-train", target = -1 },
  diamonds = { "diamonds", target = "cut" },
  housing = { "housing", quantity = -1 },
  prices = { "diamonds", quantity = "price" },
}

function table_sets.read(name)
  local file = FILES[name]
  local options = { target = file.target, ignore = file.ignore, quantity = file.quantity }
  return assert(pacile.data.read(public_sets.path(("tables/%s.csv"):format(file[1])), options))
end

-- Two classes, by the sign of a product of two planes, a third plane, and noise.
function table_sets.generated(rows, columns)
  local rng = pacile.rng(1)
  local x = rng:normal(rows, columns)
  local leaning = core.matrix.multiply_cells(x * rng:normal(columns, 1), x * rng:normal(columns, 1)):scale(1 / columns)
  leaning:add_scaled(x * rng:normal(columns, 1), 1 / math.sqrt(columns)):add_scaled(rng:normal(rows, 1))
  local y = pacile.loss.multiclass({ classes = 2 }):decode(pacile.matrix.join { leaning * 0, leaning })
  return pacile.data.new { x = x, y = y, class_names = { "low", "high" } }
end

return table_sets
