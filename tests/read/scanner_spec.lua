local core = require "pacile.core"
local expect = require "tests.support.expect"
local pacile = require "pacile"

local function ignore() end

local function window_of(text)
  local window = core.read.window()
  window:append(text)
  return window
end

describe("the scanner, called directly", function()
  it("raises rather than goes on when a fault is not refused", function()
    for text, format in pairs { ["1,2\n"] = "csv", ["{9 1}\n"] = "arff", ["1 9:1\n"] = "libsvm" } do
      local scanner = core.read.scanner(",", format, 3, {}, ignore, ignore)
      expect.raises("can't be scanned", scanner.scan, scanner, window_of(text), 1, 1, 10)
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
          local returned, result, after = pcall(scanner.scan, scanner, window_of(text), position, 1, 10)
          assert(returned and after <= #text + 1 or result:find("can't be scanned", 1, true))
        end
      end
    end
  end)

  it("lets nothing change its window or its block while it scans", function()
    local window, block, scanner = window_of("a\nb\n"), nil, nil
    scanner = core.read.scanner(",", "csv", 1, {}, function()
      expect.raises("in use", window.append, window, ("c\n"):rep(100))
      expect.raises("in use", block.append, block, pacile.matrix.new { { 1 } })
      expect.raises("in use", scanner.scan, scanner, window_of("d\n"), 1, 1, 1, true, block)
      return 7
    end, ignore)
    block = scanner:new_block(2)
    assert.equal(block, (scanner:scan(window, 1, 1, 10, true, block)))
    local moves = { { from = 1, to = 1, count = 1 } }
    assert.same({ 7, 7 }, core.read.assemble({ block }, moves, 1, false, true):column(1))
    expect.raises("in use", core.read.assemble, { block }, moves, 1, false)
  end)

  it("checks moves against both matrices", function()
    local parts = { pacile.matrix.new { { 2, 1 } } }
    for _, move in ipairs {
      { from = 2, to = 1, count = 2 },
      { from = 1, to = 2, count = 2 },
      { from = 1, to = 1, count = 0, codes = { 1, 2 } },
      { from = 2, to = 1, count = 0, codes = { 1, { 3 } } },
      { from = 2, to = 3, count = 0, values = { 1, 2 } },
    } do
      assert.is_false((pcall(core.read.assemble, parts, { move }, 2, false)))
    end
    local overlapping = { { from = 1, to = 1, count = 1 }, { from = 2, to = 1, count = 1 } }
    expect.raises("does not fit", core.read.assemble, parts, overlapping, 2, true)
  end)
end)
