-- Trains the hosts' models on made-up rows, and writes them into the current folder.
--   orders.json, orders.lua   from an order's amount, age and country to "accept" or "review"
--   notes.json, notes.lua     from a line of text to "bug", "idea" or "question"
local pacile = require "pacile"

local rng = pacile.rng(1)

local function pick(list)
  return list[1 + math.floor(rng:uniform() * #list)]
end

local function export(model, path)
  local file = assert(io.open(path, "w"))
  assert(file:write(model:export()):close())
end

local lines = { "amount,age,country,verdict" }
for row = 1, 2000 do
  local amount, age, country = rng:uniform() * 1000, rng:uniform() * 365, pick { "de", "fr", "nz", "us" }
  local is_risky = amount + 50 * rng:normal() > (age < 60 and 200 or 700) - (country == "nz" and 150 or 0)
  lines[row + 1] = ("%.2f,%.0f,%s,%s"):format(amount, age, country, is_risky and "review" or "accept")
end
local orders = pacile.certify(assert(pacile.data.parse(table.concat(lines, "\n"), { target = "verdict" })))
assert(orders:save("orders.json"))
export(orders, "orders.lua")

local KINDS = { "bug", "idea", "question" }
local PHRASES = {
  { "crashes on", "is broken by", "gives a wrong" },
  { "could also offer", "would be nicer with", "might add" },
  { "how does it handle", "why is there a", "where is the" },
}
local THINGS = { "parser", "cache", "login page", "report", "empty file", "date" }
local texts, y = {}, {}
for row = 1, 600 do
  y[row] = pick { 1, 2, 3 }
  texts[row] = ("the %s %s %s"):format(pick(THINGS), pick(PHRASES[y[row]]), pick(THINGS))
end
local notes = pacile.certify(pacile.data.new { texts = texts, y = y, class_names = KINDS })
assert(notes:save("notes.json"))
export(notes, "notes.lua")
