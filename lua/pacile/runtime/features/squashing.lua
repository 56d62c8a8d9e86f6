-- The steps of squashing.lua in an exported model.
local links = require "pacile.runtime.math.link"
local vector = require "pacile.runtime.math.vector"

local kinds = {}

function kinds.clip(step)
  local limit = step.limit
  return function(x)
    local values, clipped = x.values or x, {}
    for index = 1, #values do
      clipped[index] = math.max(-limit, math.min(values[index], limit))
    end
    return x.columns and { width = x.width, columns = x.columns, values = clipped } or clipped
  end
end

function kinds.link(step)
  return function(x)
    return links[step.link](vector.dense(x))
  end
end

return function(step)
  return kinds[step.kind](step)
end
