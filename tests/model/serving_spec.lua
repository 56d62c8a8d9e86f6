-- What users ask of a model once they have it.
local expect = require "tests.support.expect"
local models = require "pacile.model"
local pacile = require "pacile"
local probabilities = require "pacile.model.probabilities"
local protocol = require "pacile.loss.protocol"

local function weather(rows, seed, options)
  local rng, lines = pacile.rng(seed), { "heat,noise,sky,walk" }
  for row = 1, rows do
    local heat, sky = rng:normal(), ({ "clear", "dull", "wet" })[rng:integer(1, 3)]
    local walks = rng:uniform() < 1 / (1 + math.exp(-3 * heat + (sky == "wet" and 2 or 0)))
    lines[row + 1] = ("%.3f,%.3f,%s,%s"):format(heat, rng:normal(), sky, walks and "go" or "stay")
  end
  return assert(pacile.data.parse(table.concat(lines, "\n"), options or { target = "walk" }))
end

local model = pacile.certify(weather(1500, 1))

describe("model:answer", function()
  it("takes and gives names, and reports a category that the model lacks", function()
    assert.same({ "go" }, { model:answer { heat = 2, sky = "clear" } })
    assert.same({ "stay", '"foggy" is a new category of "sky"' }, { model:answer { heat = -2, sky = "foggy" } })
    expect.raises('columns, such as "heat"', model.answer, model, { haet = 1 })
  end)

  it("gives tags as a list of names, and a ranking as names from the top", function()
    local x, y = { { 1 }, { -1 } }, { { 1, 0, 1 }, { 0, 1, 0 } }
    local data = pacile.data.new { x = x, y = y, label_names = { "a", "b", "c" } }
    assert.same({ "a", "c" }, pacile.learner.ridge { lambda = 1e-3 }:fit(data):answer { 1 })
    data.y = { { 3, 1, 2 }, { 1, 2, 3 } }
    local ranker = pacile.learner.ridge { lambda = 1e-3, loss = pacile.loss.permutation { items = 3 } }:fit(data)
    assert.same({ "b", "c", "a" }, ranker:answer { 1 })
  end)
end)

describe("model:predict_one", function()
  it("takes a sparse row", function()
    local rng = pacile.rng(2)
    local x = rng:normal(60, 6)
    local wide = pacile.learner.ridge {}:fit { x = x, y = pacile.loss.top_k { labels = 6, k = 2 }:decode(
      pacile.matrix.join { pacile.matrix.zeros(60, pacile.loss.top_k { labels = 6, k = 2 }.dimension - 6), x }) }
    for _ = 1, 20 do
      local a, b = rng:normal(), rng:normal()
      assert.same(wide:predict_one { 0, a, 0, 0, b, 0 }, wide:predict_one { [2] = a, [5] = b })
    end
    expect.raises("7", wide.predict_one, wide, { [7] = 1 })
  end)
end)

describe("probabilities", function()
  it("undo scores that are too timid, for classes, levels and labels", function()
    local rng, truth, guesses, y = pacile.rng(4), {}, {}, {}
    for row = 1, 6000 do
      local evidence = rng:normal()
      truth[row], guesses[row] = 1 / (1 + math.exp(-3 * evidence)), 1 / (1 + math.exp(-evidence))
      y[row] = rng:uniform() < truth[row] and 1 or 0
    end
    local chances, on = pacile.matrix.new({ truth }):transpose(), pacile.matrix.new({ y }):transpose()
    local timid = pacile.matrix.new({ guesses }):transpose()
    for _, loss in ipairs { pacile.loss.multiclass { classes = 2 }, pacile.loss.ordinal { levels = 2 },
      pacile.loss.hamming { labels = 1 } } do
      local first = loss.name == "hamming" and 0 or 1
      local scores = (1 - timid) * loss:embed { { first } } + timid * loss:embed { { first + 1 } }
      local held_out = { scores = scores, y = on + first }
      local state = { loss = loss, head = {}, calibration = probabilities.calibration(protocol.of(loss), held_out) }
      local found = probabilities.of(state, scores):select_columns { first + 1 }
      assert.is_true((found - chances):norm() / math.sqrt(6000) < 0.02)
    end
  end)

  it("of a default model add up to 1, match how often things happen, and are saved", function()
    local fresh = weather(4000, 5, { like = model })
    local found, loaded = model:probabilities(fresh), assert(pacile.decode(model:encode()))
    assert.truthy(models.state(loaded).calibration)
    expect.close(pacile.matrix.zeros(4000, 1) + 1, found:row_sums(), 1e-12)
    assert.equal(found, loaded:probabilities(fresh))
    local gaps = { 0, 0, 0, 0, 0 }
    for row, chance in ipairs(found:column(1)) do
      local bin = math.min(5, math.floor(chance * 5) + 1)
      gaps[bin] = gaps[bin] + (chance - (fresh.y:get(row, 1) == 1 and 1 or 0)) / 4000
    end
    assert.is_true(pacile.matrix.new({ gaps }):norm() < 0.025)
    assert.is_true(model:probabilities { heat = 2, sky = "clear" }:get(1, 1) > 0.9)
  end)
end)

