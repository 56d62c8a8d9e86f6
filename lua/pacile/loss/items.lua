-- The built-in losses on rows of items: ranking them, choosing one, and matching two lists.
local check = require "pacile.support.check"
local decoders = require "pacile.runtime.items.decoders"
local parts = require "pacile.loss.parts"
local runtime_module = require "pacile.support.runtime_module"

local items = {}

-- A gain is 2^grade − 1, which must not overflow.
local HIGHEST_GRADE = 100
items.HIGHEST_GRADE = HIGHEST_GRADE

local function is_whole(value, low, high)
  return type(value) == "number" and value % 1 == 0 and value >= low and value <= high
end

local function are_numbers(list, low, high)
  for _, value in next, check.is_list(list) and list or { false } do
    if type(value) ~= "number" or not (value >= low and value <= high) then
      return false
    end
  end
  return list[1] ~= nil
end

---Whether each entry is a different place up to `most`, or is `none`.
local function are_places(list, most, none)
  if not check.is_list(list) then
    return false
  end
  local seen = {}
  for _, place in next, list do
    if place ~= none and (not is_whole(place, 1, most) or seen[place]) then
      return false
    end
    seen[place] = true
  end
  return list[1] ~= nil
end

---@param name string
---@param settings table what the decoder needs
---@param structure table but for its decoder
---@param own table the rest of the definition
---@return table
local function define(name, settings, structure, own)
  structure.decode = decoders[name].decode
  function structure.gain(z, gains, row)
    return decoders[name].gain(z, gains, row, settings)
  end
  function own.export()
    return runtime_module.new("pacile.runtime.loss.items", { name = name })
  end
  function own.export_confidence()
    return runtime_module.new("pacile.runtime.loss.items", check.merge(settings, { name = name, confidence = true }))
  end
  return parts.define(structure, own)
end

---Each item's gain, over the discounted gain of the best ranking. They are all 0 if no item is relevant.
---@param grades number[]
---@param k integer
---@return number[]
---@return boolean is_relevant
local function normalised_gains(grades, k)
  local gains, best = {}, 0
  for place, grade in ipairs(grades) do
    gains[place] = 2 ^ grade - 1
  end
  local sorted = table.move(gains, 1, #gains, 1, {})
  table.sort(sorted)
  for rank = 1, math.min(k, #sorted) do
    best = best + sorted[#sorted + 1 - rank] / math.log(rank + 1, 2)
  end
  for place = 1, best > 0 and #gains or 0 do
    gains[place] = gains[place] / best
  end
  return gains, best > 0
end

---@param k integer
---@return table definition
function items.ndcg(k)
  return define("ndcg", { k = k }, {
    answer = ("a list with a grade from 0 to %d for each item"):format(HIGHEST_GRADE),
    ranks_to = k,
    is_answer = function(y)
      return are_numbers(y, 0, HIGHEST_GRADE)
    end,
    targets = function(y)
      return (normalised_gains(y, k))
    end,
    value = function(z, y)
      if not are_places(z, #y) or #z < math.min(k, #y) then
        check.fail("a ranking of %d items must list their different places, best first", #y)
      end
      local gains, is_relevant = normalised_gains(y, k)
      local loss = 1 - decoders.ndcg.gain(z, gains, nil, { k = k })
      return is_relevant and loss > 1e-14 and loss or 0
    end,
  }, {
    title = ("NDCG loss at %d"):format(k),
    meaning = "one minus a row's NDCG, where items with equal scores count in their worst order",
    output = "items",
  })
end

---1 for each right item: those with the row's highest grade, if that is above 0.
---@param y number[]|integer
---@param count integer
---@return number[]?
local function right_items(y, count)
  local right, highest = {}, 0
  for _, grade in ipairs(type(y) == "table" and y or {}) do
    highest = math.max(highest, grade)
  end
  for place = 1, type(y) == "table" and #y or y <= count and count or 0 do
    right[place] = (place == y or highest > 0 and y[place] == highest) and 1 or 0
  end
  return right
end

local function no_settings()
  return {}
end

---@type pacile.LossKind
items.choice = {
  name = "choice",
  validators = {},
  from_data = no_settings,
  on_items = true,
  define = function()
    return define("choice", {}, {
      answer = "a list with a grade for each item, or the place of the right one",
      ranks_to = 1,
      is_answer = function(y)
        return is_whole(y, 1, math.huge) or are_numbers(y, -1e300, 1e300)
      end,
      targets = function(y, row)
        return right_items(y, (row.x:shape()))
      end,
      value = function(z, y)
        if not is_whole(z, 1, type(y) == "table" and #y or math.huge) then
          check.fail("a choice must be the place of an item, not %s", check.show(z))
        end
        return type(y) == "table" and 1 - right_items(y, #y)[z] or z == y and 0 or 1
      end,
    }, {
      title = "choice loss",
      meaning = "1 unless the chosen item is a right one, as must be any other with the same score",
      output = "items",
      binary = true,
    })
  end,
}

---@param partners integer[]
---@return integer
local function count_pairs(partners)
  local count = 0
  for _, partner in ipairs(partners) do
    count = count + (partner > 0 and 1 or 0)
  end
  return count
end

---@param partners integer[]
---@param row pacile.ItemRow
---@return number[]?
local function pair_targets(partners, row)
  local targets, lefts, found, count = {}, 0, 0, count_pairs(partners)
  for place, left in ipairs(row.left) do
    local is_true = partners[left] == row.right[place]
    targets[place], lefts, found = is_true and 1 / count or 0, math.max(lefts, left), found + (is_true and 1 or 0)
  end
  return lefts == #partners and found == count and targets or nil
end

---@type pacile.LossKind
items.matching = {
  name = "matching",
  validators = {},
  from_data = no_settings,
  on_items = true,
  define = function()
    return define("matching", {}, {
      answer = "a list that gives each member of the first list a different partner's place in the second, or 0",
      is_answer = function(y)
        return are_places(y, math.huge, 0)
      end,
      targets = pair_targets,
      value = function(z, y)
        if not are_places(z, math.huge, 0) or #z ~= #y then
          check.fail("a matching must give each of the %d members a different partner's place, or 0", #y)
        end
        local missed = 0
        for left, partner in ipairs(y) do
          missed = missed + (partner > 0 and z[left] ~= partner and 1 or 0)
        end
        return missed / math.max(1, count_pairs(y))
      end,
    }, {
      title = "matching loss",
      meaning = "the share of a row's true pairs that are missed, by the worst of equally good matchings",
      output = "pairs",
    })
  end,
}

return items
