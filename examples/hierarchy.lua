-- Labels that form a tree: no prediction holds a label without its parent.
local pacile = require "pacile"

local names = { "animal", "bird", "fish", "plant", "tree" }
local parents = { 0, 1, 1, 0, 4 }

-- Each label has one noisy feature, and can be present only if its parent is.
local rng, x, y = pacile.rng(1), {}, {}
for row = 1, 1000 do
  x[row], y[row] = {}, {}
  for label, parent in ipairs(parents) do
    local present = (parent == 0 or y[row][parent] == 1) and rng:uniform() < 0.6
    y[row][label] = present and 1 or 0
    x[row][label] = y[row][label] + 0.5 * rng:normal()
  end
end

local data = pacile.data.new { x = x, y = y, label_names = names }
local model, certificate = pacile.certify(data, { loss = pacile.loss.hierarchy { parents = parents } })
print(certificate)

-- Strong signs of a bird outweigh weak signs against an animal.
local found = {}
for label, present in ipairs(model:predict_one { 0.2, 1.6, 0, 0, 0 }) do
  found[#found + 1] = present == 1 and names[label] or nil
end
print("Predicted: " .. table.concat(found, ", "))
