-- Streams: sorted files, groups that lie across batches, and a model that is fitted again on all of the first part.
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

return {
  cases = {
    { problem = ordinary_use.sorted("class", 140, 140), method = two_files },
    { problem = ordinary_use.sorted("feature", 60, 400), method = two_files },
    { problem = ordinary_use.sorted("time", 60, 400), method = two_files },
    { problem = ordinary_use.sorted("class", 100, 400), method = in_batches },
    { problem = ordinary_use.grouped, method = in_batches },
  },
}
