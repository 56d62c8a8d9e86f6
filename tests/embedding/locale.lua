-- Under a decimal-comma locale, set before or after `require`, every output has the bytes of the C locale.
local SCRIPT = [[
  local function set_locale(name)
    assert(os.setlocale(name), "the locale is missing")
    assert(tostring(1.5) == (name == "C" and "1.5" or "1,5"))
  end
  set_locale(%q)
  local pacile, tour = require "pacile", require "tests.support.tour"
  local scratch = require "tests.support.scratch"
  set_locale(%q)
  local folder = scratch.folder()
  local data = assert(pacile.data.read(folder:write("a.csv", tour.CSV), { labels = -2 }))
  assert(pacile.certify(data):save(folder:path("model.json")))
  assert(pacile.load(folder:path("model.json")):save(folder:path("again.json")))
  folder:write("report.html", pacile.report(assert(pacile.load(folder:path("model.json"))), data))
  for seeds = 1, 2 do
    assert(pacile.experiment.run(function(point)
      return { third = point.rate / 3 }
    end, { grid = { rate = { 0.5, 1e-7 } }, seeds = seeds, output = folder:path("sweep") }))
  end
  pacile.plot.lines(folder:path("a.svg"), { { x = { 0.5, 1.5 }, y = { 0.25, 2.5 } } }) -- if gnuplot is installed
  local files = scratch.run("cd " .. scratch.quote(folder.root) .. " && cat $(find . -type f | sort)")
  return (tour.run() .. files):gsub("%%z", " ")
]]

-- In a single-byte locale the letters and blanks above byte 127 differ too.
local COMMA = "de_DE.ISO-8859-1"
local expected = host.run_in_threads(1, SCRIPT:format("C", "C"))
for _, order in ipairs { { COMMA, COMMA }, { "C", COMMA }, { COMMA, "C" } } do
  local actual = host.run_in_threads(1, SCRIPT:format(order[1], order[2]))
  for at = 1, actual == expected and 0 or #expected + 1 do
    if actual:byte(at) ~= expected:byte(at) then
      error(("%s, then %s, gives %s"):format(order[1], order[2], actual:sub(math.max(1, at - 60), at + 20)))
    end
  end
end
return ("locale: %d bytes are the same with a decimal comma"):format(#expected)
