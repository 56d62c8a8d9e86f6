-- 1 − NDCG: the answer gives each item's relevance, and the output is a ranking.
local check = require "pacile.support.check"
local native = require "pacile.loss.native"
local runtime_module = require "pacile.support.runtime_module"

local ndcg = {
  name = "ndcg",
  validators = { items = native.size, k = check.count },
  from_data = native.width_as("items"),
  flags = { k = "ndcg: how many positions count (default: all)" },
}

function ndcg.define(settings)
  local items = settings.items
  local k = check.value("pacile.loss.ndcg: k", settings.k or items, check.whole(1, items))
  local discounts, squares = {}, 1
  for position = 1, items do
    discounts[position] = position <= k and 1 / math.log(position + 1, 2) or 0
    squares = squares + discounts[position] ^ 2
  end
  return native.define("ndcg", items, { discounts }, {
    title = k < items and ("NDCG loss at %d"):format(k) or "NDCG loss",
    output = "ranking",
    export_confidence = function()
      return runtime_module.new("pacile.runtime.loss.ranking_confidence", { discounts = discounts })
    end,
    dimension = items + 1,
    c_delta = math.sqrt(squares),
  })
end

return ndcg
