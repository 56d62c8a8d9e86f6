-- 1 − NDCG: the answer gives each item's relevance, and the output is a ranking. With the setting `items`, those
-- are label columns. Without it they are a row's own items.
local answers = require "pacile.data.answers"
local check = require "pacile.support.check"
local item_losses = require "pacile.loss.items"
local native = require "pacile.loss.native"
local runtime_module = require "pacile.support.runtime_module"

local ndcg = {
  name = "ndcg",
  validators = { items = check.whole(1, 1 << 22), k = check.count },
  flags = { k = "ndcg: how many positions count (default: 10 of a query's items, or all label columns)" },
  on_items = true,
}

local USUAL_DEPTH = 10

-- One class or quantity is the grade of one item, and the loss on items says what is then missing.
local function check_data(data)
  local kind = answers.of_data(data).name
  if kind == "class" or kind == "quantity" and select(2, data.y:shape()) == 1 then
    item_losses.ndcg(USUAL_DEPTH).check(data.y)
  end
end

function ndcg.from_data(data)
  check_data(data)
  return data.items and {} or native.width_as("items")(data)
end

function ndcg.define(settings)
  local items = settings.items
  if not items then
    settings.k = settings.k or USUAL_DEPTH
    return item_losses.ndcg(settings.k)
  end
  local k = check.value("pacile.loss.ndcg: k", settings.k or items, check.whole(1, items))
  local discounts, squares = {}, 1
  for position = 1, items do
    discounts[position] = position <= k and 1 / math.log(position + 1, 2) or 0
    squares = squares + discounts[position] ^ 2
  end
  return native.define("ndcg", items, { discounts }, {
    title = k < items and ("NDCG loss at %d"):format(k) or "NDCG loss",
    output = "ranking",
    check_data = check_data,
    export_confidence = function()
      return runtime_module.new("pacile.runtime.loss.ranking_confidence", { discounts = discounts })
    end,
    dimension = items + 1,
    c_delta = math.sqrt(squares),
  })
end

return ndcg
