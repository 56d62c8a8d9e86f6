-- Answers that a model can't give: tags and classes outside its lists. They must not pass for right answers.
local check = require "pacile.support.check"

local unseen = {}

---@alias pacile.Unseen table<integer, string[]> by row, for the rows that have any

---A `with_unseen` for the losses that are 1 unless the whole output is right.
---@return number
function unseen.is_wrong()
  return 1
end

---Each row's loss. Where the loss defines no cost for an unseen tag, the tag is left out.
---@param loss pacile.LossDefinition
---@param z pacile.Answers
---@param y pacile.Answers
---@param names? pacile.Unseen
---@param first? integer the row that z and y start at
---@return pacile.Matrix
function unseen.values(loss, z, y, names, first)
  local values, skipped = loss.values(z, y), (first or 1) - 1
  for row = 1, names and loss.with_unseen and values:shape() or 0 do
    local own = names and names[skipped + row]
    if own then
      values:set(row, 1, loss.with_unseen(z, y, row, #own, values:get(row, 1)))
    end
  end
  return values
end

---@param names? pacile.Unseen
---@return string[] different in order
---@return integer rows that have any
function unseen.names(names)
  local distinct, rows = {}, 0
  for _, own in next, names or {} do
    rows = rows + 1
    for _, name in ipairs(own) do
      distinct[name] = true
    end
  end
  return check.sorted_keys(distinct), rows
end

---Says what became of them, if there are any.
---@param loss pacile.LossDefinition
---@param names? pacile.Unseen
---@return string?
function unseen.warning(loss, names)
  local sorted, rows = unseen.names(names)
  local kind = loss.output == "class" and (#sorted == 1 and "class" or "classes") or #sorted == 1 and "tag" or "tags"
  return sorted[1] and ("the %s %s %d %s that the model lacks, such as %s, in %d of the rows"):format(loss.title,
    loss.with_unseen and "takes account of" or "leaves out", #sorted, kind, check.show(sorted[1]), rows)
end

return unseen
