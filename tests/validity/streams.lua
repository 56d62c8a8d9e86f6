-- Streams: sorted files, groups that lie across batches, and a model that is fitted again on all of the first part.
local goals = require "tests.validity.goals"
local ordinary_use = require "tests.validity.ordinary_use"
local pacile = require "pacile"
local rows = require "tests.support.stream_rows"
local scratch = require "tests.support.scratch"

local folder

local function as_lines(sample)
  local lines = {}
  for row, cells in ipairs(sample.x:to_table()) do
    lines[row] = ("%.17g,%.17g,%s"):format(cells[1], cells[2], sample.class_names[sample.y:get(row, 1)])
  end
  return lines
end

-- The default seed throughout, as a user has it.
local two_files = {
  name = "stream of two files",
  run = function(sample)
    folder = folder or scratch.folder()
    local lines, half = as_lines(sample), sample:size() // 2
    local paths = { folder:write("1.csv", rows.text(lines, 1, half, "x1,x2,y")),
      folder:write("2.csv", rows.text(lines, half + 1, nil, "x1,x2,y")) }
    local read = { target = "y", order = sample.class_names }
    return assert(pacile.certify(paths, { read = read, kernel = "linear", sample_rows = 40 }))
  end,
}

local in_batches = {
  name = "stream of batches",
  run = function(sample)
    return assert(pacile.certify(rows.batches(sample, 25), { sample_rows = 60 }))
  end,
}

-- Sorted, with so few different rows that a hash of a row's own place and content would hold out the same ones.
local few = { x = {}, y = {}, class_names = { "common", "rare" } }
for row = 1, 100 do
  few.x[row], few.y[row] = { row % 3, 0 }, row > 80 and 2 or 1
end
local sorted_few = { name = "sorted, six different rows, m = 200", population = pacile.data.new(few), m = 200 }
function sorted_few.draw(rng)
  local drawn = {}
  for index = 1, sorted_few.m do
    drawn[index] = rng:integer(1, 100)
  end
  table.sort(drawn, function(a, b)
    return few.y[a] + few.x[a][1] / 3 < few.y[b] + few.x[b][1] / 3
  end)
  return sorted_few.population:select(drawn)
end

local function streamed(name, options)
  return {
    name = "stream, " .. name,
    run = function(sample)
      options.learner = pacile.learner.ridge { lambda = 0.01 }
      return assert(pacile.certify(rows.batches(sample, 70), options))
    end,
  }
end

return {
  cases = {
    { problem = sorted_few, method = streamed("own learner", {}) },
    { problem = goals.problems.tied, method = streamed("recall = 0.8", { goal = { recall = 0.8 }, sample_rows = 60 }) },
    { problem = goals.problems.families, method = streamed("precision = 0.6", { goal = { precision = 0.6 } }) },
    { problem = ordinary_use.sorted("class", 140, 140), method = two_files },
    { problem = ordinary_use.sorted("feature", 60, 400), method = two_files },
    { problem = ordinary_use.sorted("time", 60, 400), method = two_files },
    { problem = ordinary_use.sorted("class", 100, 400), method = in_batches },
    { problem = ordinary_use.grouped, method = in_batches },
  },
}
