local base = require "pacile.learner.base"
local narrow_categories = require "pacile.learner.auto.wide_categories"
local pacile = require "pacile"
local supported_columns = require "pacile.learner.supported_columns"

local auto = pacile.learner.auto

-- The class is the sign of x·z plus the city's effect. A tenth of the x are missing, and then the class is "a".
local function cities_text(rows, cities, strength, seed)
  local rng, effects, lines = pacile.rng(seed), pacile.rng(9):normal(cities, 1):column(1), { "city,x,z,y" }
  for row = 1, rows do
    local city, x, z = rng:integer(1, cities), rng:normal(), rng:normal()
    local is_missing = row % 10 == 0
    lines[row + 1] = ("c%d,%s,%.3f,%s"):format(city, is_missing and "" or ("%.3f"):format(x), z,
      (is_missing or strength * effects[city] + x * z > 0) and "a" or "b")
  end
  return table.concat(lines, "\n")
end

local function cities(rows, count, strength, seed, options)
  return assert(pacile.data.parse(cities_text(rows, count, strength, seed), options or { target = "y" }))
end

local function narrowed(data)
  local task = base.task(data)
  return narrow_categories(task, supported_columns.among(task), { seed = 1 })
end

describe("a wide category", function()
  local data, fresh = cities(900, 100, 1, 1), cities(1000, 100, 1, 2)
  local model = auto {}:fit(data)

  it("is learnt beside the other columns, and the same once saved, in one row and in an export", function()
    local without = { target = "y", ignore = "city" }
    assert.is_true(model:risk(fresh) < 0.7 * auto {}:fit(cities(900, 100, 1, 1, without)):risk(cities(1000, 100, 1, 2,
      without)))
    local loaded, exported = assert(pacile.decode(model:encode())), assert(load(model:export()))()
    local outputs, row = model:predict(fresh):column(1), 0
    assert.same(outputs, loaded:predict(fresh):column(1))
    for city, x, z in cities_text(200, 100, 1, 2):gmatch("\n(%w+),([^,]*),([^,]*)") do
      local cells = { city = city, x = tonumber(x), z = tonumber(z) }
      row = row + 1
      assert.equal(model.class_names[outputs[row]], (loaded:answer(cells)))
      assert.equal(model.class_names[outputs[row]], (exported.answer(cells)))
    end
    assert.equal("a", (model:answer { city = "elsewhere", x = 2, z = 2 }))
  end)

  it("leaves missing cells missing for the trees", function()
    local task, leading = narrowed(data)
    local _, raw = require("pacile.features.steps").apply(leading, base.task(data).x, { x = data.x })
    for _, x in ipairs { task.raw.x, raw.x } do
      assert.equal(90, require("pacile.core").matrix.check_cells(x, "x", true))
    end
  end)

  it("gives a training row means that are no nearer its answer than a new row's", function()
    local task, leading = narrowed(cities(3000, 1000, 1, 3))
    local new = cities(3000, 1000, 1, 4, { like = task.data })
    local function agreement(x, y)
      local signs = y * 2 - 3
      return math.abs(x:select_columns({ 3 }):dot(signs - signs:mean()))
    end
    local applied = require("pacile.features.steps").apply(leading, base.task(new).x, { x = new.x })
    assert.is_true(agreement(task.x, task.y) < 1.15 * agreement(applied, new.y))
  end)

  it("is left out if it says nothing, or nothing beyond a group", function()
    assert.equal(2, select(2, narrowed(cities(2000, 400, 0, 5)).x:shape()))
    local text = cities_text(900, 100, 1, 1):gsub("\n(%w+)", "\n%1,%1")
    local grouped = assert(pacile.data.parse("site," .. text, { target = "y", groups = "site", keep = "city" }))
    assert.equal(102, #grouped.feature_names)
    assert.equal(2, select(2, narrowed(grouped).x:shape()))
  end)

  it("keeps the indicators of its common values", function()
    assert.is_true(select(2, narrowed(cities(12000, 70, 0, 6)).x:shape()) >= 72)
  end)

  it("is fitted again on a stream", function()
    local streamed = assert(pacile.certify(cities(2500, 100, 1, 1), { stream = true, sample_rows = 600 }))
    assert.is_true(streamed:risk(fresh) < 0.17)
  end)
end)
