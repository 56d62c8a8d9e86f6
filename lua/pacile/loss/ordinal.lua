-- The distance between ordered levels, over the largest distance.
local core = require "pacile.core"
local native = require "pacile.loss.native"

local ordinal = {
  name = "ordinal",
  validators = { levels = native.size_from_two },
  from_data = native.classes_as("levels"),
  flags = { levels = "ordinal: the number of levels (default: those of the data)" },
}

function ordinal.define(settings)
  local levels = settings.levels
  return native.define("ordinal", levels, nil, {
    title = "ordinal loss",
    output = "class",
    dimension = levels,
    levels = levels,
    -- The k-th score estimates the chance of a level of at least k.
    class_probabilities = function(scores)
      local above = core.matrix.slice(scores:transpose(), 2, levels):transpose()
      return scores - core.matrix.join { above, core.matrix.zeros(scores:shape(), 1) }
    end,
    c_delta = math.sqrt(levels / (levels - 1)),
    binary = levels == 2,
  })
end

return ordinal
