local commands = require "tests.support.commands"
local expect = require "tests.support.expect"
local pacile = require "pacile"
local scratch = require "tests.support.scratch"
local spans = require "pacile.data.spans"

local function fit(settings, data)
  settings.passes = settings.passes or 8
  return pacile.learner.chain(settings):fit(data)
end

describe("a chain", function()
  local train, test = commands.data(60, 1), commands.data(40, 2)
  local model = fit({}, train)

  it("tells a word's tag from its context, under each loss", function()
    for _, name in ipairs { "token", "span", "sequence" } do
      local own = fit({ loss = pacile.loss[name] {} }, train)
      assert.equal(0, own:risk(test))
      assert.same({ "O", "O", "O", "B-genre", "O", "O", "B-room" },
        own:answer { "ann", "play", "some", "blues", "in", "the", "blues" })
    end
    assert.same({ {}, test.tags }, { model:answer {}, model:predict(test.tokens) })
  end)

  it("gives only legal paths, whatever the words", function()
    local rng, words = pacile.rng(1), { "rock", "room", "living", "the", "jazz", "hard" }
    for _ = 1, 100 do
      local tags = model:answer { words[rng:integer(1, 6)], words[rng:integer(1, 6)], words[rng:integer(1, 6)] }
      for _, span in ipairs(spans.of(tags)) do
        assert.is_true(spans.is_strict(span, tags, false))
      end
    end
  end)

  it("learns a scheme in which I starts a span", function()
    local tokens, tags = commands.lists(60, 1)
    for _, list in ipairs(tags) do
      for place, tag in ipairs(list) do
        list[place] = tag:gsub("^B", "I")
      end
    end
    local data = pacile.data.new { tokens = tokens, tags = tags }
    assert.equal(0, fit({ loss = pacile.loss.span {} }, data):risk(data))
  end)

  it("carries a tag along the chain, from one token's numbers", function()
    local rng, tokens, tags = pacile.rng(2), {}, {}
    for row = 1, 200 do
      local numbers, tag = pacile.matrix.zeros(6, 1) + 1000, rng:integer(0, 1)
      tokens[row], tags[row] = { numbers = numbers:set(1, 1, 1000 + (2 * tag - 1) * 50) }, {}
      for place = 1, 6 do
        tags[row][place] = tostring((tag + place) % 2)
      end
    end
    local data = pacile.data.new { tokens = tokens, tags = tags }
    assert.equal(0, fit({}, data):risk(data))
  end)

  it("gives each token's probabilities, which follow the noise", function()
    local noisy = fit({}, commands.data(600, 3, 0.3))
    local chances = noisy:probabilities({ { "ann", "play", "some", "jazz", "in", "the", "hall" } })[1]
    assert.same({ "B-genre", "B-room", "I-genre", "I-room", "O" }, noisy.tag_names)
    expect.close({ 1, 1 }, { chances:row_sums():min(), chances:row_sums():max() })
    assert.is_true(chances:get(4, 1) > 0.9 and chances:get(7, 2) > 0.55 and chances:get(7, 2) < 0.95)
  end)

  it("counts a tag that it never saw as an error", function()
    local data = pacile.data.new { tokens = { { "ann", "play", "some", "jazz" } },
      tags = { { "new", "O", "O", "B-genre" } } }
    assert.equal(0.25, model:risk(data))
  end)

  it("learns from, and tags, one sequence of 100,000 tokens", function()
    local tokens, tags = {}, {}
    for place = 1, 100000 do
      tokens[place], tags[place] = place % 3 == 0 and "a" or "b", "t" .. place % 3
    end
    assert.same(tags, fit({ passes = 1 }, { tokens = { tokens }, tags = { tags } }):answer(tokens))
  end)

  it("answers a host's list as it predicts, and refuses one that only looks like words", function()
    local tokens = { { "caf\u{E9}", columns = { { "x" } } }, { "cafe", columns = { { "x" } } },
      { "cafe", columns = { { "\u{E9}" } } }, { "cafe", columns = { { "e" } } } }
    local own = fit({ passes = 30 }, { tokens = tokens, tags = { { "A" }, { "B" }, { "C" }, { "B" } } })
    tokens[5], tokens[6] = { "cafe\u{301}", columns = { { "x" } } }, { "cafe", columns = { { "e\u{301}" } } }
    for row, tag in ipairs { "A", "B", "C", "B", "A", "C" } do
      assert.same({ { tag }, { tag } }, { own:answer(tokens[row]), own:predict(tokens)[row] })
    end
    expect.raises("should have words with 1 further column", own.answer, own, { "a" })
    expect.raises("has 2 entries for 1 tokens", own.answer, own, { "a", columns = { { "x", "y" } } })
    expect.raises("columns[1][1] must be a string", own.answer, own, { "a", columns = { { 1 } } })
    expect.raises('the key "words"', model.answer, model, { "a", words = "b" })
    expect.raises("[2] must be a string", model.answer, model, { "a", 2 })
  end)

  it("refuses other data, and the span loss on tags that spell none", function()
    expect.raises("needs sequences", fit, {}, { x = { { 1 } }, y = { 1 } })
    expect.raises('"NOUN" is not one', fit, { loss = pacile.loss.span {} },
      { tokens = { { "a" } }, tags = { { "NOUN" } } })
    expect.raises("must be a list of strings", model.answer, model, "play some jazz")
  end)
end)

