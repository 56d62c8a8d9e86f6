-- Samples as users have them: sorted, in groups, or in a file that goes through saving and loading.
local pacile = require "pacile"

local ordinary_use = {}

local POPULATION, GROUPS, GROUP_ROWS, DELTA = 2000, 500, 4, 0.05

-- The rare class is never predicted, and the rule turns round with time, so a row's place tells much of its loss.
local source, x, y = pacile.rng(7), {}, {}
for row = 1, POPULATION do
  x[row] = { source:normal(), source:normal() }
  local drift = row > POPULATION * 0.8 and -1 or 1
  y[row] = drift * x[row][1] + source:normal() > 1.2 and 2 or 1
end
local everyone = pacile.data.new { x = x, y = y, class_names = { "common", "rare" } }

local KEYS = {
  class = function(row)
    return y[row]
  end,
  feature = function(row)
    return x[row][1]
  end,
  time = function(row)
    return row
  end,
}

local function draw_rows(rng, count)
  local rows = {}
  for index = 1, count do
    rows[index] = rng:integer(1, POPULATION)
  end
  return rows
end

function ordinary_use.sorted(by, fewest, most)
  local function draw(rng)
    local rows = draw_rows(rng, rng:integer(fewest, most))
    table.sort(rows, function(a, b)
      return KEYS[by](a) < KEYS[by](b)
    end)
    return everyone:select(rows)
  end
  local name = ("sorted by %s, m = %d to %d"):format(by, fewest, most)
  return { name = name, population = everyone, m = most, draw = draw }
end

ordinary_use.by_default = {
  name = "holdout, default seed",
  run = function(sample)
    return pacile.certify(sample, { kernel = "linear" })
  end,
}

-- A group's rows lie close together and share an answer, which is noise.
local near, answers, names = {}, {}, {}
for group = 1, GROUPS do
  local center, answer = source:normal(1, 5):row(1), source:integer(0, 1)
  for _ = 1, GROUP_ROWS do
    local row = #near + 1
    near[row], answers[row], names[row] = table.move(center, 1, 5, 1, {}), { answer }, group
    near[row][1] = center[1] + 0.01 * source:normal()
  end
end
local patients = pacile.data.new { x = near, y = answers, groups = names }

ordinary_use.grouped = {
  name = "40 groups of 4 rows",
  population = patients,
  m = 40,
  draw = function(rng)
    local rows, drawn = {}, {}
    for group = 1, 40 do
      local first = rng:integer(0, GROUPS - 1) * GROUP_ROWS
      for offset = 1, GROUP_ROWS do
        rows[#rows + 1], drawn[#rows + 1] = first + offset, group
      end
    end
    local sample = patients:select(rows)
    return pacile.data.new { x = sample.x, y = sample.y, groups = drawn }
  end,
}

-- The marker hides the first feature of a third of the rows.
local function as_file(rows)
  local lines = { "a;b;class" }
  for index, row in ipairs(rows) do
    local cells = ("%s;%.3f"):format(row % 3 == 0 and "-999" or ("%.3f"):format(x[row][1]), x[row][2])
    lines[index + 1] = cells:gsub("%.", ",") .. ";" .. everyone.class_names[y[row]]
  end
  return table.concat(lines, "\n")
end
local whole_file = as_file(source:permutation(POPULATION))

local through_files = {
  name = "a file with markers, m = 200",
  m = 200,
  draw = function(rng)
    return as_file(draw_rows(rng, 200))
  end,
  fails = function(model, certificate)
    return model:risk(assert(pacile.data.parse(whole_file, { like = model }))) > certificate.bound
  end,
}

local function by_method(method)
  return {
    name = method,
    run = function(sample)
      return pacile.certify(sample, { method = method, delta = DELTA })
    end,
  }
end

-- Of the rows that certify a model, 8% are those that it learnt from, and knows by heart.
local learnt = everyone:select(draw_rows(source, 300))
local memoriser = pacile.learner.kernel_ridge { lambda = 1e-9, kernel = pacile.kernel.rbf { gamma = 200 } }:fit(learnt)
local overlapping = {
  problem = { name = "8% of 600 rows learnt from", population = everyone, m = 600, draw = function(rng)
    return pacile.data.concat { everyone:select(draw_rows(rng, 552)),
      learnt:select(table.move(rng:permutation(300), 1, 48, 1, {})) }
  end },
  method = { name = "model:certify", run = function(sample)
    return memoriser, (memoriser:certify(sample))
  end },
}

ordinary_use.cases = {
  overlapping,
  { problem = ordinary_use.sorted("class", 30, 400), method = ordinary_use.by_default },
  { problem = ordinary_use.sorted("class", 140, 140), method = ordinary_use.by_default },
  { problem = ordinary_use.sorted("feature", 30, 400), method = ordinary_use.by_default },
  { problem = ordinary_use.sorted("time", 30, 400), method = ordinary_use.by_default },
  { problem = ordinary_use.grouped, method = by_method "holdout" },
  { problem = ordinary_use.grouped, method = by_method "pac_bayes" },
  {
    problem = through_files,
    method = {
      name = "certify, save, load, predict",
      run = function(text)
        local data = assert(pacile.data.parse(text, { target = "class", missing = { "-999" }, decimal = "," }))
        local model = assert(pacile.decode(pacile.certify(data):encode()))
        return model, model.certificate
      end,
    },
  },
}

return ordinary_use
