local core = require "pacile.core"
local expect = require "tests.support.expect"
local pacile = require "pacile"

local NO_TYPES = pacile.matrix.zeros(0, 4)

local function all_legal(tags)
  return pacile.matrix.zeros(tags + 1, tags + 1) + 1
end

local function numbered(count)
  local names = {}
  for tag = 1, count do
    names[tag] = tag
  end
  return names
end

-- Its tokens have only numbers, which are their scores.
local function decoder_of(transitions, legal, types)
  local tagger = core.chain.tagger("", pacile.matrix.identity((transitions:shape())))
  return core.chain.decoder(tagger, transitions, legal, types or NO_TYPES, 1)
end

local function marginals_by(decoder, scores)
  return decoder:marginals(scores:shape(), {}, nil, scores)
end

local function decode(decoder, scores, ...)
  return decoder:decode(scores:shape(), {}, nil, scores, ...)
end

-- Every path with its score, and the logarithm of the sum of their exponentials.
local function enumerate(scores, transitions)
  local length, tags = scores:shape()
  local paths, total = {}, 0
  for code = 0, math.tointeger(tags ^ length) - 1 do
    local path = { score = 0 }
    for t = 1, length do
      path[t] = code // math.tointeger(tags ^ (t - 1)) % tags + 1
      path.score = path.score + scores:get(t, path[t]) + (t > 1 and transitions:get(path[t - 1], path[t]) or 0)
    end
    paths[#paths + 1], total = path, total + math.exp(path.score)
  end
  for _, path in ipairs(paths) do
    path.chance = math.exp(path.score) / total
  end
  return paths, math.log(total)
end

local function marginals_of(paths, tags)
  local marginals = pacile.matrix.zeros(#paths[1], tags)
  for _, path in ipairs(paths) do
    for t, tag in ipairs(path) do
      marginals:set(t, tag, marginals:get(t, tag) + path.chance)
    end
  end
  return marginals
end

local function best(paths, worth)
  local chosen, most = nil, -math.huge
  for _, path in ipairs(paths) do
    local value = worth(path)
    if value > most then
      chosen, most = path, value
    end
  end
  return table.move(chosen, 1, #chosen, 1, {}), most
end

describe("a chain's decoder", function()
  it("gives the marginals and the best path that brute force gives", function()
    local rng = pacile.rng(1)
    for _, shape in ipairs { { 1, 3 }, { 4, 1 }, { 5, 3 }, { 3, 9 }, { 2, 17 }, { 2, 35 } } do
      local length, tags = shape[1], shape[2]
      local scores, transitions = rng:normal(length, tags) * 3, rng:normal(tags, tags) * 2
      local decoder = decoder_of(transitions, all_legal(tags))
      local paths = enumerate(scores, transitions)
      expect.close(marginals_of(paths, tags), marginals_by(decoder, scores), 1e-9)
      local likeliest, chance = best(paths, function(path)
        return path.chance
      end)
      expect.close({ likeliest, 1 - chance }, { decode(decoder, scores, "path", numbered(tags)) }, 1e-9)
    end
  end)

  -- The tags are O, B and I. The last row is the start, and the last column the end.
  local BIO = { { 1, 1, 0, 1 }, { 1, 1, 1, 1 }, { 1, 1, 1, 1 }, { 1, 1, 0, 1 } }

  local function is_legal(path)
    for t, tag in ipairs(path) do
      if BIO[path[t - 1] or 4][tag] == 0 then
        return false
      end
    end
    return true
  end

  it("finds the legal path with the fewest wrong tags to expect", function()
    local rng = pacile.rng(2)
    for _ = 1, 20 do
      local scores, transitions = rng:normal(5, 3), rng:normal(3, 3)
      local paths = enumerate(scores, transitions)
      local marginals = marginals_of(paths, 3)
      local path, right = best(paths, function(path)
        local sum = 0
        for t, tag in ipairs(path) do
          sum = sum + marginals:get(t, tag)
        end
        return is_legal(path) and sum / 5 or -1
      end)
      local decoder = decoder_of(transitions, BIO)
      expect.close({ path, 1 - right }, { decode(decoder, scores, "tokens", numbered(3)) }, 1e-9)
      for _, sharper in ipairs { scores, scores * 4, scores * 20 } do
        assert.same({ (decode(decoder, sharper, "tokens", numbered(3))) },
          { decode(decoder, sharper, "tokens", numbered(3), true) })
      end
    end
  end)

  it("expects a higher span F1 than either other decoder, and nearly the highest", function()
    local spans = require "pacile.data.spans"
    local rng, names, sums = pacile.rng(3), { "O", "B", "I" }, { tokens = 0, path = 0, spans = 0, best = 0 }
    for _ = 1, 15 do
      local scores, transitions = rng:normal(4, 3), rng:normal(3, 3):set(1, 3, -30)
      local paths = enumerate(scores:set(1, 3, -30), transitions)
      for _, path in ipairs(paths) do
        path.spans = spans.of { names[path[1]], names[path[2]], names[path[3]], names[path[4]] }
      end
      local function expected_f1(chosen)
        local sum = 0
        for _, path in ipairs(paths) do
          local both = #chosen + #path.spans
          sum = sum + path.chance * (both == 0 and 1 or 2 * #spans.shared(chosen, path.spans) / both)
        end
        return sum
      end
      local decoder = decoder_of(transitions, BIO, { { 0, 2, 3, 0 } })
      for _, method in ipairs { "tokens", "path", "spans" } do
        sums[method] = sums[method] + expected_f1(spans.of((decode(decoder, scores, method, names))))
      end
      sums.best = sums.best + select(2, best(paths, function(path)
        return expected_f1(path.spans)
      end))
    end
    assert.is_true(sums.spans > math.max(sums.tokens, sums.path) and sums.spans > 0.98 * sums.best)
  end)

  it("takes 100,000 tokens in linear memory, without underflow", function()
    local rng, length = pacile.rng(4), 100000
    local scores, transitions = rng:normal(length, 5) * 40, rng:normal(5, 5) * 20
    local decoder = decoder_of(transitions, all_legal(5))
    collectgarbage()
    collectgarbage "stop"
    local before = collectgarbage "count"
    local marginals = marginals_by(decoder, scores)
    local bytes = (collectgarbage "count" - before) * 1024
    collectgarbage "restart"
    assert.is_true(bytes < 380 * length)
    expect.close({ 1, 1 }, { marginals:row_sums():min(), marginals:row_sums():max() }, 1e-9)
    -- The chain forgets, so a window gives the marginals at its middle.
    local window = marginals_by(decoder, core.matrix.slice(scores, 70001, 70400))
    expect.close(window:row(200), marginals:row(70200), 1e-9)
  end)
end)

describe("a chain's trainer", function()
  local WORDS, TAGS = { "a", "B", "a", "7", "B", "a" }, { 1, 2, 3, 1, 2, 2 }

  local function prepare(margin, initial_squares, rng)
    local dictionary, numbers = core.chain.dictionary(), rng:normal(6, 2)
    local example = dictionary:encode(6, { WORDS }, nil, numbers, TAGS, numbered(3))
    local counter = core.chain.counter(dictionary, 3, 2)
    counter:add(example)
    local trainer = counter:trainer(margin, 0, initial_squares, 0, 0)
    local weights = { trainer:weights() }
    for part, matrix in ipairs(weights) do
      weights[part] = rng:normal(matrix:shape()) * 0.1
    end
    trainer:set_weights(table.unpack(weights))
    return trainer, example, numbers
  end

  for _, margin in ipairs { 0, 2 } do
    it("follows the gradient that finite differences give, at a margin of " .. margin, function()
      -- With this much caution, a step is the gradient times the rate over the root of the caution.
      local rng = pacile.rng(5)
      local trainer, example = prepare(margin, 1e12, rng)
      local function loss_at(weights)
        trainer:set_weights(table.unpack(weights))
        local scores, truth = trainer:scores(example), 0
        for t, tag in ipairs(TAGS) do
          scores:set(t, tag, scores:get(t, tag) - margin)
          truth = truth + scores:get(t, tag) + (t > 1 and weights[3]:get(TAGS[t - 1], tag) or 0)
        end
        return select(2, enumerate(scores, weights[3])) - truth
      end
      local start = { trainer:weights() }
      trainer:learn(example, 1, 6, 1e6)
      for part, moved in ipairs { trainer:weights() } do
        local gradient = (start[part] - moved) / (part == 2 and 0.3 or 1)
        for _ = 1, 3 do
          local direction, ends = rng:normal(moved:shape()), {}
          for side = -1, 1, 2 do
            local weights = { table.unpack(start) }
            weights[part] = start[part] + direction * (side * 5e-4)
            ends[side] = loss_at(weights)
          end
          expect.close((ends[1] - ends[-1]) / 1e-3, gradient:dot(direction), 2e-3)
        end
      end
    end)
  end

  it("packs weights that score as its own do, to their rounding", function()
    local trainer, example, numbers = prepare(0, 1, pacile.rng(6))
    local packed, number_weights, transitions = trainer:pack(1, 0), select(2, trainer:weights())
    local tagger = core.chain.tagger(packed, number_weights)
    local decoder = core.chain.decoder(tagger, transitions, all_legal(3), NO_TYPES, 1)
    expect.close(marginals_of(enumerate(trainer:scores(example), transitions), 3),
      decoder:marginals(6, { WORDS }, nil, numbers), 0.005)
    expect.raises("damaged", core.chain.tagger, packed:sub(1, -2), number_weights)
    expect.raises("twice", core.chain.tagger, packed .. packed, number_weights)
  end)
end)
