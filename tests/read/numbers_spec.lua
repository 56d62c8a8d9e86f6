local core = require "pacile.core"
local parsed = require "tests.support.parsed"

-- Lua's tonumber is the C library's strtod, which rounds correctly.
local function check_all(texts)
  local values = parsed.text("v\n" .. table.concat(texts, "\n")).x:column(1)
  for index, text in ipairs(texts) do
    local expected = tonumber(text:find("[.eE]") and text or text .. ".0")
    if string.pack("d", expected) ~= string.pack("d", values[index]) then
      error(("%s: expected %a, got %a"):format(text, expected, values[index]))
    end
  end
end

describe("decimal numbers", function()
  it("round correctly at the edges", function()
    check_all { "0.5", "0", "-0.0", "+5", ".5", "5.", "007", "1E+2", "0e999999999999999999999", "1e-400", "4.9e-324",
      "2.2250738585072011e-308", "1.7976931348623157e308", "9007199254740993", "9007199254740995", "1e23",
      "9007199254740993.0000000000000000001", "4503599627370496.5", "4503599627370497.5", "9999999999999999999",
      "18446744073709551616", "0.000000000000000000000000001", "1e-27", "1e27", "1e-28", "0.0000000000000000" }
  end)

  it("let a digit far behind a tie decide", function()
    local tie = "9007199254740993." .. ("0"):rep(2000)
    assert.equal(2.0 ^ 53, core.read.number(tie, "."))
    assert.equal(2.0 ^ 53 + 2, core.read.number(tie .. "1", "."))
    assert.equal(1, core.read.number("0," .. ("0"):rep(2000) .. "1e2001", ","))
  end)

  it("round correctly at every length and scale", function()
    local state, texts = 7, {}
    local function random(count)
      state = state * 6364136223846793005 + 1442695040888963407
      return (state >> 20) % count
    end
    for index = 1, 60000 do
      local digits = ("%012d%012d"):format(random(1000000000000), random(1000000000000)):sub(1, 1 + random(24))
      local point = random(#digits + 1)
      local exponent = ({ "", "", "e" .. random(70) - 35, "E" .. random(600) - 330 })[1 + random(4)]
      texts[index] = ("-"):rep(random(2)) .. digits:sub(1, point) .. "." .. digits:sub(point + 1) .. exponent
    end
    table.insert(texts, 1, "0.5")
    check_all(texts)
  end)

  it("are read alike in a wide row, where anything else is left to Lua", function()
    local rng, width, rows, left_over = require("pacile").rng(1), 150, 300, 12345.5
    local bytes = { "0", "1", "2", "5", "7", "9", "9", "3", "4", "6", "8", ".", ",", "-", "e", "/", ":", "\202" }
    for _, mark in ipairs { ".", "," } do
      local cells, lines = {}, {}
      for row = 1, rows do
        cells[row] = {}
        for column = 1, width do
          local text = ("-"):rep(rng:integer(0, 1))
          for _ = 1, rng:integer(1, 10) do
            text = text .. bytes[rng:integer(1, rng:uniform() < 0.8 and 11 or #bytes)]
          end
          cells[row][column] = row % 3 == 0 and column ~= row and ("%.3f"):format(rng:normal()):gsub("%.", mark) or text
        end
        lines[row] = table.concat(cells[row], ";") .. "\n"
      end
      local scanner = core.read.scanner(";", "csv", width, {}, function()
        return left_over
      end, error)
      scanner:set_mark(mark)
      for column = 1, width do
        scanner:set_mode(column, "number")
      end
      local window = core.read.window()
      window:append(table.concat(lines))
      local values = scanner:scan(window, 1, 1, rows, true)
      for row = 1, rows do
        for column, text in ipairs(cells[row]) do
          local plain = not text:find(mark == "." and "," or ".", 1, true) and text:gsub(",", ".")
          local expected = plain and tonumber(plain) and tonumber(plain:find("[.e]") and plain or plain .. ".0")
          expected = expected and math.abs(expected) < math.huge and expected or left_over
          if string.pack("d", expected) ~= string.pack("d", values:get(row, column)) then
            error(("%s: expected %a, got %a"):format(text, expected, values:get(row, column)))
          end
        end
      end
    end
  end)

  it("are nothing but a decimal", function()
    for _, text in ipairs { "", "-", ".", "e5", "1e", "1e+", "0x10", "1.2.3", "1 ", "--1", "nan", "inf", "1e309" } do
      assert.is_nil(core.read.number(text, "."), text)
    end
  end)
end)
