local expect = require "tests.support.expect"
local generate = require "tests.support.generate"
local heaviest_words = require "pacile.evaluate.words"
local loss_cases = require "tests.support.loss_cases"
local messages = require "tests.support.messages"
local pacile = require "pacile"

describe("a default model of texts", function()
  local data = messages.data(300, 1, 0.1)
  local model, certificate = pacile.certify(data)

  it("comes near the best possible risk, under its bound", function()
    local risk = model:risk(messages.data(2000, 2, 0.1))
    assert.is_true(risk < 0.085 and risk < certificate.bound and certificate.bound < 0.16)
  end)

  it("answers a string, also after saving", function()
    local loaded = assert(pacile.decode(model:encode()))
    assert.equal("delivery", loaded:answer "Where is my PARCEL?")
    assert.equal("billing", loaded:answer "invoices, refunds")
    assert.is_string(loaded:answer "")
    assert.equal(model:scores(data), loaded:scores(data))
  end)

  it("gives probabilities that match the noise", function()
    local chances = model:probabilities(messages.data(200, 3))
    local top = 0
    for _, row in ipairs(chances:to_table()) do
      top = top + math.max(table.unpack(row)) / 200
    end
    expect.close(1 - 0.1 * 2 / 3, top, 0.07)
  end)

  it("weighs each topic's own words most", function()
    for topic, entry in ipairs(heaviest_words(model, 3)) do
      assert.equal(messages.TOPICS[topic], entry.name)
      assert.equal(3, #entry.words)
      for _, found in ipairs(entry.words) do
        expect.contains(table.concat(messages.KEYWORDS[topic], " "), found.word)
      end
    end
    assert.is_nil(heaviest_words(pacile.learner.ridge({}):fit(generate.labelled(9, 2, 2)), 3))
  end)

  it("has the words of the first part, and none that only held rows have", function()
    local texts, topics = messages.lists(60)
    for row = 1, 60 do
      texts[row] = ("%s mark%dx"):format(texts[row], row)
    end
    local marked = pacile.data.new { texts = texts, y = topics, class_names = messages.TOPICS }
    local parts = select(3, pacile.split.held_out(marked, { test_share = 0.5 }))
    for _, learner in ipairs { false, pacile.learner.logistic { features = { pacile.features.text {} } } } do
      local saved = pacile.certify(marked, { seed = 1, held_share = 0.5, learner = learner or nil }):encode()
      for _, row in ipairs(parts.train) do
        assert.truthy(saved:find(("mark%dx"):format(row), 1, true))
      end
      for _, row in ipairs(parts.test) do
        assert.is_nil(saved:find(("mark%dx"):format(row), 1, true))
      end
    end
  end)

  it("learns under every loss", function()
    for _, case in ipairs(loss_cases) do
      local texts, y, kinds = {}, {}, math.min(#case.answers, 4)
      for row = 1, 10 * kinds do
        texts[row], y[row] = ("the %s one"):format(("abcd"):sub(row % kinds + 1, row % kinds + 1):rep(4)),
          case.answers[row % kinds + 1]
      end
      local rows = pacile.data.new { texts = texts, y = y }
      local fitted = pacile.learner.auto({ loss = case.loss }):fit(rows)
      local ideal = pacile.learner.ridge { loss = case.loss, lambda = 1e-9, features = { pacile.features.text {} } }
      expect.close(ideal:fit(rows):risk(rows), fitted:risk(rows), 0.02)
    end
  end)

  it("predicts a quantity, whatever a few wild answers say", function()
    local texts, topics = messages.lists(200)
    for row, topic in ipairs(topics) do
      topics[row] = { row % 25 == 0 and 1e9 or 1000.5 + 10 * topic }
    end
    local costs = pacile.data.new { texts = texts, y = topics, quantity_names = { "cost" } }
    local fitted = pacile.learner.auto({}):fit(costs)
    assert.is_true(math.abs(fitted:answer "why is my parcel late again" - 1020.5) < 2)
    assert.is_true(math.abs(fitted:answer "my password was locked today" - 1030.5) < 2)
  end)

  it("uses numbers beside the texts", function()
    local function mixed(seed)
      local texts, topics = messages.lists(300, seed)
      local x = pacile.rng(seed + 9):normal(300, 2) * 1000
      for row, topic in ipairs(topics) do
        topics[row] = { topic == 1 and 1 or 0, math.abs(x:get(row, 1)) > 600 and 1 or 0, x:get(row, 2) > 0 and 1 or 0 }
      end
      return pacile.data.new { texts = texts, x = x, y = topics }
    end
    local blend = pacile.learner.auto({}):fit(mixed(1))
    local linear = pacile.learner.auto({ kernel = "linear" }):fit(mixed(1))
    assert.is_true(blend:risk(mixed(2)) < 0.04)
    -- The second label is beyond a linear model.
    expect.close(0.5 / 3, linear:risk(mixed(2)), 0.04)
  end)

  it("never fails on few, empty or equal texts", function()
    for _, rows in ipairs {
      { texts = { "a", "b" }, y = { 1, 2 } },
      { texts = { "", "", "", "" }, y = { 1, 2, 1, 2 } },
      { texts = { "a", "b", "c", "d" }, y = { 2, 2, 2, 2 } },
      { texts = { "a", "b", "c", "d" }, x = { { 1 }, { 2 }, { 3 }, { 1e200 } }, y = { 2, 2, 2, 2 } },
      { texts = { "a", "a", "a", "a", "b", "\255" }, y = { 1, 2, 1, 2, 3, 1 }, groups = { 1, 1, 1, 2, 2, 2 } },
    } do
      rows.class_names = { "p", "q", "r" }
      assert.is_string(pacile.certify(pacile.data.new(rows)):answer { text = "a" })
    end
  end)

  it("reports progress, and obeys a cancel at every stage", function()
    for _, stage in ipairs { "counting words", "reading texts", "fitting a linear model" } do
      expect.raises(stage .. ": cancelled", pacile.certify, data, {
        progress = function(progress)
          return progress.stage ~= stage
        end,
      })
    end
  end)
end)
