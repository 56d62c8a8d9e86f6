local core = require "pacile.core"
local exported = require "tests.support.exported"
local pacile = require "pacile"
local parsed = require "tests.support.parsed"

-- From the examples of Unicode's annex 15: singletons, exclusions, the order of marks, and Hangul.
local NFC = {
  ["\u{212B}"] = "\u{C5}", ["\u{2126}"] = "\u{3A9}", ["\u{1E0B}\u{323}"] = "\u{1E0D}\u{307}",
  ["q\u{307}\u{323}"] = "q\u{323}\u{307}", ["s\u{307}\u{323}"] = "\u{1E69}", ["\u{958}"] = "\u{915}\u{93C}",
  ["\u{1100}\u{1161}\u{11A8}"] = "\u{AC01}", ["\u{AC00}\u{11A8}"] = "\u{AC01}", ["\u{FB01}"] = "\u{FB01}",
  ["\u{304B}\u{3099}"] = "\u{304C}", ["e\u{301}\xFFe\u{301}\xE2"] = "é\xFFé\xE2",
}

local PARTS = {
  "a", "E", "e", "s", "q", "é", "É", "и", "Й", "α", "Ω", "\u{2126}", "\u{212A}", "k", "\u{1E0B}", "\u{1F82}",
  "\u{301}", "\u{306}", "\u{307}", "\u{323}", "\u{313}", "\u{345}", "\u{344}", "\u{338}", "=", "←", "か", "\u{3099}",
  "\u{1100}", "\u{1161}", "\u{11A8}", "가", "\u{958}", "\u{915}", "\u{93C}", "\u{9C7}", "\u{9BE}", "\u{F900}",
  "\u{8C48}", "\u{2F800}", "Ơ", "Ａ", "！", "\u{37E}", " ", "\u{3000}", "\u{2000}", "\xFF", "\xCC",
}

-- With `known`, from only so many of the parts.
local function odd_texts(count, longest, rng, known)
  local texts, order = {}, rng:permutation(#PARTS)
  for row = 1, count do
    local parts = {}
    for place = 1, rng:integer(1, longest) do
      parts[place] = PARTS[order[rng:integer(1, known or #PARTS)]]
    end
    texts[row] = table.concat(parts)
  end
  return texts
end

local function decomposed(text)
  return (text:gsub(utf8.charpattern, function(character)
    return utf8.len(character) and utf8.char(core.text.decompose(utf8.codepoint(character)))
  end))
end

describe("composing", function()
  it("gives NFC, and leaves other bytes alone", function()
    for text, composed in pairs(NFC) do
      assert.equal(composed, core.text.compose(text))
    end
  end)

  it("keeps every mark of a very long run", function()
    assert.equal(400001, #core.text.compose("q" .. ("\u{301}\u{323}"):rep(100000)))
  end)
end)

describe("decomposed text", function()
  it("gets the answers of composed Korean, in the library and in an export", function()
    local model = pacile.certify(parsed.case("ko_train.csv", { target = "topic" }))
    local composed, apart = parsed.case("ko_nfc.csv", { like = model }), parsed.case("ko_nfd.csv", { like = model })
    assert.not_same(composed.texts, apart.texts)
    assert.same(model:probabilities(composed):to_table(), model:probabilities(apart):to_table())
    assert.equal(0, model:risk(apart))
    assert.same(exported.check(model, composed.texts), exported.check(model, apart.texts))
  end)

  it("is one category, class and column with its composed form", function()
    local text = "도시,y\n서울,가\n부산,나\n"
    local data = parsed.text(decomposed(text) .. "서울,가\n", { target = "y" })
    assert.same({ { "도시=부산", "도시=서울" }, { "가", "나" } }, { data.feature_names, data.class_names })
    local results = exported.check(pacile.learner.ridge { lambda = 0.01 }:fit(data),
      { { [decomposed "도시"] = decomposed "서울" }, { ["도시"] = decomposed "부산" } })
    assert.same({ { answer = "가" }, { answer = "나" } }, results)
  end)

  -- A quantity shows any difference in a row's cells.
  it("is read alike by an export that knows only some of its characters", function()
    for seed = 1, 4 do
      local rng = pacile.rng(seed)
      local data = pacile.data.new { texts = odd_texts(40, 6, rng, 3 * seed), y = rng:normal(40, 1),
        quantity_names = { "q" } }
      local model = pacile.learner.ridge { lambda = 0.01, features = { pacile.features.text {} } }:fit(data)
      exported.check(model, odd_texts(600, 12, rng))
    end
  end)

  it("gives a chain the same tokens, in the library and in an export", function()
    local rng, tokens, tags = pacile.rng(1), {}, {}
    for row = 1, 60 do
      tokens[row], tags[row] = odd_texts(4, 3, rng), {}
      for place = 1, 4 do
        tags[row][place] = "T" .. rng:integer(1, 4)
      end
    end
    local model = pacile.learner.chain {}:fit(pacile.data.new { tokens = { table.unpack(tokens, 1, 40) },
      tags = { table.unpack(tags, 1, 40) } })
    local sentence = { "가é", "Й", "\u{1F82}" }
    assert.same(model:probabilities(sentence):to_table(),
      model:probabilities({ decomposed(sentence[1]), decomposed(sentence[2]), decomposed(sentence[3]) }):to_table())
    exported.check(model, tokens)
  end)
end)

describe("a category in another case or spacing", function()
  local data = parsed.text("c,y\nNew York,1\nÉvry,2\nМосква,3\nab,4\nAB,5\n", { quantity = "y", categorical = "c" })
  local model = pacile.learner.ridge { lambda = 0.01 }:fit(data)
  local KNOWN = { ["new  york"] = "New York", NEWYORK = "New York", ["New\u{3000}Yor\u{212A}"] = "New York",
    ["e\u{301}VRY"] = "Évry", ["МОСКВА"] = "Москва", [" AB"] = "AB" }

  it("is the known one to `answer`, to an export and to the reader, with `like` or without", function()
    local rows, lines, expected = {}, { "c" }, {}
    for text, known in pairs(KNOWN) do
      table.insert(rows, { c = text })
      table.insert(lines, text)
      table.insert(expected, { answer = model:answer { c = known } })
    end
    assert.same(expected, exported.check(model, rows))
    for _, options in ipairs { { like = model }, { categorical = "c", separator = ",", header = true } } do
      local predicted = model:predict(parsed.text(table.concat(lines, "\n"), options)):column(1)
      for row, value in ipairs(predicted) do
        assert.near(expected[row].answer, value, 1e-12)
      end
    end
  end)

  it("is new if two fit, or if it differs in more", function()
    for _, result in ipairs(exported.check(model, { { c = "Ab" }, { c = "Evry" }, { c = "New-York" } })) do
      assert.matches("is a new category", result.warning)
    end
  end)

  it("costs an export of plain names next to nothing", function()
    local text = pacile.learner.ridge {}:fit(parsed.text("c,y\nred,1\nblue,2\n", { quantity = "y" })):export()
    assert.is_true(#text:match('modules%["pacile.runtime.data.unicode"%](%b())') < 600)
  end)
end)
