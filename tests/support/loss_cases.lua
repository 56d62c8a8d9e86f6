-- A small instance of every loss.
--   loss     may still have to see training answers (its definition then has `adapt`)
--   answers  the possible answers, as plain Lua values
--   outputs  every output that the decoder may give, once it has seen all the answers
local pacile = require "pacile"

local function keep(list, test)
  local kept = {}
  for _, item in ipairs(list) do
    kept[#kept + 1] = test(item) and item or nil
  end
  return kept
end

-- Every row of `length` numbers from low to high, in lexicographic order.
local function rows(length, low, high)
  if length == 0 then
    return { {} }
  end
  local all = {}
  for first = low, high do
    for _, rest in ipairs(rows(length - 1, low, high)) do
      all[#all + 1] = { first, table.unpack(rest) }
    end
  end
  return all
end

local function sets(labels, test)
  return test and keep(rows(labels, 0, 1), test) or rows(labels, 0, 1)
end

local function rankings(items)
  return keep(rows(items, 1, items), function(row)
    local taken = 0
    for _, position in ipairs(row) do
      taken = taken | 1 << position
    end
    return taken == (2 << items) - 2
  end)
end

local function of_size(size)
  return function(set)
    return select(2, table.concat(set):gsub("1", "")) == size
  end
end

local PARENTS = { 3, 0, 0, 1, 3 }
local function is_consistent(set)
  for label, parent in ipairs(PARENTS) do
    if parent > 0 and set[label] > set[parent] then
      return false
    end
  end
  return true
end

local WORDS = { "cat", "cart", "dog", "do", "cog" }
local function letters_apart(z, y)
  local count = 0
  for place = 1, math.max(#z, #y) do
    count = count + (z:sub(place, place) == y:sub(place, place) and 0 or 1)
  end
  return count
end

-- (z − y)² = ⟨(z², −2z, 1), (1, y, y²)⟩ on the whole numbers from 0 to 3.
local squared_error = pacile.loss.define {
  name = "squared",
  dimension = 3,
  range = 9,
  c_delta = math.sqrt(81 + 36 + 1),
  embed = function(y)
    return { 1, y, y * y }
  end,
  embed_output = function(z)
    return { z * z, -2 * z, 1 }
  end,
  decode = function(g)
    local best = 0
    for z = 1, 3 do
      best = z * (z * g[1] - 2 * g[2]) < best * (best * g[1] - 2 * g[2]) and z or best
    end
    return best
  end,
  value = function(z, y)
    return (z - y) ^ 2
  end,
}

local function case(name, loss, answers, outputs)
  return { name = name, loss = loss, answers = answers, outputs = outputs or answers }
end

local loss = pacile.loss
local SOME_SETS = { { 0, 0, 0, 1 }, { 0, 1, 1, 0 }, { 1, 0, 0, 0 }, { 1, 1, 0, 1 } }

return {
  case("hamming", loss.hamming { labels = 3 }, sets(3)),
  case("weighted hamming", loss.hamming { labels = 3, weights = { 5, 1, 2 } }, sets(3)),
  case("hamming with costs",
    loss.hamming { labels = 3, weights = { 1, 2, 1 }, false_positive = { 1, 4, 0.5 }, false_negative = 2 }, sets(3)),
  case("zero_one", loss.zero_one { labels = 3 }, sets(3)),
  case("zero_one over the sets seen", loss.zero_one { labels = 4, outputs = "seen" }, SOME_SETS),
  case("zero_one over listed sets", loss.zero_one { labels = 4, outputs = SOME_SETS },
    { { 1, 1, 1, 1 }, table.unpack(SOME_SETS) }, SOME_SETS),
  case("multiclass", loss.multiclass { classes = 4 }, { 1, 2, 3, 4 }),
  case("multiclass with costs", loss.multiclass { classes = 3, costs = { { 0, 1, 4 }, { 2, -1, 1 }, { 5, 3, 0 } } },
    { 1, 2, 3 }),
  case("ordinal", loss.ordinal { levels = 5 }, { 1, 2, 3, 4, 5 }),
  case("f1", loss.f1 { labels = 4 }, sets(4)),
  case("top_k", loss.top_k { labels = 4, k = 2 }, sets(4), sets(4, of_size(2))),
  case("hierarchy", loss.hierarchy { parents = PARENTS }, sets(5, is_consistent)),
  case("ndcg", loss.ndcg { items = 3 }, rows(3, 0, 2), rankings(3)),
  case("ndcg at 2", loss.ndcg { items = 4, k = 2 }, sets(4), rankings(4)),
  case("permutation", loss.permutation { items = 4 }, rankings(4)),
  case("custom", loss.custom { loss = letters_apart, candidates = WORDS, range = 4 },
    { "cot", table.unpack(WORDS) }, WORDS),
  case("user-defined", squared_error, { 0, 1, 2, 3 }),
}
