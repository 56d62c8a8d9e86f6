local expect = require "tests.support.expect"
local pacile = require "pacile"
local scratch = require "tests.support.scratch"
local xml = require "tests.support.xml"

local plot = pacile.plot

local it_with_gnuplot = scratch.run("command -v gnuplot") ~= "" and it or pending

local SERIES = { { x = { 1, 2, 3 }, y = { 2, 0 / 0, 5 }, low = { 1, 2, 3 }, high = { 3, 4, 6 }, label = "band" } }
local RECORDS = { { a = 1, b = "p", v = 3 }, { a = 2, b = "p", v = 40 }, { a = 1, b = "q" } }

describe("plots", function()
  -- Under `make sanitize` gnuplot inherits the leak checker, and would fail for leaks of its own.
  local popen = io.popen
  setup(function()
    rawset(io, "popen", function(command)
      return popen("export ASAN_OPTIONS=detect_leaks=0; " .. command)
    end)
  end)
  teardown(function()
    rawset(io, "popen", popen)
  end)

  it_with_gnuplot("are drawn in each format, with nothing left beside them", function()
    local folder = scratch.folder()
    for extension, signature in pairs { png = "\137PNG", svg = "<svg", pdf = "%PDF" } do
      assert(plot.lines(folder:path("a." .. extension), SERIES, { log_y = true, x_range = { 0, 4 } }))
      expect.contains(scratch.read(folder:path("a." .. extension)), signature)
    end
    assert(plot.heat_map(folder:path("b.svg"), RECORDS, { x = "a", y = "b", value = "v", log = true }))
    expect.contains(scratch.read(folder:path("b.svg")), ">40<")
    assert.equal("a.pdf\na.png\na.svg\nb.svg\n", (scratch.run("ls " .. scratch.quote(folder.root))))
  end)

  it_with_gnuplot("keep a user's text as text", function()
    local folder = scratch.folder()
    local text = [[`echo x` $(echo y) it's "so" @a #b \n 5%s x_1^{2}; λ]]
    local path = folder:path("|" .. text .. ".svg")
    local function appearances()
      return select(2, scratch.read(path):gsub(text:gsub("%p", "%%%0"), ""))
    end
    local series = { { x = { 1, 2 }, y = { 1, 2 }, label = text } }
    assert(plot.lines(path, series, { title = text, x_label = text, y_label = text .. "\nsecond line" }))
    assert.is_true(appearances() >= 4)
    assert(plot.heat_map(path, { { a = text, b = text, v = 0 } }, { x = "a", y = "b", value = "v" }))
    expect.contains(scratch.read(path), ">" .. text:sub(1, 42) .. "...<")
  end)

  it_with_gnuplot("are well-formed SVG, whatever a label holds", function()
    local path = scratch.folder():path("a.svg")
    for _, text in ipairs { "a\1b\27", "a\u{FFFF}", "a&#xb", "a]]>b", ("\1"):rep(40) } do
      assert(plot.lines(path, { { x = { 1, 2 }, y = { 1, 2 }, label = text } }, { title = text }))
      assert.equal("svg", xml(scratch.read(path))[1].tag)
      assert(plot.heat_map(path, { { a = text, b = text, v = 0 } }, { x = "a", y = "b", value = "v" }))
      assert.equal("svg", xml(scratch.read(path))[1].tag)
    end
  end)

  it_with_gnuplot("keep digits that follow an escaped character", function()
    local path = scratch.folder():path("a.svg")
    assert(plot.lines(path, SERIES, { title = "70/30 #1 5%7 é07" }))
    expect.contains(scratch.read(path), "70/30 #1 5%7 é07")
  end)

  it_with_gnuplot("pass on gnuplot's complaint", function()
    local folder = scratch.folder()
    expect.fails("gnuplot failed", plot.lines(folder:path("a.svg"), { { x = { 1 }, y = { 0 / 0 } } }))
    expect.fails("can't write", plot.lines(folder:path("absent/a.svg"), SERIES))
  end)

  it("say so without gnuplot, and keep the data", function()
    local folder = scratch.folder()
    local script = folder:write(
      "draw.lua",
      [[print(require("pacile").plot.lines(arg[1], { { x = { 1, 2 }, y = { 3, 0.5 }, label = "a" } }))]]
    )
    local command = 'lua="$(command -v %s)"; PATH=%s "$lua" %s %s'
    local quote = scratch.quote
    local picture = quote(folder:path("a.png"))
    local output = scratch.run(command:format(scratch.lua, quote(folder.root), quote(script), picture))
    expect.contains(output, "gnuplot is not installed")
    assert.equal("series,label,x,y,low,high\n1,a,1,3,,\n1,a,2,0.5,,\n", scratch.read(folder:path("a.png.csv")))
    expect.contains(scratch.read(folder:path("a.png.gp")), "plot $series1")
  end)

  it("name misuse", function()
    expect.raises("ends in .png", plot.lines, "a.gif", SERIES)
    expect.raises("at least one series", plot.lines, "a.png", {})
    expect.raises("2 values of x, but 1 of y", plot.lines, "a.png", { { x = { 1, 2 }, y = { 1 } } })
    expect.raises("both low and high", plot.lines, "a.png", { { x = { 1 }, y = { 1 }, low = { 0 } } })
    expect.raises("no record has", plot.heat_map, "a.png", RECORDS, { x = "a", y = "b", value = "w" })
    expect.raises("fall on one cell", plot.heat_map, "a.png", RECORDS, { x = "b", y = "b", value = "v" })
  end)
end)