describe("token_features", function()
  -- The tag is that of the word four places back, which is beyond the chain's own features.
  local function data_of(seed)
    local rng, tokens, tags = pacile.rng(seed), {}, {}
    for row = 1, 100 do
      local word = rng:uniform() < 0.5 and "yes" or "no"
      tokens[row], tags[row] = { word, "-", "-", "-", "?" }, { "O", "O", "O", "O", word }
    end
    return pacile.data.new { tokens = tokens, tags = tags }
  end
  local function far_back(tokens, position)
    return tokens[position - 4]
  end

  it("add to the chain's own, and are handed back on loading", function()
    assert.is_true(fit({}, data_of(1)):risk(data_of(2)) > 0.05)
    local model = pacile.certify(data_of(1), { learner = pacile.learner.chain { token_features = far_back } })
    assert.equal(0, model:risk(data_of(2)))
    expect.fails("{ token_features = ... }", pacile.decode(model:encode()))
    assert.truthy(pacile.decode(model:encode(), { token_features = far_back }).certificate)
    assert.is_nil(pacile.decode(model:encode(), { token_features = rawget }).certificate)
  end)

  it("must give strings", function()
    expect.raises("must return a list of strings", fit, { token_features = function() return 5 end }, data_of(1))
    expect.raises("must be a string", fit, { token_features = function() return { {} } end }, data_of(1))
  end)
end)

describe("a certificate on sequences", function()
  local data = commands.data(120, 4, 0.3)

  it("counts sequences, or groups, and is binomial only for the sequence loss", function()
    local _, certificate = pacile.certify(data, { held_share = 0.5 })
    assert.same({ "token", 60, "gaffke" }, { certificate.loss, certificate.m, certificate.inequality.name })
    _, certificate = pacile.certify(data, { loss = pacile.loss.sequence {} })
    assert.equal("binomial", certificate.inequality.name)
    local groups = {}
    for row = 1, 120 do
      groups[row] = row % 20
    end
    assert.equal(10, select(2, pacile.certify(data, { groups = groups, held_share = 0.5 })).m)
  end)

  it("comes from fresh rows too, and not from those that were learnt", function()
    local model = fit({}, data)
    assert.equal(50, model:certify(commands.data(50, 5, 0.3)).m)
    expect.raises("needs fresh rows", model.certify, model, data)
  end)
end)

it("the example fills the slots of a command", function()
  local output = scratch.run(scratch.lua .. " examples/slots.lua play some jazz in the kitchen")
  expect.contains(output, "genre: jazz; room: kitchen")
end)
