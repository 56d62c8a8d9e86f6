-- How the loss takes some answers, where a user might expect otherwise.
local dataset = require "pacile.data.dataset"
local levels = require "pacile.data.levels"
local unseen = require "pacile.loss.unseen"

---@param list string[] the reader's warnings that bear on the claim, to which it adds
---@param data pacile.Data in the model's columns
---@param loss pacile.LossDefinition
---@return string[]
return function(list, data, loss)
  list[#list + 1] = loss.levels and levels.warning(dataset.schema(data), loss.levels) or nil
  list[#list + 1] = loss.warning
  list[#list + 1] = unseen.warning(loss, dataset.unseen(data)) or nil
  return list
end
