-- What the losses on structures of any size share. Their answers and outputs are lists, and they have no embedding
-- that can be written down.
local check = require "pacile.support.check"

local listed = {}

---@param own table a definition's own fields
---@param refusal string says what the loss needs, with %s for its title
---@return table definition
---@return fun(batch: any): any[] as_list gives a batch back, and refuses a matrix
function listed.define(own, refusal)
  local function refuse()
    check.fail(refusal, own.title)
  end
  return check.merge({
    listed = true,
    embed = refuse,
    embed_output = refuse,
    coordinates = refuse,
    plain = function(outputs, row)
      return outputs[row]
    end,
    -- No one output fits rows of every size.
    best_constant = function() end,
  }, own), function(batch)
    return type(batch) == "table" and batch or refuse()
  end
end

return listed
