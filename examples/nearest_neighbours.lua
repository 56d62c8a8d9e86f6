-- A learner and a feature step of your own, with a certificate.
local pacile = require "pacile"

-- A step learns a state from the training rows, and then maps any rows with it. This one scales each column to [-1, 1].
local unit_box = pacile.features.custom {
  name = "unit box",
  fit = function(x)
    local _, width = x:shape()
    local scales = pacile.matrix.zeros(width, width)
    for column = 1, width do
      local cells = x:select_columns { column }
      scales:set(column, column, 1 / math.max(cells:max(), -cells:min(), 1e-9))
    end
    return scales
  end,
  apply = function(x, scales)
    return x * scales
  end,
}

-- A learner is anything with a method `fit` that gives something with a method `predict`.
local nearest_neighbour = {}

function nearest_neighbour.fit(_, data)
  local scale, closeness = unit_box:fit(data.x), pacile.kernel.rbf { gamma = 1 }
  local stored, predictor = scale(data.x), {}
  function predictor.predict(_, x)
    local nearest = {}
    for row, values in ipairs(closeness:matrix(scale(x), stored):to_table()) do
      nearest[row] = 1
      for other, value in ipairs(values) do
        nearest[row] = value > values[nearest[row]] and other or nearest[row]
      end
    end
    return data.y:select_rows(nearest)
  end
  return predictor
end

-- Is a point inside a circle? Its second coordinate is in other units.
local rng, x, y = pacile.rng(1), {}, {}
for row = 1, 1000 do
  local across, up = rng:normal(), rng:normal()
  x[row], y[row] = { across, 1000 * up }, across ^ 2 + up ^ 2 < 1.4 and 1 or 2
end
local data = pacile.data.new { x = x, y = y, class_names = { "inside", "outside" } }

local _, certificate = pacile.certify(data, { learner = nearest_neighbour })
print(certificate)
assert(certificate.beats_baseline)

-- The step serves a built-in learner too. That model can be saved; pass the step again to load it.
local model = pacile.certify(data, { learner = pacile.learner.kernel_ridge { features = { unit_box } } })
print(assert(pacile.decode(model:encode(), { features = { unit_box } })):answer { 0.1, 200 })
