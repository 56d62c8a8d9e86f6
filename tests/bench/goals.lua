-- Usage: goals.lua [PATTERN]
-- For docs/benchmarks.md: what goals cost, how soon the monitor notices, and what progressive certificates gain.
local pacile = require "pacile"

local FOLDER, SEEDS = os.getenv("PACILE_DATA") or "data", 5

local function read(name, options)
  return assert(pacile.data.read(FOLDER .. "/" .. name, options))
end

local function report(name, format, ...)
  print(("%-44s " .. format):format(name, ...))
end

local function goal(file, options, name, asked)
  return function(title)
    local data, cost, measured, met = read(file, options), 0, 0, 0
    for seed = 1, SEEDS do
      local found = select(2, pacile.certify(data, { goal = { [name] = asked }, seed = seed })).goal
      cost, measured, met = cost + found.cost / SEEDS, measured + found.measured / SEEDS, met + (found.met and 1 or 0)
    end
    report(title, "met %d of %d, measured %.4f, cost %.4f", met, SEEDS, measured, cost)
  end
end

local function rows_until_alarm(quiet_rows)
  return function(title)
    local rng, delays = pacile.rng(1), {}
    local function draw(chance)
      return rng:uniform() < chance and 1 or 0
    end
    -- Losses that are all the same can be made to certify 0.14.
    local low, high, certificate = 0, 0.14, nil
    for _ = 1, 30 do
      certificate = pacile.certify_losses(pacile.matrix.zeros(1000, 1) + (low + high) / 2)
      if certificate.bound < 0.14 then
        low = (low + high) / 2
      else
        high = (low + high) / 2
      end
    end
    while #delays < 1001 do
      local losses = {}
      for row = 1, quiet_rows do
        losses[row] = draw(0.14)
      end
      local monitor = pacile.monitor(certificate):add(losses)
      local was_quiet = not monitor.alarm
      while not monitor.alarm do
        monitor:add(draw(0.3))
      end
      delays[#delays + 1] = was_quiet and monitor.rows - quiet_rows or nil
    end
    table.sort(delays)
    report(title, "median of %d rows", delays[501])
  end
end

local function watch(name)
  return function(title)
    local model = pacile.certify(read("sequences/" .. name .. "-train.txt"))
    local monitor = pacile.monitor(model):add(read("sequences/" .. name .. "-test.txt", { like = model }))
    report(title, "bound %.4f, measured %.4f, alarm at row %s of %d", model.certificate.bound, monitor.risk,
      monitor.alarm_row or "none", monitor.rows)
  end
end

local function progressive(file)
  return function(title)
    local data, means = read(file), {}
    for _, method in ipairs { "holdout", "progressive" } do
      for seed = 1, 2 * SEEDS do
        local bound = select(2, pacile.certify(data, { method = method, seed = seed })).bound
        means[method] = (means[method] or 0) + bound / (2 * SEEDS)
      end
    end
    report(title, "hold-out %.5f, progressive %.5f, %.1f%% lower", means.holdout, means.progressive,
      100 * (1 - means.progressive / means.holdout))
  end
end

local ADULT, BANKING = "tables/adult-train.csv", "text/banking77-train.csv"

io.stdout:setvbuf("line")
for _, row in ipairs {
  { "adult, recall = 0.9", goal(ADULT, { target = -1 }, "recall", 0.9) },
  { "adult, precision = 0.9", goal(ADULT, { target = -1 }, "precision", 0.9) },
  { "mammography, recall = 0.8", goal("tables/mammography.csv", { target = -1 }, "recall", 0.8) },
  { "banking77, coverage = 0.95", goal(BANKING, { target = "category" }, "coverage", 0.95) },
  { "banking77, error = 0.02", goal(BANKING, { target = "category" }, "error", 0.02) },
  { "housing, coverage = 0.9", goal("tables/housing.csv", { quantity = -1 }, "coverage", 0.9) },
  { "monitor, 0.14 to 0.30 at once", rows_until_alarm(0) },
  { "monitor, 0.14 to 0.30 after 10,000 rows", rows_until_alarm(10000) },
  { "tagger on wnut17-test", watch "wnut17" },
  { "tagger on conll2000-test", watch "conll2000" },
  { "progressive, emotions", progressive "emotions.arff" },
  { "progressive, medical", progressive "medical.arff" },
} do
  if row[1]:find(arg[1] or "") then
    row[2](row[1])
  end
end
