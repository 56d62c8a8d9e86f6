-- A user's own structure in an exported model. The host hands its functions over, and they must do what they did.
local costs = require "pacile.runtime.items.costs"
local fail = require "pacile.runtime.fail"
local order = require "pacile.runtime.items.order"
local vector = require "pacile.runtime.math.vector"

local TOLERANCE = 1e-9

local own

local function agree(found, saved)
  if type(found) ~= type(saved) or type(saved) ~= "table" then
    return found == saved or type(found) == "number" and type(saved) == "number"
      and math.abs(found - saved) <= TOLERANCE * math.abs(saved)
  end
  for key in next, found do
    if saved[key] == nil then
      return false
    end
  end
  for key, part in next, saved do
    if not agree(found[key], part) then
      return false
    end
  end
  return true
end

local function copy(list)
  local copied = {}
  for place, entry in ipairs(list) do
    copied[place] = type(entry) == "table" and copy(entry) or entry
  end
  return copied
end

local parts = {}

function parts.use(loss)
  return function(given)
    for _, name in ipairs(loss.functions) do
      if type(given) ~= "table" or type(given[name]) ~= "function" then
        fail.with("model.use takes a table with the structure's function %s", name)
      end
    end
    for _, trial in ipairs(loss.trials) do
      local output = given.decode(costs.of(trial.gains), copy(loss.items[trial.row]))
      local wrong = not agree(output, trial.output) and "decode"
        or trial.confidence and not agree(given.confidence(output, costs.of(trial.gains)), trial.confidence)
        and "confidence"
      if wrong then
        fail.with("model.use: %s is not the function that the model was made with", wrong)
      end
    end
    own = { decode = given.decode, confidence = given.confidence }
  end
end

function parts.decode()
  return function(scores)
    local items = {}
    for place = 1, #scores.gains do
      items[place] = copy(vector.dense(scores.items[place].x))
    end
    local decode = own and own.decode or fail.with("the model lacks its structure's functions: call model.use first")
    ---@cast decode function
    return decode(costs.of(scores.gains, order(scores)), items)
      or fail.with("decode must return an output, not nil or false")
  end
end

function parts.confidence()
  return function(scores, output)
    return own.confidence(output, costs.of(scores.gains))
  end
end

return function(loss)
  return parts[loss.part](loss)
end
