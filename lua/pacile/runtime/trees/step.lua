-- The step of trees in an exported model. It reads the forms of src/core/trees/binning.h and rule.h, and walks as
-- ensemble.c does: every split looks a code up in a list of 0s and 1s, and adds that to its first child.
local first_not_below = require "pacile.runtime.features.bisect"
local links = require "pacile.runtime.math.link"
local reader = require "pacile.runtime.trees.bytes"

local floor = math.floor
local LEAF, MISSING_RIGHT, SET, CODES = 0, 2, 3, 256

local function read_bins(read)
  local bins = { features = {}, columns = {}, feature_at = {}, code_at = {} }
  while read.has_more() do
    local is_category, count, index = read.byte() % 2 == 1, read.byte(), #bins.features + 1
    local feature = { codes = count + 1, cuts = not is_category and {} or nil }
    for code = 1, is_category and count or 1 do
      local column = read.fixed(4) + 1
      bins.columns[#bins.columns + 1], bins.feature_at[column] = column, index
      bins.code_at[column] = is_category and code or nil
    end
    for cut = 1, is_category and 0 or count do
      feature.cuts[cut] = read.double()
    end
    feature.zero = is_category and 0 or first_not_below(feature.cuts, 1, count, 0)
    bins.features[index] = feature
  end
  return bins
end

---A row gets two codes for each feature. In the second, a missing cell's is the highest.
local function encoder(bins)
  local features, columns, feature_at, code_at = bins.features, bins.columns, bins.feature_at, bins.code_at
  local function encode(codes, column, value)
    local index, code = feature_at[column], code_at[column]
    if code then
      codes[2 * index - 1] = value > 0 and code or codes[2 * index - 1]
    elseif value ~= value then
      codes[2 * index - 1], codes[2 * index] = 0, CODES
    else
      local cuts = features[index].cuts
      code = first_not_below(cuts, 1, #cuts, value)
      codes[2 * index - 1], codes[2 * index] = code, code
    end
  end
  return function(x)
    local codes = {}
    for index = 1, #features do
      codes[2 * index - 1], codes[2 * index] = features[index].zero, features[index].zero
    end
    local given, values = x.columns or columns, x.values
    for place = 1, #given do
      local column = given[place]
      local value = values and values[place] or x[column]
      if value ~= 0 and feature_at[column] then
        encode(codes, column, value)
      end
    end
    return codes
  end
end

---A leaf's `set` is 0, and its terms are from its `child` to its `code`.
local function read_trees(read, features)
  local trees = { roots = {}, set = {}, code = {}, child = {}, turns = {}, outputs = {}, values = {} }
  local set, code, child, turns = trees.set, trees.code, trees.child, trees.turns
  for place = 1, 2 * CODES + 1 do
    turns[place] = place > CODES and 1 or 0
  end
  local function new_node()
    local node = #set + 1
    set[node], code[node], child[node] = 0, 0, 0
    return node
  end
  local function read_set(count)
    for _ = 1, count, 8 do
      local byte = read.byte()
      for _ = 1, 8 do
        turns[#turns + 1], byte = byte % 2, floor(byte / 2)
      end
    end
  end
  local function read_node(node, waiting)
    local tag = read.varint()
    local kind, number = tag % 4, floor(tag / 4)
    if kind == LEAF then
      child[node], code[node] = #trees.values + 1, #trees.values + number
      for term = child[node], code[node] do
        trees.outputs[term], trees.values[term] = read.varint() + 1, read.float()
      end
      return
    end
    set[node] = kind == SET and #turns + 1 or CODES - read.byte()
    code[node] = 2 * number + (kind == MISSING_RIGHT and 2 or 1)
    read_set(kind == SET and features[number + 1].codes or 0)
    child[node] = new_node()
    waiting[#waiting + 1] = new_node()
    waiting[#waiting + 1] = child[node]
  end
  while read.has_more() do
    local waiting = { new_node() }
    trees.roots[#trees.roots + 1] = waiting[1]
    while #waiting > 0 do
      read_node(table.remove(waiting), waiting)
    end
  end
  return trees
end

return function(step)
  local bins = read_bins(reader(step.bins, step.bins_size))
  local trees, encode = read_trees(reader(step.trees, step.trees_size), bins.features), encoder(bins)
  local roots, set, code, child, turns = trees.roots, trees.set, trees.code, trees.child, trees.turns
  local outputs, values, link, offset, scale = trees.outputs, trees.values, links[step.link], step.offset, step.scale
  local reads_raw = step.reads_raw
  step.trees = nil
  return function(x, raw)
    local codes, sums = encode(reads_raw and raw.x or x), {}
    for output = 1, #offset do
      sums[output] = 0.0
    end
    for tree = 1, #roots do
      local node = roots[tree]
      while set[node] > 0 do
        node = child[node] + turns[set[node] + codes[code[node]]]
      end
      for term = child[node], code[node] do
        sums[outputs[term]] = sums[outputs[term]] + values[term]
      end
    end
    for output = 1, #offset do
      local scaled = sums[output] * scale
      sums[output] = scaled + offset[output]
    end
    return link(sums)
  end
end
