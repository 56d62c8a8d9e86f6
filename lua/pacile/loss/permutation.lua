-- Spearman's footrule between two rankings, over its largest value.
local native = require "pacile.loss.native"
local runtime_module = require "pacile.support.runtime_module"
local protocol = require "pacile.loss.protocol"

local permutation = {
  name = "permutation",
  validators = { items = native.size_from_two },
  from_data = native.width_as("items"),
}

function permutation.define(settings)
  local items = settings.items
  local dimension = protocol.check_dimension(items ^ 2, ("permutation on %d items"):format(items))
  return native.define("permutation", items, nil, {
    title = "footrule loss",
    output = "ranking",
    export_confidence = function()
      return runtime_module.new("pacile.runtime.loss.ranking_confidence")
    end,
    dimension = dimension,
    -- Every ranking has the same ‖ψ‖, and Σ (p − q)² over all pairs of positions is n²(n² − 1)/6.
    c_delta = math.sqrt(dimension * (dimension - 1.0) / 6) / (dimension // 2),
    binary = items == 2,
  })
end

return permutation
