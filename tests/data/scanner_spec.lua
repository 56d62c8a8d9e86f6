local core = require "pacile.core"
local expect = require "tests.support.expect"
local pacile = require "pacile"

local function ignore() end

describe("the scanner, called directly", function()
  it("raises rather than goes on when a fault is not refused", function()
    for text, format in pairs { ["1,2\n"] = "csv", ["{9 1}\n"] = "arff", ["1 9:1\n"] = "libsvm" } do
      local scanner = core.read.scanner(",", format, 3, {}, ignore, ignore)
      expect.raises("can't be scanned", scanner.scan, scanner, text, 1, 1, 10)
    end
  end)

  it("stays inside the text with any separator", function()
    local text = '1.5,"2"" \t{0 1} % \\\n\'0\' 12345678.123456789e-\n{1 -,}\n#:\n'
    for byte = 0, 255 do
      for _, format in ipairs { "csv", "arff", "libsvm" } do
        for position = 1, byte == 10 and 0 or #text + 1, 3 do
          local scanner = core.read.scanner(string.char(byte), format, 2, {}, ignore, ignore)
          scanner:set_mode(1, "number")
          scanner:set_mark(".")
          local returned, result, after = pcall(scanner.scan, scanner, text, position, 1, 10)
          assert(returned and after <= #text + 1 or result:find("can't be scanned", 1, true))
        end
      end
    end
  end)

  it("checks pieces against both matrices", function()
    local parts = { pacile.matrix.new { { 2, 1 } } }
    for _, piece in ipairs {
      { from = 2, to = 1, count = 2 },
      { from = 1, to = 2, count = 2 },
      { from = 1, to = 1, count = 0, codes = { 1, 2 } },
      { from = 2, to = 1, count = 0, codes = { 1, { 3 } } },
      { from = 2, to = 3, count = 0, values = { 1, 2 } },
    } do
      assert.is_false((pcall(core.read.assemble, parts, { piece }, 2, false)))
    end
    local overlapping = { { from = 1, to = 1, count = 1 }, { from = 2, to = 1, count = 1 } }
    expect.raises("does not fit", core.read.assemble, parts, overlapping, 2, true)
  end)
end)
