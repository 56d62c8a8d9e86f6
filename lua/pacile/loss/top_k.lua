-- The share of k predicted labels that are wrong.
local check = require "pacile.support.check"
local native = require "pacile.loss.native"

local top_k = {
  name = "top_k",
  validators = { labels = native.size, k = check.required(check.count) },
  from_data = native.width_as("labels"),
  flags = { k = "top_k: how many labels to predict" },
}

function top_k.define(settings)
  local labels = settings.labels
  local k = check.value("pacile.loss.top_k: k", settings.k, check.whole(1, labels))
  local definition = native.define("top_k", labels, { { k } }, {
    title = ("top-%d loss"):format(k),
    output = "labels",
    dimension = labels + 1,
    c_delta = math.sqrt(1 + 1 / k),
    binary = k == 1,
  })
  -- A tag that is never predicted changes no prediction's share of wrong labels.
  function definition.with_unseen(z, y, row)
    return definition.values(z:select_rows { row }, y:select_rows { row }):get(1, 1)
  end
  return native.regress_on_answers(definition, function()
    local rows, offset = {}, { 1 }
    for label = 1, labels do
      rows[label], offset[label + 1] = { [label + 1] = 1 }, 0
    end
    return rows, offset
  end)
end

return top_k
