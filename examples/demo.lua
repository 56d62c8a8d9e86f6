-- The main job on generated data, where the true risk can be measured: is the certificate above it, and close?
local pacile = require "pacile"

local FEATURES, LABELS = 12, 5
local rng = pacile.rng(7)
local directions = rng:normal(FEATURES, LABELS)

-- A label is on when the row leans its way, give or take some noise.
local function generate(rows)
  local x = rng:normal(rows, FEATURES)
  local leanings = x * directions + rng:normal(rows, LABELS)
  local y = pacile.matrix.zeros(rows, LABELS)
  for row = 1, rows do
    for label = 1, LABELS do
      y:set(row, label, leanings:get(row, label) > 1 and 1 or 0)
    end
  end
  return pacile.data.new { x = x, y = y }
end

local model, certificate = pacile.certify(generate(2000))
print(certificate)
print(("\nThe true risk, measured on 200,000 new rows, is %.4f."):format(model:risk(generate(200000))))
