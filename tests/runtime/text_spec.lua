local exported = require "tests.support.exported"
local messages = require "tests.support.messages"
local pacile = require "pacile"

local PARTS = {
  "a", "B", "ab", "7", "42", " ", "  ", "\n", "\0", ".", "'", "’", "É", "é", "İ", "ẞ", "Σ", "ς", "Ж", "Ａ", "退", "款",
  "😀", "\u{AD}", "\u{A0}", "\u{10400}", "\xFF", "\xC0\x80", "\xE2\x82", "\xED\xA0\x80", "\xF4\x90\x80\x80",
  ("x"):rep(31),
}

local function odd_texts(count, seed)
  local rng, texts = pacile.rng(seed), {}
  for row = 1, count do
    local parts = {}
    for place = 1, rng:integer(0, 12) do
      parts[place] = PARTS[rng:integer(1, #PARTS)]
    end
    texts[row] = table.concat(parts)
  end
  return texts
end

describe("an exported model of texts", function()
  -- A quantity shows any difference in a row's cells, where a class would hide most.
  it("reads odd texts as the library does", function()
    local data = pacile.data.new { texts = odd_texts(80, 1), y = pacile.rng(1):normal(80, 1), quantity_names = { "q" } }
    for _, settings in ipairs { {}, { words = 1, characters = 8, terms = 300 }, { characters = 0 }, { words = 0 } } do
      local learner = pacile.learner.ridge { lambda = 0.01, features = { pacile.features.text(settings) } }
      exported.check(learner:fit(data), odd_texts(100, 2))
    end
  end)

  it("gives the answers of a default model, and refuses what it refuses", function()
    local rows = messages.lists(50, 2)
    rows[51], rows[52] = "", ("a"):rep((1 << 20) + 1)
    local results = exported.check(pacile.certify(messages.data(90, 1, 0.5)), rows, { may_refuse = true })
    assert.is_true(results[52].error and not results[51].error)
  end)
end)
