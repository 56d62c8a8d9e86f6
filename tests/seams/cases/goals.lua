-- The rules that goals make, over each way to tell a row's chances or its confidence, and a progressive model.
local pacile = require "pacile"

local ROWS = 160
local rng = pacile.rng(17)
local x = rng:normal(ROWS, 3)

local function data_of(answer, fields)
  fields.x, fields.y = x, {}
  for row = 1, ROWS do
    local cells = x:row(row)
    fields.y[row] = answer(cells[1] + 0.3 * rng:normal(), cells[2] + 0.3 * rng:normal())
  end
  return pacile.data.new(fields)
end

local classes = data_of(function(a)
  return a < -0.5 and 1 or a < 0.5 and 2 or 3
end, { class_names = { "low", "middle", "high" } })
local labels = data_of(function(a, b)
  return { a > 0 and 1 or 0, a > 0 and b > 0 and 1 or 0, b > 0.3 and 1 or 0 }
end, {})
local rankings = data_of(function(a, b)
  return a > 0 and { 1, 2, 3 } or b > 0 and { 3, 1, 2 } or { 2, 3, 1 }
end, {})
local price = data_of(function(a)
  return math.exp(a / 2)
end, { quantity_names = { "price" } })
local sizes = data_of(function(a, b)
  return { a, 10 * b }
end, { quantity_names = { "width", "height" } })

local loss, cases = pacile.loss, {}
for name, case in pairs {
  ["recall of a class"] = { classes, { recall = 0.7 } },
  ["precision of labels"] = { labels, { precision = 0.7 } },
  ["recall under F1"] = { labels, { recall = 0.7 }, loss.f1 { labels = 3 } },
  ["recall over all sets"] = { labels, { recall = 0.7 }, loss.zero_one { labels = 3 } },
  ["recall over the sets seen"] = { labels, { recall = 0.7 }, loss.zero_one { labels = 3, outputs = "seen" } },
  ["sets of classes"] = { classes, { coverage = 0.9 } },
  ["sets of levels"] = { classes, { coverage = 0.9 }, loss.ordinal { levels = 3 } },
  ["an interval"] = { price, { coverage = 0.8 } },
  ["two intervals"] = { sizes, { coverage = 0.8 } },
  ["abstaining on classes"] = { classes, { error = 0.2 } },
  ["abstaining on levels"] = { classes, { error = 0.15 }, loss.ordinal { levels = 3 } },
  ["abstaining on labels"] = { labels, { error = 0.15 } },
  ["abstaining in a hierarchy"] = { labels, { error = 0.15 }, loss.hierarchy { parents = { 0, 1, 0 } } },
  ["abstaining on the top two"] = { labels, { error = 0.3 }, loss.top_k { labels = 3, k = 2 } },
  ["abstaining on a quantity"] = { price, { error = 0.25 } },
  ["abstaining on NDCG"] = { labels, { error = 0.05 }, loss.ndcg { items = 3, k = 2 } },
  ["abstaining on rankings"] = { rankings, { error = 0.2 }, loss.permutation { items = 3 } },
  ["stages"] = { classes },
} do
  cases[#cases + 1] = {
    name = name,
    data = case[1],
    make = function()
      local options = case[2] and { goal = case[2] } or { method = "progressive", stages = 3 }
      options.loss, options.kernel = case[3], "linear"
      return (pacile.certify(case[1], options))
    end,
  }
end
table.sort(cases, function(a, b)
  return a.name < b.name
end)
return cases
