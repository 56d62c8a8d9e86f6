-- The scorer of model/parts.lua in an exported model.
local fail = require "pacile.runtime.fail"
local vector = require "pacile.runtime.math.vector"

return function(head)
  local function gain_of(raw)
    local given = head.given and vector.dense(raw.x)[head.given]
    if given ~= given then
      fail.with("an item has no score; fill it in, as leaving such items out would flatter the model")
    end
    return head.score(raw)[1]
  end

  return function(_, raw)
    local items, gains = raw.items, {}
    for place = 1, #items do
      gains[place] = gain_of(items[place])
    end
    local function content(place)
      return vector.dense(items[place].x), items[place].texts
    end
    return { gains = vector.round(gains), items = items, content = content }
  end
end
