local exported = require "tests.support.exported"
local pacile = require "pacile"
local parsed = require "tests.support.parsed"

local AMOUNTS = {
  ["$1,250.00"] = 1250, ["$(60.10)"] = -60.1, ["($60.10)"] = -60.1, ["-$5"] = -5, ["$-5"] = -5, ["+$5"] = 5,
  ["$ -"] = 0, ["-   €"] = 0, ["5,50- €"] = -5.5, ["(5,50 €)"] = -5.5, ["€ 5,-"] = 5, ["1.234,–"] = 1234,
  ["₹12,34,567.50"] = 1234567.5, ["R$ 1.234,56"] = 1234.56, ["HK$7"] = 7, ["₩1,000,000"] = 1e6, ["5 ₽"] = 5,
  ["฿5"] = 5, ["￥１２３"] = 123, ["1’234’567.5"] = 1234567.5, ["1'234.5"] = 1234.5, ["1\u{2009}234,5"] = 1234.5,
  ["1\u{202F}234,5\u{A0}€"] = 1234.5, ["\u{200F}\u{200E}-5.25\u{A0}\u{200F}₪"] = -5.25, ["−5"] = -5, ["–5"] = -5,
  ["5-"] = -5, ["(5)"] = -5, ["12.5%"] = 0.125, ["(50%)"] = -0.5, ["50 %"] = 0.5, ["-.5"] = -0.5, ["$1e3"] = 1000,
}
local OTHERS = { "$", "$$5", "$5%", "%20", "5-6", "- 5", "(-5)", "--5", "20〜", "SKU 123", "ABCD$5", "1,23,4", "12 34",
  "1,234.567,8", "5 €uro", "5℃", "1.23.456", "0x10" }

local function file_of(text)
  return ('v,w\n"%s",1\n'):format(text)
end

describe("an amount", function()
  it("is read in Excel's accounting format", function()
    assert.same({ 1250, -60.1, 0 }, parsed.case("accounting.csv", { target = "kind" }).x:column(1))
  end)

  it("is read with any currency, grouping and minus", function()
    for text, value in pairs(AMOUNTS) do
      assert.same({ { value, 1 } }, parsed.rows(parsed.text(file_of(text)).x), text)
    end
  end)

  it("is refused beside one in another currency", function()
    for _, other in ipairs { "€6", "HK$6", "6\u{A0}£" } do
      parsed.refuses('mixes currencies ("$5" in line 2 and', "v,w\n$5,1\n7,1\n" .. other .. ",1\n")
    end
    assert.same({ 5, -6, 0 }, parsed.text("v,w\n5\u{A0}€,1\n−6 €,1\n- €,1\n").x:column(1))
  end)

  it("is not seen in other texts", function()
    for _, text in ipairs(OTHERS) do
      assert.same({ "v=" .. text, "w" }, parsed.text(file_of(text)).feature_names)
    end
  end)

  it("is the same number to `answer`, and to an export", function()
    local data = parsed.text("v,y\n1,1\n2,2\n4,4\n", { quantity = "y" })
    local model, rows = pacile.learner.ridge { lambda = 0.1 }:fit(data), {}
    for text, value in pairs(AMOUNTS) do
      assert.equal(model:answer { v = value }, model:answer { v = text }, text)
      rows[#rows + 1] = { v = text }
    end
    for _, text in ipairs(OTHERS) do
      assert.has_error(function() model:answer { v = text } end)
      rows[#rows + 1] = { v = text }
    end
    exported.check(model, rows, { may_refuse = true })
  end)
end)
