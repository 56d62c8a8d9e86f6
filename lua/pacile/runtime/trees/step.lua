-- Trees in an exported model. It reads the forms of src/core/trees/binning.h and rule.h, and walks as
-- ensemble.c does: every split looks a code up in a list of 0s and 1s, and adds that to its first child.
local first_not_below = require "pacile.runtime.math.bisect"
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
  return function(x, codes)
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

---A split's `child` is the first of two. A leaf's terms are from its `child` to its `code`.
local function read_trees(read, features)
  local roots, set, code, child, is_split, turns, count = {}, {}, {}, {}, {}, {}, 0
  local outputs, values, terms = {}, {}, 0
  for place = 1, 2 * CODES + 1 do
    turns[place] = place > CODES and 1 or 0
  end
  local function new_node()
    count = count + 1
    set[count], code[count], child[count], is_split[count] = 0, 0, 0, 0
    return count
  end
  local function read_set(codes)
    for _ = 1, codes, 8 do
      local byte = read.byte()
      for _ = 1, 8 do
        turns[#turns + 1], byte = byte % 2, floor(byte / 2)
      end
    end
  end
  local waiting, depth = {}, 0
  while read.has_more() do
    if depth == 0 then
      depth, waiting[1] = 1, new_node()
      roots[#roots + 1] = count
    end
    local node, tag = waiting[depth], read.varint()
    local kind, number = tag % 4, floor(tag / 4)
    if kind == LEAF then
      child[node], code[node], terms, depth = terms + 1, terms + number, terms + number, depth - 1
      for term = child[node], terms do
        outputs[term], values[term] = read.varint() + 1, read.float()
      end
    else
      set[node] = kind == SET and #turns + 1 or CODES - read.byte()
      code[node], is_split[node], child[node] = 2 * number + (kind == MISSING_RIGHT and 2 or 1), 1, new_node()
      read_set(kind == SET and features[number + 1].codes or 0)
      waiting[depth], waiting[depth + 1], depth = new_node(), child[node], depth + 1
    end
  end
  return { roots = roots, set = set, code = code, child = child, is_split = is_split, turns = turns,
    outputs = outputs, values = values }
end

---All the trees go down a level together, in one long loop with no branch, which LuaJIT compiles best.
local function walker(trees)
  local roots, set, code, child, turns = trees.roots, trees.set, trees.code, trees.child, trees.turns
  local is_split = trees.is_split
  return function(codes, at, walking)
    local count = 0
    for tree = 1, #roots do
      at[tree], walking[count + 1], count = roots[tree], tree, count + is_split[roots[tree]]
    end
    while count > 0 do
      local left = 0
      for index = 1, count do
        local tree = walking[index]
        local node = at[tree]
        node = child[node] + turns[set[node] + codes[code[node]]]
        at[tree], walking[left + 1], left = node, tree, left + is_split[node]
      end
      count = left
    end
    return at
  end
end

return function(step)
  local bins = read_bins(reader(step.bins, step.bins_size))
  local trees, encode = read_trees(reader(step.trees, step.trees_size), bins.features), encoder(bins)
  local walk, first_term, last_term = walker(trees), trees.child, trees.code
  local outputs, values, link, offset, scale = trees.outputs, trees.values, links[step.link], step.offset, step.scale
  return function(x, kept)
    if not kept.sums then
      kept.codes, kept.at, kept.walking, kept.sums = {}, {}, {}, {}
    end
    local sums = kept.sums
    for output = 1, #offset do
      sums[output] = 0.0
    end
    local leaves = walk(encode(x, kept.codes), kept.at, kept.walking)
    for tree = 1, #leaves do
      local leaf = leaves[tree]
      for term = first_term[leaf], last_term[leaf] do
        sums[outputs[term]] = sums[outputs[term]] + values[term]
      end
    end
    for output = 1, #offset do
      local scaled = sums[output] * scale
      sums[output] = scaled + offset[output]
    end
    return link(sums, sums)
  end
end
