local core = require "pacile.core"
local expect = require "tests.support.expect"
local messages = require "tests.support.messages"
local pacile = require "pacile"
local text = require "pacile.features.text"

local function vocabulary_of(texts, settings)
  local chosen = { words = 2, characters = 5, terms = 1000, rarest = 1 }
  for name, value in pairs(settings or {}) do
    chosen[name] = value
  end
  return text.fit({ texts }, chosen).vocabularies[1]
end

local function words_of(sample)
  return (vocabulary_of({ sample }, { words = 1, characters = 0 }).words:gsub("\n", " "))
end

-- The terms of lower-case ASCII text, by patterns. The first letter says whether each is a word or a gram.
local function count_terms(sample)
  local counts, previous = {}, nil
  local function add(term)
    counts[term] = (counts[term] or 0) + 1
  end
  for word in sample:gsub("%p", " %0 "):gmatch("%S+") do
    add("a" .. word)
    if previous then
      add("a" .. previous .. " " .. word)
    end
    local padded = " " .. word:gsub("%d", "0") .. " "
    for first = 1, #padded do
      for last = first, math.min(#padded, first + 4) do
        if padded:sub(first, last) ~= " " then
          add("b" .. padded:sub(first, last))
        end
      end
    end
    previous = word
  end
  return counts
end

local function plain_tf_idf(training, sample)
  local frequency, terms, row, squares = {}, {}, {}, { a = 0, b = 0 }
  for _, each in ipairs(training) do
    for term in pairs(count_terms(each)) do
      terms[#terms + 1], frequency[term] = not frequency[term] and term or nil, (frequency[term] or 0) + 1
    end
  end
  table.sort(terms, core.precedes)
  local counts = count_terms(sample)
  for column, term in ipairs(terms) do
    local rarity = 1 + math.log((1 + #training) / (1 + frequency[term]))
    row[column] = counts[term] and (1 + math.log(counts[term])) * rarity or 0
    squares[term:sub(1, 1)] = squares[term:sub(1, 1)] + row[column] ^ 2
  end
  for column, term in ipairs(terms) do
    row[column] = row[column] / math.sqrt(2 * squares[term:sub(1, 1)])
  end
  return row
end

describe("features.text", function()
  it("equals TF-IDF worked out by patterns", function()
    local training = { "the cat sat on the mat.", "a dog, a cat; 42 mice!", "mississippi 2024", "the the the" }
    local transform = pacile.features.text({}):fit(training)
    for _, sample in ipairs { training[1], training[2], training[4], "miss the 17 cats, miss!" } do
      expect.close({ plain_tf_idf(training, sample) }, transform { sample }, 1e-14)
    end
  end)

  it("folds case in Latin, Greek and Cyrillic, and splits at any blank or mark", function()
    assert.equal("hello ñandú ", words_of("HeLLo ÑANDÚ hello"))
    assert.equal("λόγοσ привет ", words_of("ΛΌΓΟΣ λόγος ПРИВЕТ\u{A0}привет"))
    assert.equal("' a1 it s « 😀 ", words_of("it’s Ａ１\0«😀😀"))
    assert.equal("cooperate ", words_of("\u{FEFF}co\u{AD}operate"))
  end)

  it("reads each invalid byte as one character, and takes empty texts", function()
    assert.equal("a\u{FFFD}\u{FFFD}b \u{FFFD}\u{FFFD}\u{FFFD} ", words_of("a\xC0\x80b \xED\xA0\x80"))
    local x = pacile.features.text({}):fit { "", "ab\xE2\x82" } { "", " \n", "zz", "ab" }
    expect.close({ { 0 }, { 0 }, { 0 }, { 1 } }, x:row_norms())
    assert.same({ 1, 0 }, { pacile.features.text({}):fit { "" } { "a" }:shape() })
  end)

  it("tells apart texts in a script without spaces", function()
    local texts = { "我想退款因为价格不对", "请帮我退款", "我的包裹还没有到", "包裹什么时候送到" }
    local model = pacile.learner.ridge({ features = { pacile.features.text {} }, lambda = 0.01 })
      :fit(pacile.data.new { texts = texts, y = { 1, 1, 2, 2 }, class_names = { "refund", "parcel" } })
    assert.equal("refund", model:answer "怎么申请退款呢")
    assert.equal("parcel", model:answer "查询一下包裹")
  end)

  it("keeps the commonest terms, as many as `terms` allows", function()
    local texts = { "a b c d", "a b c", "a b", "a e" }
    assert.equal("a\nb\n", vocabulary_of(texts, { words = 1, characters = 0, terms = 2 }).words)
    assert.equal("a\nb\nc\n", vocabulary_of(texts, { words = 1, characters = 0, rarest = 2 }).words)
    local data = pacile.data.new { texts = { one = texts, two = texts }, y = { 1, 2, 1, 2 } }
    assert.same({ 4, 7 }, { pacile.features.text({ terms = 7 }):fit(data)(data):shape() })
  end)

  it("gives a row the same cells alone as in a long batch", function()
    local texts = messages.lists(1500)
    local transform = pacile.features.text({}):fit(texts)
    assert.equal(transform(texts):select_rows { 1400 }, transform { texts[1400] })
  end)

  it("names what is wrong with a text or a setting", function()
    local transform = pacile.features.text({}):fit { "a" }
    assert.equal(1, transform({ ("a "):rep(1 << 19) }):shape())
    expect.raises("the limit is 1048576", transform, { ("a"):rep((1 << 20) + 1) })
    local none, plain = pacile.features.text { words = 0, characters = 0 }, pacile.features.text {}
    expect.raises("can't both be 0", none.fit, none, { "a" })
    expect.raises("needs texts", plain.fit, plain, { { 1, 2 } })
    expect.raises("characters", pacile.features.text, { characters = 9 })
  end)

  it("refuses a damaged vocabulary", function()
    for _, words in ipairs { "b\na\n", "a\na\n", "\t\nb\n", "a\nb c d\n", "\na\n", "a\n\xFF\n" } do
      expect.raises("malformed", core.text.vocabulary, 2, 5, words, "", { { 1, 1 } })
    end
    expect.raises("out of range", core.text.vocabulary, 2, 5, "a\n", "", { { 0 } })
  end)
end)
