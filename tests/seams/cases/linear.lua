-- Linear models, on each of the plain kinds of answers and steps.
local generate = require "tests.support.generate"
local models = require "pacile.model"
local pacile = require "pacile"

local features, learner, loss = pacile.features, pacile.learner, pacile.loss

local labelled = generate.labelled(40, 4, 3)

local function with_answers(answer_of, fields)
  fields.x, fields.y = labelled.x, {}
  for row = 1, labelled:size() do
    fields.y[row] = answer_of(labelled.x:row(row))
  end
  return pacile.data.new(fields)
end

local classes = with_answers(function(row)
  return row[1] > 0.5 and 3 or row[2] > 0 and 2 or 1
end, { class_names = { "low", "middle", "high" } })
local quantities = with_answers(function(row)
  return { row[1] * 3, row[2] - row[3] }
end, { quantity_names = { "heat", "cold" } })
local rankings = with_answers(function(row)
  return row[1] > 0 and { 1, 2, 3 } or { 3, 1, 2 }
end, {})
local words = with_answers(function(row)
  return row[1] > 0 and "up" or "down"
end, {})
local differs = loss.custom {
  candidates = { "up", "down" },
  loss = function(z, y)
    return z == y and 0 or 1
  end,
}

local squares = features.custom {
  name = "squares",
  fit = function(x)
    return { mean = x:column_means(), power = 2 }
  end,
  apply = function(x, state)
    local rows = x:to_table()
    for _, row in ipairs(rows) do
      row[#row + 1] = (row[1] - state.mean:get(1, 1)) ^ state.power
    end
    return rows
  end,
}
local doubled = pacile.kernel.custom {
  between = function(a, b)
    return a * b:transpose() * 2 + 1
  end,
}

local function blend()
  local parts = models.parts(learner.ridge({ lambda = 1 }):fit(labelled))
  local member = { kind = "affine", weights = parts.head.weights, intercept = parts.head.intercept }
  parts.steps = { { kind = "restart" }, { kind = "joined", branches = { { member }, { { kind = "normalize" } } } } }
  parts.head = { weights = pacile.rng(1):normal(7, 7) }
  return models.new(parts)
end

local plain = { features.standardize {}, features.nystrom { landmarks = 9 }, features.normalize {}, features.bias {} }

return {
  { name = "auto", data = classes, learner = "auto", settings = {} },
  { name = "ridge with steps", data = labelled, learner = "ridge", settings = { features = plain } },
  { name = "quantities", data = quantities, learner = "ridge", settings = {} },
  { name = "rankings", data = rankings, learner = "ridge", settings = { loss = loss.permutation { items = 3 } } },
  { name = "words", data = words, learner = "ridge", settings = { loss = differs }, given = { loss = differs } },
  {
    name = "a step and a kernel in Lua",
    data = classes,
    learner = "kernel_ridge",
    settings = { features = { squares }, kernel = doubled },
    given = { features = { squares }, kernel = doubled },
  },
  { name = "kde", data = labelled, learner = "kde", settings = {} },
  { name = "relaxed", data = labelled, learner = "relaxed", settings = { steps = 5 } },
  { name = "score_function", data = labelled, learner = "score_function", settings = { steps = 5 } },
  { name = "stochastic_search", data = labelled, learner = "stochastic_search", settings = { steps = 5 } },
  { name = "a blend", data = labelled, make = blend },
}
