-- Weighs members by non-negative least squares on their held-out estimates, all taken about the targets' mean.
local core = require "pacile.core"
local costs = require "pacile.learner.auto.costs"
local nnls = require "pacile.learner.auto.nnls"

local blend = {}

-- Members agree so closely that few rows can hardly tell their weights. A prior of this precision evens them.
local PRIOR_PRECISION = 120
local LEAST_WEIGHT = 0.04
-- Few rows can hide a member's gain, so it is credited with this many rows' share of the error.
local UNSEEN_GAIN = 2

---@class pacile.BlendProblem
---@field gram number[][]
---@field sides number[]
---@field total number the squared error of the mean alone
---@field rows integer

---@param sample pacile.Sample
---@param members pacile.Member[]
---@return pacile.BlendProblem
function blend.compare(sample, members)
  local mean = sample.targets:column_means()
  local truth = core.matrix.add_row(sample.targets:select_rows(sample.scored):to_dense(), -mean)
  local centred, gram, sides = {}, {}, {}
  for index, member in ipairs(members) do
    centred[index], gram[index] = core.matrix.add_row(member.held:copy(), -mean), {}
    sides[index] = centred[index]:dot(truth)
    for other = 1, index do
      gram[index][other] = centred[index]:dot(centred[other])
      gram[other][index] = gram[index][other]
    end
  end
  return { gram = gram, sides = sides, total = truth:dot(truth), rows = #sample.scored }
end

---The squared error of the best blend of some of the members. Rounding leaves it above zero.
---@param compared pacile.BlendProblem
---@param chosen integer[]
---@return number
function blend.error(compared, chosen)
  return math.max(compared.total + select(2, nnls(compared.gram, compared.sides, chosen)), 1e-12 * compared.total)
end

---@param list integer[]
---@param left_out integer
---@return integer[]
function blend.without(list, left_out)
  local rest = {}
  for _, item in ipairs(list) do
    rest[#rest + 1] = item ~= left_out and item or nil
  end
  return rest
end

---@param compared pacile.BlendProblem
---@param chosen integer[]
---@return number[]
local function evened_weights(compared, chosen)
  local pull, gram, sides = PRIOR_PRECISION * blend.error(compared, chosen) / compared.rows, {}, {}
  -- Toward equal shares of the total that least squares gives, which is near 0 where there is nothing to learn.
  local sum = 0
  for _, weight in ipairs((nnls(compared.gram, compared.sides, chosen))) do
    sum = sum + weight
  end
  for index, row in ipairs(compared.gram) do
    gram[index], sides[index] = table.move(row, 1, #row, 1, {}), compared.sides[index] + pull * sum / #chosen
    gram[index][index] = row[index] + pull
  end
  return (nnls(gram, sides, chosen))
end

---Leaves out members, the worst bargain first, until each repays its price and all fit in the bytes.
---@param compared pacile.BlendProblem
---@param members pacile.Member[]
---@param most_bytes number
---@return integer[]
function blend.affordable(compared, members, most_bytes)
  local chosen, bytes, prices, total = {}, {}, {}, 0
  for index, member in ipairs(members) do
    bytes[index] = costs.bytes(member.steps)
    prices[index] = costs.PRICE_OF_BYTE * bytes[index] + costs.PRICE_OF_MICROSECOND * costs.microseconds(member.steps)
    chosen[index], total = index, total + bytes[index]
  end
  while #chosen > 1 do
    local error, worst, least = blend.error(compared, chosen), chosen[1], math.huge
    for _, index in ipairs(chosen) do
      local gain = blend.error(compared, blend.without(chosen, index)) / error - 1 + UNSEEN_GAIN / compared.rows
      local bargain = bytes[index] > most_bytes and -bytes[index] or gain / prices[index]
      if bargain < least then
        worst, least = index, bargain
      end
    end
    if least >= 1 and total <= most_bytes then
      break
    end
    chosen, total = blend.without(chosen, worst), total - bytes[worst]
  end
  return chosen
end

---Members that would get next to no weight are left out, down to the last.
---@param compared pacile.BlendProblem
---@param chosen integer[] those that may have one
---@return integer[] chosen
---@return number[] weights of all the members
function blend.weigh(compared, chosen)
  while true do
    local weights, lightest = evened_weights(compared, chosen), chosen[1]
    for _, index in ipairs(chosen) do
      lightest = weights[index] <= weights[lightest] and index or lightest
    end
    if #chosen == 1 or weights[lightest] >= LEAST_WEIGHT then
      return chosen, weights
    end
    chosen = blend.without(chosen, lightest)
  end
end

return blend
