-- What may make a certificate say less than it seems to, as far as the rows show it.
local dataset = require "pacile.data.dataset"
local digest = require "pacile.data.digest"
local levels = require "pacile.data.levels"
local unlisted = require "pacile.loss.unlisted"

local warnings = {}

---The held rows that are copies of a row in the first part. With no first part, those of another held row.
---@param data pacile.Data
---@param digests pacile.Matrix
---@param first integer[] the rows that were learnt from
---@return integer
local function count_copies(data, digests, first)
  local originals, is_first, is_learnt, copies = digest.first_copies(digests), {}, {}, 0
  for _, row in ipairs(first) do
    is_first[row], is_learnt[originals[row]] = true, true
  end
  for row, original in ipairs(originals) do
    local repeats = #first == 0 and original ~= row and not (data.groups and data.groups[row] == data.groups[original])
    copies = copies + ((repeats or is_learnt[original] and not is_first[row]) and 1 or 0)
  end
  return copies
end

---@param data pacile.Data all the rows
---@param digests pacile.Matrix
---@param first integer[] the rows that were learnt from
---@return string?
function warnings.of_copies(data, digests, first)
  local copies = count_copies(data, digests, first)
  return copies > 0 and ("%d of the %d rows measured are copies of %s; unless they repeat by chance, the bound is "
    .. 'too low: set groups = "duplicates"'):format(copies, data:size() - #first,
    #first > 0 and "rows that the model learnt from" or "others among them") or nil
end

---The reader's warnings that bear on the claim, then those about the loss, then the further ones.
---@param data pacile.Data in the model's columns
---@param loss pacile.LossDefinition
---@param ... string? further warnings
---@return string[]
function warnings.list(data, loss, ...)
  local list = dataset.warnings_about(data, "claim")
  local found = table.pack(loss.levels and levels.warning(dataset.schema(data), loss.levels), loss.warning,
    unlisted.warning(loss, dataset.unlisted(data)), ...)
  for index = 1, found.n do
    list[#list + 1] = found[index] or nil
  end
  return list
end

return warnings
