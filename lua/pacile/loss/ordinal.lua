-- The distance between ordered levels, over the largest distance.
local native = require "pacile.loss.native"

local ordinal = {
  name = "ordinal",
  rules = { levels = native.size_from_two },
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
    c_delta = math.sqrt(levels / (levels - 1)),
    binary = levels == 2,
  })
end

return ordinal
