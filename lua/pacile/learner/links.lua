-- Which link suits some targets.
local links = {}

---@param targets pacile.Matrix
---@return boolean
function links.are_indicators(targets)
  return targets:min() >= 0 and targets:max() <= 1 and targets:sum() == targets:count_nonzero()
end

---The link that gives probabilities, if the targets can be read as such.
---@param targets pacile.Matrix
---@return "logistic"|"softmax"|nil
function links.for_probabilities(targets)
  if targets:min() < 0 or targets:max() > 1 then
    return nil
  end
  local sums = targets:row_sums()
  return select(2, targets:shape()) > 1 and sums:min() > 1 - 1e-9 and sums:max() < 1 + 1e-9 and "softmax" or "logistic"
end

---The same only for 0s and 1s, and else the identity.
---@param targets pacile.Matrix
---@return pacile.Link
function links.for_indicators(targets)
  return links.are_indicators(targets) and links.for_probabilities(targets) or "identity"
end

return links
