local commands = require "tests.support.commands"
local expect = require "tests.support.expect"
local export = require "pacile.model.export"
local exported = require "tests.support.exported"
local models = require "pacile.model"
local pacile = require "pacile"
local predict = require "pacile.model.predict"
local scoring = require "pacile.model.export.scoring"

-- The exported scorer gives the library's tags, and the very bits of their expected loss.
local function expect_same_bits(model, sequences)
  local state = models.state(model)
  local scorer = load(export.chunk(scoring.of(state)))()
  predict.over_scores(state, predict.raw(state, sequences), function(scores)
    for row, sequence in ipairs(sequences) do
      for _, method in ipairs { "tokens", "path", "spans" } do
        assert.same({ scores[row]:decode(method) }, { scorer({ x = {}, sequences = sequence })(method) })
      end
    end
    return {}
  end)
end

-- Random spans, so that the chain is unsure and every decoder has work to do.
local function random_tags(rng, length, closed)
  local tags = {}
  while #tags < length do
    local size, name = math.min(rng:integer(1, 3), length - #tags), ({ "a", "b" })[rng:integer(1, 3)]
    for place = 1, size do
      local role = place == 1 and (closed and size == 1 and "S" or "B") or closed and place == size and "E" or "I"
      tags[#tags + 1] = name and role .. "-" .. name or "O"
    end
  end
  return tags
end

describe("an exported chain", function()
  for _, closed in ipairs { false, true } do
    it("decodes " .. (closed and "BIOES" or "BIO") .. " with the library's bits, from columns and numbers", function()
      local rng, tokens, tags = pacile.rng(1), commands.lists(40, 1), {}
      for row, sequence in ipairs(tokens) do
        sequence.columns = { table.move(sequence, 2, #sequence, 1, { [#sequence] = "" }) }
        sequence.numbers = rng:normal(#sequence, 3):set(1, 2, pacile.data.missing):to_table()
        tags[row] = random_tags(rng, #sequence, closed)
      end
      local model = pacile.learner.chain({ passes = 2 }):fit(pacile.data.new({ tokens = tokens, tags = tags }):select {
        1, 2, 3, 4, 5, 6, 7, 8, 9, 10 })
      tokens[40].numbers[2][1] = 1e300
      expect_same_bits(model, tokens)
    end)
  end

  it("reads every alphabet, long words and broken UTF-8 as the library does", function()
    local words, rng = { "", "\128\128a", "a\0b", "\255É", ("Éa"):rep(40), "\224\129\129", "😀", ("\191"):rep(70) },
      pacile.rng(2)
    for _, range in ipairs { { 1, 0x600 }, { 0x1E00, 0x2010 }, { 0x3030, 0x3110 } } do
      for code = range[1], range[2], 4 do
        words[#words + 1] = utf8.char(code, code + 1, 0x61, code + 2, code + 3, 0x41, 0x41)
      end
    end
    local tokens, tags = {}, {}
    for first = 1, #words, 8 do
      tokens[#tokens + 1] = table.move(words, first, math.min(first + 7, #words), 1, {})
      tags[#tokens] = random_tags(rng, #tokens[#tokens])
    end
    local model = pacile.learner.chain({ passes = 2 }):fit { tokens = tokens, tags = tags }
    expect_same_bits(model, tokens)
    local odd = { tokens[1], tokens[30], {}, "text", { 1 }, { "a", more = 1 }, { "a", columns = { { "b" } } } }
    exported.check(model, odd, { may_refuse = true })
  end)

  it("can't hold the user's function", function()
    local model = pacile.learner.chain({ passes = 1, token_features = rawget }):fit(commands.data(5, 1))
    expect.raises("token_features", export.text, model)
  end)
end)
