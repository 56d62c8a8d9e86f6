-- Trees can learn their rows by heart, so any row that reached both parts would show at once.
local pacile = require "pacile"

local POPULATION = 2000

local source, lines = pacile.rng(11), { "size,town,sold,price" }
for row = 1, POPULATION do
  local size, town = source:integer(1, 999), source:integer(1, source:integer(1, 60))
  local sold = (size > 600) ~= (town % 2 == 0) ~= (source:uniform() < 0.2)
  local price = math.ceil(math.exp(size / 300 + source:normal()))
  lines[row + 1] = ("%s,t%d,%s,%d"):format(row % 9 == 0 and "" or size, town, sold and "yes" or "no", price)
end
local whole_file = table.concat(lines, "\n")

-- Each sample is read as a file, so its categories are those that its own rows have.
local function problem(name, rows, options)
  return {
    name = ("%s from missing cells and rare categories, m = %d"):format(name, rows),
    m = rows,
    draw = function(rng)
      local drawn = { lines[1] }
      for index = 1, rows do
        drawn[index + 1] = lines[1 + rng:integer(1, POPULATION)]
      end
      return assert(pacile.data.parse(table.concat(drawn, "\n"), options))
    end,
    fails = function(model, certificate)
      return model:risk(assert(pacile.data.parse(whole_file, { like = model }))) > certificate.bound
    end,
  }
end

local function by(name, learner)
  return {
    name = name,
    run = function(sample)
      return pacile.certify(sample, { learner = learner })
    end,
  }
end

local sales = problem("classes", 150, { target = "sold", ignore = "price" })
local prices = problem("prices", 150, { quantity = "price", ignore = "sold" })
local trees, forest = by("trees", pacile.learner.trees {}), by("forest", pacile.learner.forest { trees = 20 })

return {
  cases = {
    { problem = sales, method = trees, quick_trials = 8 },
    { problem = sales, method = forest, quick_trials = 8 },
    { problem = sales, method = by "the default blend", quick_trials = 8 },
    { problem = prices, method = trees, quick_trials = 8 },
    { problem = prices, method = by "the default blend", quick_trials = 8 },
  },
}
