-- A loss on items in an exported model: its decoder, or its confidence in an output.
local decoders = require "pacile.runtime.items.decoders"
local order = require "pacile.runtime.items.order"

return function(loss)
  local own = decoders[loss.name]
  return loss.confidence and function(scores, output)
    return own.gain(output, scores.gains, scores.items, loss)
  end or function(scores)
    return own.decode(order(scores), scores.gains, scores.items)
  end
end
