-- Another model's output, from the last columns of a sequence: tags, or heads and perhaps labels. The library uses
-- this too.

---@class pacile.GivenTokens
---@field count integer of those columns
---@field are_trees? boolean

local function copy(list)
  local own = {}
  for place = 1, #list do
    own[place] = list[place]
  end
  return own
end

---@param wanted pacile.GivenTokens
return function(wanted)
  return function(raw)
    local sequence = raw.sequences
    local columns = sequence.columns or {}
    local output = copy(columns[#columns - wanted.count + 1] or sequence)
    for word = 1, wanted.are_trees and #output or 0 do
      output[word] = output[word]:find("^[0-9][0-9]?[0-9]?[0-9]?$") and tonumber(output[word], 10)
        or error("the given head of word " .. word .. " is no word's place", 0)
    end
    output.labels = wanted.count > 1 and copy(columns[#columns] or {}) or nil
    return output
  end
end
