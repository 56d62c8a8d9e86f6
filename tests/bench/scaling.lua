-- Prints how time and memory grow when a job is ten times as large, and the memory of a long stream.
-- With a job and a size as arguments it runs just that, as each measurement needs a process of its own.
local json = require "pacile.support.json"
local measure = require "tests.bench.measure"
local pacile = require "pacile"
local public_sets = require "tests.support.public_sets"
local scratch = require "tests.support.scratch"

local rng = pacile.rng(1)

local function labelled(x, labels)
  local rows, width = x:shape()
  local loss = pacile.loss.hamming { labels = labels }
  local scores = (x * rng:normal(width, loss.dimension)):add_scaled(rng:normal(rows, loss.dimension))
  return pacile.data.new { x = x, y = loss:decode(scores) }
end

local function sparse_rows(rows, width, cells)
  local list = {}
  for row = 1, rows do
    list[row] = {}
    for cell = 0, cells - 1 do
      list[row][cell * (width // cells) + rng:integer(1, width // cells)] = 1
    end
  end
  return pacile.matrix.sparse(list, width)
end

local function ridge_on(data)
  return function()
    return pacile.learner.ridge { lambda = 0.01 }:fit(data):risk(data)
  end
end

-- Each job takes the size, 1 or 10, and returns the work. What it has built by then counts as its input.
local JOBS = {
  { "Ridge fit and risk, dense: 50,000 rows", function(size)
    return ridge_on(labelled(rng:normal(50000 * size, 100), 10))
  end },
  { "Ridge fit and risk, dense: 50 labels", function(size)
    return ridge_on(labelled(rng:normal(20000, 100), 50 * size))
  end },
  { "Ridge fit and risk, sparse: 1 million non-zeros, by rows", function(size)
    return ridge_on(labelled(sparse_rows(50000 * size, 500, 20), 10))
  end },
  { "Predicting, sparse: 1 million non-zeros, by fuller rows", function(size)
    local data = labelled(sparse_rows(50000, 2000, 20 * size), 10)
    local model = pacile.learner.ridge { lambda = 0.01 }:fit(data)
    return function()
      return model:predict(data.x)
    end
  end },
  { "Default `certify`: 6,000 rows", function(size)
    local data = labelled(rng:normal(6000 * size, 20), 5)
    return function()
      return pacile.certify(data)
    end
  end },
  { "Reading ARFF: bibtex", function(size, folder)
    local header, rows = scratch.read(public_sets.path("bibtex.arff")):match("^(.-@data\r?\n)(.*)$")
    local path = folder:write("bibtex.arff", header .. (rows .. "\n"):rep(size))
    return function()
      return assert(pacile.data.read(path, { xml = public_sets.path("bibtex.xml") }))
    end
  end },
}

local STREAM_ROWS, STREAM_BATCH = 5000000, 10000

local function write_stream()
  local lines = {}
  for row, cells in ipairs(rng:normal(STREAM_BATCH, 50):to_table()) do
    local labels = ("%d,%d"):format(cells[1] > 0 and 1 or 0, cells[2] > 1 and 1 or 0)
    lines[row] = ("%.3f,"):rep(50):format(table.unpack(cells)) .. labels .. "\n"
  end
  local block = table.concat(lines)
  for _ = 1, STREAM_ROWS // STREAM_BATCH do
    io.write(block)
  end
end

local function fit_stream()
  local start, sums = measure.seconds(), pacile.accumulator.new()
  for batch in assert(pacile.data.batches("/dev/stdin", { format = "csv", labels = -2, header = false })) do
    sums:add(batch)
  end
  sums:fit { lambda = 1e-3 }
  print(("\nA CSV stream of %d rows × 50 features: read and fitted in %.1f s, with %.0f MB resident at most."):format(
    sums.rows, measure.seconds() - start, (measure.memory())))
end

local function run_job(index, size)
  local folder = scratch.folder()
  local work = JOBS[index][2](size, folder)
  measure.reset_peak()
  local seconds = measure.time(work)
  print(json.encode { seconds = seconds, megabytes = (measure.memory()) })
end

local function run_all()
  local command = ("%s %s "):format(arg[-1], arg[0])
  io.stdout:setvbuf("line")
  print("| Work, at the smaller size | ms | At ten times | Peak MB | At ten times |\n|---|---|---|---|---|")
  for index, job in ipairs(JOBS) do
    local small, large =
      json.decode((scratch.run(command .. index .. " 1"))), json.decode((scratch.run(command .. index .. " 10")))
    print(("| %s | %.0f | %.1f× | %.0f | %.1f× |"):format(job[1], 1e3 * small.seconds, large.seconds / small.seconds,
      small.megabytes, large.megabytes / small.megabytes))
  end
  assert(os.execute(command .. "write | " .. command .. "fit"))
end

if arg[2] then
  run_job(math.tointeger(arg[1]), math.tointeger(arg[2]))
else
  (({ write = write_stream, fit = fit_stream })[arg[1]] or run_all)()
end
