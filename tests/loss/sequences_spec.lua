local expect = require "tests.support.expect"
local pacile = require "pacile"

local function tags(text)
  local list = {}
  for tag in text:gmatch("%S+") do
    list[#list + 1] = tag
  end
  return list
end

local function value(name, z, y)
  return pacile.loss[name]({}):value(tags(z), tags(y))
end

describe("the losses on sequences", function()
  it("count wrong tags, or any wrong tag", function()
    assert.same({ 0.25, 1, 0 }, { value("token", "a b c d", "a b x d"), value("sequence", "a b", "a x"),
      value("sequence", "a b", "a b") })
  end)

  it("compare whole spans, in BIO and BIOES", function()
    assert.equal(0, value("span", "O O", "O O"))
    assert.equal(1, value("span", "O O", "O B-a"))
    assert.equal(1, value("span", "B-a B-a", "B-a I-a"))
    assert.equal(0.5, value("span", "B-a I-a B-b", "B-a I-a B-c"))
    expect.close(1 / 3, value("span", "B-a E-a O", "B-a E-a S-a"))
    assert.equal(0, value("span", "B-a L-a U-a", "B-a E-a S-a"))
    assert.equal(1, value("span", "O", "stray"))
  end)

  it("refuse what is no sequence of tags, and other learners", function()
    expect.raises("2 predicted tags for 1 true", value, "token", "a b", "a")
    expect.raises("needs sequences of tags", pacile.certify, { x = { { 1 }, { 2 } }, y = { 0, 1 } },
      { loss = pacile.loss.token {} })
    local loss = pacile.loss.span {}
    expect.raises("no finite embedding", loss.embed, loss, { { "O" } })
  end)
end)

describe("metrics.spans", function()
  it("lets I start a span as conlleval does, unless it is strict", function()
    local path = "tests/fixtures/cases/i_without_b.conll"
    local truth, predicted = assert(pacile.data.read(path, { target = 2 })), assert(pacile.data.read(path))
    assert.equal(1, pacile.metrics.spans(predicted.tags, truth.tags).f1)
    expect.close(2 / 3, pacile.metrics.spans(predicted.tags, truth.tags, { strict = true }).f1)
  end)

  it("counts over the corpus, by type", function()
    local report = pacile.metrics.spans({ tags "B-a I-a O B-b", tags "B-a I-b" },
      { tags "B-a I-a O O", tags "B-a I-a" })
    assert.same({
      { name = "a", support = 2, predicted = 2, right = 1, precision = 0.5, recall = 0.5, f1 = 0.5 },
      { name = "b", support = 0, predicted = 2, right = 0, precision = 0, recall = 0, f1 = 0 },
    }, report.types)
    expect.close({ 6, 4 / 6, 0.25, 0.5, 1 / 3 },
      { report.tokens, report.token_accuracy, report.precision, report.recall, report.f1 })
  end)
end)
