-- NDCG, mean reciprocal rank and mean average precision. Items with equal scores count in their worst order.
local items = require "pacile.loss.items"
local parts = require "pacile.loss.parts"

---@param ranking integer[]
---@param grades number[]
---@return number? reciprocal_rank nil if no item is relevant
---@return number average_precision
local function precisions(ranking, grades)
  local first, found, sum = nil, 0, 0
  for rank, place in ipairs(ranking) do
    if grades[place] > 0 then
      first, found = first or (1 / rank), found + 1
      sum = sum + found / rank
    end
  end
  return first, sum / math.max(found, 1)
end

---A row with no relevant item has an NDCG of 1, as in the loss, and is left out of the other two.
---@param decisions pacile.Decision[]
---@param y (number[]|integer)[]
---@param k integer
---@return table<string, number>
return function(decisions, y, k)
  local ndcg, sums, relevant = items.ndcg(k).parts, { 0, 0, 0 }, 0
  for row, decision in ipairs(decisions) do
    local grades = {}
    for place = 1, #decision.scores.gains do
      grades[place] = type(y[row]) == "table" and math.min(math.max(y[row][place], 0), items.HIGHEST_GRADE)
        or y[row] == place and 1 or 0
    end
    local ranking = parts.worst_tie(ndcg, decision.scores, grades)
    local reciprocal, average = precisions(ranking, grades)
    sums = { sums[1] + 1 - ndcg.value(ranking, grades), sums[2] + (reciprocal or 0), sums[3] + average }
    relevant = relevant + (reciprocal and 1 or 0)
  end
  return { ["ndcg_at_" .. k] = sums[1] / #y, mrr = relevant > 0 and sums[2] / relevant or nil,
    map = relevant > 0 and sums[3] / relevant or nil }
end
