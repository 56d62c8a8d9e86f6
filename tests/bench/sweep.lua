-- Usage: sweep.lua PYTHON [rows|columns|categories|classes]
-- Certifies generated tables whose shape grows by factors of ten, and marks each step at which the default jumps.
local pacile = require "pacile"
local scratch = require "tests.support.scratch"

local USUAL = { rows = 5000, columns = 5, categories = 5, classes = 2 }
local SWEEPS = {
  { name = "rows", values = { 500, 5000, 50000 } },
  { name = "columns", values = { 5, 50, 500 } },
  { name = "categories", values = { 5, 50, 500, 5000 }, rows = 20000 },
  { name = "classes", values = { 2, 20, 200, 2000 }, rows = 20000 },
}
-- A step jumps if it costs over twice the factor of ten, counted from a floor, or adds this much to the error. Where
-- the task itself gets harder, what the step adds to the best peer's error does not count.
local MOST_FACTOR, LEAST_SECONDS, LEAST_MEGABYTES, MOST_ADDED_LOSS = 20, 0.5, 0.1, 0.1
local NOISE = 0.1

local python, only, folder = arg[1], arg[2], scratch.folder()

-- A row's level is a product of two columns plus its category's effect, and picks one half of the classes. A further
-- two columns lie near the class's place on a grid. A tenth of the classes are then drawn anew.
local function generated(shape)
  local rng, header = pacile.rng(1), { "town" }
  local effects, side = (rng:normal(shape.categories, 1) * 0.3):column(1), math.ceil(math.sqrt(shape.classes / 2))
  for column = 1, shape.columns do
    header[column + 1] = "x" .. column
  end
  local lines = { table.concat(header, ",") .. ",y" }
  for row = 1, shape.rows do
    local town, pair = rng:integer(1, shape.categories), rng:integer(0, shape.classes // 2 - 1)
    local cells = rng:normal(1, shape.columns):row(1)
    local class = 2 * pair + (effects[town] + cells[1] * cells[2] > 0 and 1 or 0)
    cells[3], cells[4] = pair // side + 0.15 * cells[3], pair % side + 0.15 * cells[4]
    lines[row + 1] = ("t%d" .. (",%.3f"):rep(shape.columns)):format(town, table.unpack(cells))
      .. ",c" .. (rng:uniform() < NOISE and rng:integer(0, shape.classes - 1) or class)
  end
  return table.concat(lines, "\n")
end

local function measured(shape)
  local path = folder:write("table.csv", generated(shape))
  local data, start = assert(pacile.data.read(path, { target = "y", groups = false })), os.clock()
  local model = assert(pacile.certify(data, { copies = "independent" }))
  local seconds, least = os.clock() - start, NOISE * (1 - 1 / shape.classes)
  local output, errors, status = scratch.run(("%s tests/bench/sweep_peer.py %s %d"):format(scratch.quote(python),
    scratch.quote(path), shape.rows - model.certificate.m))
  assert(status == 0, errors)
  return { seconds = seconds, megabytes = #model:encode() / 1e6, excess = model.certificate.empirical_risk - least,
    peer = tonumber(output) - least }
end

local function jumps(before, now)
  local found, harder = {}, math.max(0, now.peer - before.peer)
  found[#found + 1] = now.excess > before.excess + harder + MOST_ADDED_LOSS and "loss" or nil
  found[#found + 1] = now.seconds > MOST_FACTOR * math.max(before.seconds, LEAST_SECONDS) and "time" or nil
  found[#found + 1] = now.megabytes > MOST_FACTOR * math.max(before.megabytes, LEAST_MEGABYTES) and "size" or nil
  return table.concat(found, ", ")
end

io.stdout:setvbuf("line")
print("| Sweep | Value | Error above the best possible | The best peer's | CPU seconds | Model, MB | Jumps |")
print(("|---"):rep(7) .. "|")
for _, sweep in ipairs(SWEEPS) do
  local before
  for _, value in ipairs((only or sweep.name) == sweep.name and sweep.values or {}) do
    local shape = setmetatable({ rows = sweep.rows }, { __index = USUAL })
    shape[sweep.name] = value
    local now = measured(shape)
    local found = jumps(before or now, now)
    print(("| %s | %d | %.3f | %.3f | %.1f | %.2f | %s |"):format(sweep.name, value, now.excess, now.peer,
      now.seconds, now.megabytes, found))
    before = now
  end
end
