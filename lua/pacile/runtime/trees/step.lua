-- Trees in an exported model. It reads the forms of src/core/trees/binning.h and rule.h, and walks as
-- ensemble.c does: every split looks a code up in a list of turns, and adds that to its first child.
local first_not_below = require "pacile.runtime.math.bisect"
local links = require "pacile.runtime.math.link"
local reader = require "pacile.runtime.trees.bytes"

local floor, min = math.floor, math.min
local LEAF, MISSING_RIGHT, SET, CODES = 0, 2, 3, 256
local NODE, LEVELS = 4, 3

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

local function read_set(read, codes, turns)
  for _ = 1, codes, 8 do
    local byte = read.byte()
    for _ = 1, 8 do
      turns[#turns + 1], byte = byte % 2 * NODE, floor(byte / 2)
    end
  end
end

---A node is four numbers in a row, so that it takes one trip to memory: the first of its two children, its set, its
---code, and 0. A leaf is its own child, with a set of no turns, and ends in the place of its first term.
---A term is an output, a value, and 1 if the leaf has another.
local function read_trees(read, features)
  local nodes, roots, turns, terms, waiting, depth, size = {}, {}, {}, { 1, 0.0, 0 }, {}, 0, 0
  for place = 1, 2 * CODES + 1 do
    turns[place] = place > CODES and NODE or 0
  end
  local function new_leaf()
    nodes[size + 1], nodes[size + 2], nodes[size + 3], nodes[size + 4], size = size + 1, 1, 1, 1, size + NODE
    return size - NODE + 1
  end
  local last_term = #terms
  while read.has_more() do
    if depth == 0 then
      depth, waiting[1] = 1, new_leaf()
      roots[#roots + 1] = waiting[1]
    end
    local node, tag = waiting[depth], read.varint()
    local kind, number = tag % 4, floor(tag / 4)
    if kind == LEAF then
      nodes[node + 3], depth = number > 0 and last_term + 1 or 1, depth - 1
      for term = 1, number do
        terms[last_term + 1], terms[last_term + 2] = read.varint() + 1, read.float()
        terms[last_term + 3], last_term = term < number and 1 or 0, last_term + 3
      end
    else
      nodes[node], nodes[node + 1] = new_leaf(), kind == SET and #turns + 1 or CODES - read.byte()
      nodes[node + 2], nodes[node + 3] = 2 * number + (kind == MISSING_RIGHT and 2 or 1), 0
      read_set(read, kind == SET and features[number + 1].codes or 0, turns)
      waiting[depth], waiting[depth + 1], depth = new_leaf(), nodes[node], depth + 1
    end
  end
  return nodes, roots, turns, terms
end

-- All the trees go down a few levels together, and then add a term together. LuaJIT compiles such long loops best.

local function walk(nodes, roots, turns, codes, leaves)
  local from, walking, count, found = roots, leaves.walking, #roots, 0
  while count > 0 do
    for _ = 1, LEVELS do
      for index = 1, count do
        local node = from[index]
        walking[index] = nodes[node] + turns[nodes[node + 1] + codes[nodes[node + 2]]]
      end
      from = walking
    end
    local left = 0
    for index = 1, count do
      local node = walking[index]
      local term = nodes[node + 3]
      local is_leaf = min(term, 1)
      walking[left + 1], leaves[found + 1], left, found = node, term, left + 1 - is_leaf, found + is_leaf
    end
    count = left
  end
end

local function add_terms(terms, places, count, sums)
  while count > 0 do
    local left = 0
    for index = 1, count do
      local term = places[index]
      local output = terms[term]
      sums[output], places[left + 1], left = sums[output] + terms[term + 1], term + 3, left + terms[term + 2]
    end
    count = left
  end
end

return function(step)
  local bins = read_bins(reader(step.bins, step.bins_size))
  local nodes, roots, turns, terms = read_trees(reader(step.trees, step.trees_size), bins.features)
  local encode, link, offset, scale = encoder(bins), links[step.link], step.offset, step.scale
  return function(x, kept)
    if not kept.sums then
      kept.codes, kept.leaves, kept.sums = { 0 }, { walking = {} }, {}
    end
    local sums = kept.sums
    for output = 1, #offset do
      sums[output] = 0.0
    end
    walk(nodes, roots, turns, encode(x, kept.codes), kept.leaves)
    add_terms(terms, kept.leaves, #roots, sums)
    for output = 1, #offset do
      local scaled = sums[output] * scale
      sums[output] = scaled + offset[output]
    end
    return link(sums, sums)
  end
end
