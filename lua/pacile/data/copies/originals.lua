-- One row for each set of copies that no model learns from. If the rows were copied, those are independent draws.
--
-- A set of k copies is held out whole with chance q^k, so such sets alone would favour rows with few copies. Hence a
-- set with j training rows is also kept out of training, with chance d = q + (1 − q)(−q/(1 − q))^j. Over the split,
-- that averages to q for every k. It needs q ≤ 1/2, and it depends on the training rows alone.
local batch = require "pacile.math.batch"
local batches = require "pacile.data.batches"
local core = require "pacile.core"
local sketch = require "pacile.data.copies.sketch"

local matrix = core.matrix

-- Of more sets than this, a uniform sample is followed.
local MOST_FOLLOWED, FOLLOWED_BYTES, FOLLOWED_BUDGET_SHARE = 100000, 2000, 0.4
-- Where rows are crowded, so few are followed that a pass compares about this many pairs, or so many for each row.
local MOST_PAIRS, PAIRS_FOR_EACH, FEWEST_FOLLOWED, PROBES = 1e8, 200, 4000, 500

---@class pacile.Originals
---@field measured fun(batch: pacile.Batch): integer[] its rows that stand for a set which is not learnt from
---@field learnt fun(batch: pacile.Batch, training: integer[]): integer[] those of the rows that are in no such set

---Each row's place in an order that has the training rows first. The first row of a set stands for it.
---@param given pacile.Batch
---@param split pacile.Split
---@param count integer
---@return number[]
local function places_of(given, split, count)
  local places = given.positions:column(1)
  for _, row in ipairs(split:held_out(given)) do
    places[row] = places[row] + count
  end
  return places
end

---How many of some rows to follow, so that the time grows in step with all the rows.
---@param sketches pacile.Matrix in random order
---@param radius number
---@param count integer of all the rows
---@return integer
local function affordable(sketches, radius, count)
  local sampled = sketches:shape()
  if sampled <= FEWEST_FOLLOWED then
    return sampled
  end
  local few = matrix.slice(sketches, 1, FEWEST_FOLLOWED)
  local index = core.copies.index(few:select_rows(sketch.distinct(sketch.firsts(few, radius))), radius)
  local last = math.min(sampled, FEWEST_FOLLOWED + PROBES)
  local tried = select(3, index:pairs_within(matrix.slice(sketches, FEWEST_FOLLOWED + 1, last)))
  local times = math.max(MOST_PAIRS / count, PAIRS_FOR_EACH) * (last - FEWEST_FOLLOWED) / tried
  return math.floor(math.min(sampled, FEWEST_FOLLOWED * math.max(1, times)))
end

---A uniform sample of the rows, by their places, but for those that are like an earlier one of the sample.
---@param rows pacile.Batches
---@param split pacile.Split
---@param likeness pacile.Likeness
---@return pacile.Matrix sketches
---@return number[][] their places and coins
local function candidates(rows, split, likeness)
  local share = math.min(MOST_FOLLOWED, FOLLOWED_BUDGET_SHARE * rows.budget / FOLLOWED_BYTES) / rows.count
  local own, sketches, facts = {}, {}, {}
  rows:each("listing the copies", function(given)
    local draws = split:row_draws(given, "copies")
    local chosen = matrix.between(draws, 0, share)
    local part = chosen[1] and batches.select(given, chosen)
    own[#own + 1] = part and { sketch.of(part.data, likeness.scaling), matrix.join {
      matrix.column(places_of(part, split, rows.count)), split:row_draws(part, "coin"), draws:select_rows(chosen) } }
  end)
  for _, parts in ipairs(rows.comm:all_gather(own)) do
    for _, part in ipairs(parts) do
      sketches[#sketches + 1], facts[#facts + 1] = part[1], part[2]
    end
  end
  local all, stacked = matrix.stack(facts), matrix.stack(sketches)
  local followed = batch.order(all:column(3))
  followed = batch.slice(followed, 1, affordable(stacked:select_rows(followed), likeness.radius, rows.count))
  local order = batch.select(followed, batch.order(batch.select(all:column(1), followed)))
  local sorted = stacked:select_rows(order)
  local first = sketch.distinct(sketch.firsts(sorted, likeness.radius, true))
  return sorted:select_rows(first), all:select_rows(batch.select(order, first)):transpose():to_table()
end

---@param rows pacile.Batches
---@param split pacile.Split
---@param likeness pacile.Likeness
---@return pacile.Originals
return function(rows, split, likeness)
  local sketches, facts = candidates(rows, split, likeness)
  local index, places, coins = core.copies.index(sketches, likeness.radius), facts[1], facts[2]
  -- A row that is near several sets counts for each, as it may be a copy of any.
  local function members_in(data)
    return index:pairs_within(sketch.of(data, likeness.scaling))
  end

  local training, earlier = matrix.zeros(1, #places):row(1), matrix.zeros(1, #places):row(1)
  rows:each("counting the copies", function(given)
    local own, members, sets = places_of(given, split, rows.count), members_in(given.data)
    for pair, set in ipairs(sets) do
      training[set] = training[set] + (own[members[pair]] <= rows.count and 1 or 0)
      earlier[set] = earlier[set] + (own[members[pair]] < places[set] and 1 or 0)
    end
  end)
  training, earlier = rows.comm:sum_list(training), rows.comm:sum_list(earlier)

  -- Only rows are held out independently of their copies. Otherwise no training row is left out.
  local q, is_original, is_left_out = 1 - split.training_share, {}, {}
  for set, place in ipairs(places) do
    local j = training[set]
    local chance = j == 0 and 1 or split.unit == "row" and q + (1 - q) * (-q / (1 - q)) ^ j or 0
    if earlier[set] == 0 and coins[set] < chance then
      is_original[(place - 1) % rows.count + 1], is_left_out[set] = true, true
    end
  end

  return {
    measured = function(given)
      local chosen = {}
      for row, position in ipairs(given.positions:column(1)) do
        chosen[#chosen + 1] = is_original[position] and row or nil
      end
      return chosen
    end,
    learnt = function(given, listed)
      local is_barred, kept, members, sets = {}, {}, members_in(given.data)
      for pair, row in ipairs(members) do
        is_barred[row] = is_barred[row] or is_left_out[sets[pair]]
      end
      for _, row in ipairs(listed) do
        kept[#kept + 1] = not is_barred[row] and row or nil
      end
      return kept
    end,
  }
end
