-- Generated files, for the specs of what the reader finds in the rows.
local assert = require "luassert"
local dataset = require "pacile.data.dataset"
local json = require "tests.support.json"
local pacile = require "pacile"
local read = require "pacile.read"
local schema = require "pacile.data.schema"
local scratch = require "tests.support.scratch"

local function file(header, count, line, is_shuffled)
  local rng, lines = pacile.rng(count), { header }
  local order = is_shuffled and rng:permutation(count)
  for row = 1, count do
    lines[(order and order[row] or row) + 1] = table.concat({ line(row, rng) }, ",")
  end
  return table.concat(lines, "\n") .. "\n"
end

local function decimals(value)
  return ("%.3f"):format(value)
end

-- Reads whole, in batches and as a survey, which must all agree. Gives the data set and its schema.
local function read_alike(text, options)
  options = options or { target = "y" }
  local path = scratch.folder():write("data.csv", text)
  local whole, batches = assert(pacile.data.read(path, options)), {}
  local columns = dataset.schema(whole)
  options.rows = whole:size() // 7 + 1
  for batch in assert(pacile.data.batches(path, options)) do
    batches[#batches + 1] = batch
  end
  local joined = pacile.data.concat(batches)
  assert.equal(json.encode(columns), json.encode(assert(read.survey(path, options)).schema))
  assert.is_true(schema.validate(json.decode(json.encode(columns))))
  assert.equal(json.encode { whole.groups or whole.time }, json.encode { joined.groups or joined.time })
  assert.same(whole.feature_names, joined.feature_names)
  return whole, columns
end

return { file = file, decimals = decimals, read_alike = read_alike }
