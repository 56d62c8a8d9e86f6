-- Models that hold only a rule for given outputs, and rules with a threshold for each subgroup.
local pacile = require "pacile"

local rng, lines = pacile.rng(19), { "shop,truth,guess,margin,p_no,p_yes,price,estimate,grade,a,b,tags,tagged" }
for row = 1, 400 do
  local margin, noise = rng:normal(), rng:normal()
  local is_yes = margin + 0.5 * noise > 0.3
  lines[row + 1] = ("s%d,%s,%s,%.3f,%.3f,%.3f,%.2f,%.2f,%d,%d,%d,%s,%s"):format(row % 3, is_yes and "yes" or "no",
    margin > 0 and "yes" or "no", margin, -margin, margin, 5 + margin + noise, 5 + margin,
    is_yes == (margin > 0) and 0 or 1, is_yes and 1 or 0, noise > 0 and 1 or 0, is_yes and "x|y" or "y",
    margin > 0 and "x|z" or "y")
end

local both, cases = { "p_no", "p_yes" }, {}
for _, case in ipairs {
  { "given classes", { target = "truth", predicted = "guess" } },
  { "given tags", { tags = "tags", predicted = "tagged" } },
  { "a given score", { target = "truth", score = "margin", by = "shop" }, { recall = 0.7, false_positive_rate = 0.4 } },
  { "given scores of labels", { labels = { "a", "b" }, score = both }, { recall = 0.7 } },
  { "given scores of items", { labels = { "a", "b" }, score = both }, nil, pacile.loss.ndcg { items = 2 } },
  { "given sets for each class", { target = "truth", score = both, by = "truth" }, { coverage = 0.9 } },
  { "given confidences", { target = "truth", score = both, by = "shop" }, { error = 0.25 } },
  { "a given margin", { target = "truth", predicted = "guess", score = "margin" }, { error = 0.2 } },
  { "given quantities", { quantity = "price", predicted = "estimate", by = "shop" }, { coverage = 0.7 } },
  { "given losses", { row_loss = "grade", score = "margin" }, { error = 0.2 } },
  { "learnt sets for each shop", { target = "truth", by = "shop" }, { coverage = 0.8 } },
} do
  local read = case[2]
  read.ignore = not (read.predicted or read.score) and { "guess", "a", "grade", "tags", "tagged" } or nil
  local data = assert(pacile.data.parse(table.concat(lines, "\n"), read))
  local model = function()
    return (pacile.certify(data, { goal = case[3], loss = case[4], kernel = read.ignore and "linear" }))
  end
  cases[#cases + 1] = { name = case[1], make = model, data = data, row = function(row)
    local cells, names = {}, lines[1]:gmatch("[^,]+")
    for cell in lines[row + 1]:gmatch("[^,]+") do
      cells[names()] = tonumber(cell) or cell
    end
    return cells
  end }
end
return cases
