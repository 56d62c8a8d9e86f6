-- What may make a certificate say less than it seems to, as far as the rows show it.
local core = require "pacile.core"
local dataset = require "pacile.data.dataset"
local digest = require "pacile.data.digest"
local levels = require "pacile.data.levels"
local report_progress = require "pacile.support.progress"
local unlisted = require "pacile.loss.unlisted"

local warnings = {}

---The held rows that are copies of a row in the first part. With no first part, those of another held row.
---@param data pacile.Data
---@param digests pacile.Matrix
---@param first integer[] the rows that were learnt from
---@param progress? pacile.ProgressFunction
---@return integer
local function count_copies(data, digests, first, progress)
  report_progress(progress, "looking for copies", 0)
  local copies = 0
  if #first == 0 then
    for row, original in ipairs(digest.first_copies(digests)) do
      copies = copies + (original ~= row and not (data.groups and data.groups[row] == data.groups[original]) and 1 or 0)
    end
    return copies
  end
  -- With the first part in front, a row is in it or a copy from it exactly if its first copy is there.
  local originals = core.digest.first_copies(core.matrix.stack { digests:select_rows(first), digests })
  report_progress(progress, "looking for copies", 0)
  for row = #first + 1, originals:shape() do
    copies = copies + (originals:get(row, 1) <= #first and 1 or 0)
  end
  return copies - #first
end

---@param data pacile.Data all the rows
---@param digests pacile.Matrix
---@param first integer[] the rows that were learnt from
---@param progress? pacile.ProgressFunction
---@return string?
function warnings.of_copies(data, digests, first, progress)
  local copies = count_copies(data, digests, first, progress)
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
