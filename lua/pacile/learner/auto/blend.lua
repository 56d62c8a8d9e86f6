-- Weighs members by non-negative least squares on their held-out estimates, all taken about the targets' mean.
local core = require "pacile.core"
local nnls = require "pacile.learner.auto.nnls"

local blend = {}

-- Members agree so closely that few rows can hardly tell their weights. A prior of this precision evens them.
local PRIOR_PRECISION = 120
local LEAST_WEIGHT = 0.04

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

---Members that would get next to no weight are left out, down to the last.
---@param compared pacile.BlendProblem
---@return integer[] chosen
---@return number[] weights of all the members
function blend.weigh(compared)
  local chosen = {}
  for index = 1, #compared.sides do
    chosen[index] = index
  end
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
