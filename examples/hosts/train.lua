-- Trains the hosts' models on made-up rows, and writes them into the current folder.
--   orders.json, orders.lua       from an order's amount, age and country to "accept" or "review"
--   payments.json, payments.lua   the same from a nested request, learnt from the log payments.jsonl.gz
--   notes.json, notes.lua         from a line of text to "bug", "idea" or "question"
local cjson = require "cjson"
local pacile = require "pacile"

local rng = pacile.rng(1)

local function pick(list)
  return list[1 + math.floor(rng:uniform() * #list)]
end

local function write(model, name)
  assert(model:save(name .. ".json"))
  local file = assert(io.open(name .. ".lua", "w"))
  assert(file:write(model:export()):close())
end

local lines, log = { "amount,age,country,verdict" }, assert(io.popen("gzip > payments.jsonl.gz", "w"))
for row = 1, 2000 do
  local amount, age, country = rng:integer(1, 100000) / 100, rng:integer(0, 365), pick { "de", "fr", "nz", "us" }
  local is_risky = amount + 50 * rng:normal() > (age < 60 and 200 or 700) - (country == "nz" and 150 or 0)
  local verdict = is_risky and "review" or "accept"
  lines[row + 1] = ("%.2f,%d,%s,%s"):format(amount, age, country, verdict)
  local request = { order = { amount = amount }, customer = { age = age, country = country }, verdict = verdict }
  log:write(cjson.encode(request), "\n")
end
assert(log:close())
write(pacile.certify(assert(pacile.data.parse(table.concat(lines, "\n"), { target = "verdict" }))), "orders")
write(pacile.certify(assert(pacile.data.read("payments.jsonl.gz", { target = "verdict" }))), "payments")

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
write(pacile.certify(pacile.data.new { texts = texts, y = y, class_names = KINDS }), "notes")