describe("model:importance", function()
  it("ranks the source columns, with a category as one", function()
    local found = model:importance(weather(1500, 6, { like = model }))
    assert.same({ "heat", "sky", "noise" }, { found[1].name, found[2].name, found[3].name })
    assert.is_true(found[1].importance > 0.2 and found[2].importance > 0.01 and math.abs(found[3].importance) < 0.01)
  end)
end)

describe("narrow scores of f1 on many labels", function()
  local head = require "pacile.model.head"
  local rng, loss, y = pacile.rng(7), pacile.loss.f1 { labels = 70 }, pacile.matrix.zeros(50, 70)
  for row = 1, 49 do
    for _ = 1, rng:integer(1, 4) do
      y:set(row, rng:integer(1, 70), 1)
    end
  end
  local definition = protocol.of(loss)
  local compact = head.compact_coordinates(definition, y)

  it("decode as the whole scores do", function()
    local narrow = head.expand(compact, rng:normal(30, 71) * 0.2)
    assert.equal(2 + 4 * 70, select(2, narrow:shape()))
    assert.equal(loss:decode(head.padded(narrow, definition)), definition.decode(narrow))
    expect.raises("4902 columns", loss.decode, loss, narrow)
  end)

  it("give each label its own estimate, and a model its whole weights", function()
    expect.close(y, definition.label_scores(head.expand(compact, compact.targets)), 0.0051)
    local parts = models.parts(pacile.learner.ridge { lambda = 1, loss = loss }:fit { x = compact.targets, y = y })
    parts.head = { weights = pacile.matrix.identity(71), basis = compact.basis, offset = compact.offset }
    local narrow = assert(pacile.decode(models.new(parts):encode()))
    assert.equal(y, narrow:predict(compact.targets))
    assert.equal(y, narrow:with {}:predict(compact.targets))
    assert.equal(y, loss:decode(narrow:scores(compact.targets)))
  end)
end)

describe("a learner that runs out of memory", function()
  it("says what it was building, and how to shrink it", function()
    local huge = pacile.features.custom {
      apply = function()
        return pacile.matrix.zeros(1 << 30, 1 << 20)
      end,
    }
    local learner = pacile.learner.ridge { features = { huge } }
    expect.raises("while building the model of pacile.learner.ridge on 20 rows of 5 features; ", learner.fit, learner,
      weather(20, 1))
  end)
end)

describe("the metrics of classes", function()
  local z, y = { 1, 2, 2, 3, 1, 2 }, { 1, 2, 1, 3, 3, 1 }

  it("count each true class's predictions in a row", function()
    assert.same({ { 1, 2, 0 }, { 0, 1, 0 }, { 1, 0, 1 } }, pacile.metrics.confusion(z, y):to_table())
    expect.raises("from 1 to 2", pacile.metrics.confusion, z, y, { classes = 2 })
  end)

  it("are those of each class taken as a label", function()
    local marks, names = pacile.loss.multiclass { classes = 4 }, { "a", "b", "c", "d" }
    assert.same(pacile.metrics.per_label(marks:embed(z), marks:embed(y), { names = names }),
      pacile.metrics.per_class(z, y, { names = names }))
  end)
end)
