-- What a model keeps of the rows that it learnt from, so as to recognise them: a digest of the whole set, and a
-- filter that says yes to about two in five of all other rows too. So it shows an overlap, but no single row.
local check = require "pacile.support.check"
local core = require "pacile.core"
local digest = require "pacile.data.digest"

local fingerprint = {}

---@class pacile.Filter
---@field bits string in base64
---@field thinning integer it takes one row in 2^thinning

---@class pacile.Fingerprint
---@field totals integer[] of each data set that it learnt from, wholly or in part
---@field rows pacile.Filter
---@field groups? pacile.Filter

local MOST_MARKED, BITS_PER_ROW = 1 << 14, 2
-- The chance of a false warning, and the least share of rows that is worth one.
local FALSE_ALARM, LARGE_OVERLAP = 1e-4, 0.1

---@param digests pacile.Matrix
---@return pacile.Matrix
local function distinct(digests)
  return digests:select_rows(digest.distinct_rows(digests))
end

---@param digests pacile.Matrix
---@param count? integer of all the digests, if these are only a batch of them
---@return pacile.Filter
local function filter_of(digests, count)
  local marked, thinning = count or digests:shape(), 0
  while marked > MOST_MARKED do
    marked, thinning = marked // 2, thinning + 1
  end
  local bits = core.digest.filter(digests, (marked * BITS_PER_ROW + 7) // 8, thinning)
  return { bits = core.codec.to_base64(bits), thinning = thinning }
end

fingerprint.filter = filter_of

---The filter of two batches that were filtered for one count.
---@param first pacile.Filter
---@param second pacile.Filter
---@return pacile.Filter
function fingerprint.either(first, second)
  local own, other = core.codec.from_base64(first.bits), core.codec.from_base64(second.bits)
  local bytes = { own:byte(1, -1) }
  for index, byte in ipairs { other:byte(1, -1) } do
    bytes[index] = bytes[index] | byte
  end
  return { bits = core.codec.to_base64(string.char(table.unpack(bytes))), thinning = first.thinning }
end

---@param data pacile.Data
---@return pacile.Fingerprint
function fingerprint.of(data)
  local digests = digest.rows(data)
  local groups = data.groups and filter_of(distinct(digest.names(data.groups)))
  return { totals = { core.digest.total(digests) }, rows = filter_of(digests), groups = groups }
end

---For a model that learnt from a part of a data set: it recognises the whole as well.
---@param part pacile.Data
---@param whole pacile.Matrix the digests of all the rows
---@return pacile.Fingerprint
function fingerprint.of_part(part, whole)
  local made = fingerprint.of(part)
  made.totals[2] = core.digest.total(whole)
  return made
end

---The fingerprint of both sets of rows together. Filters don't add up, so it keeps the larger.
---@param first pacile.Fingerprint
---@param second pacile.Fingerprint
---@return pacile.Fingerprint
function fingerprint.merge(first, second)
  local larger = #second.rows.bits << second.rows.thinning > #first.rows.bits << first.rows.thinning and second or first
  return { totals = { (first.totals[1] + second.totals[1]) % (1 << 53) }, rows = larger.rows, groups = larger.groups }
end

---For a model that a further data set has had a say in, as on the threshold of a goal.
---@param known? pacile.Fingerprint
---@param data pacile.Data
---@return pacile.Fingerprint
function fingerprint.including(known, data)
  local own = fingerprint.of(data)
  local totals = known and table.move(known.totals, 1, #known.totals, 1, {}) or {}
  totals[#totals + 1] = own.totals[1]
  return { totals = totals, rows = (known or own).rows, groups = (known or own).groups }
end

---Whether these are, in any order, the rows of a data set that the model learnt from.
---@param known? pacile.Fingerprint
---@param digests pacile.Matrix
---@return boolean
function fingerprint.is_same(known, digests)
  local total = core.digest.total(digests)
  for _, own in ipairs(known and known.totals or {}) do
    if own == total then
      return true
    end
  end
  return false
end

---The estimated share of different digests that the filter was made from, if that is large beyond doubt.
---@param filter pacile.Filter
---@param digests pacile.Matrix
---@return number?
local function large_share(filter, digests)
  local bits = core.codec.from_base64(filter.bits)
  local taken, found, filled = core.digest.probe(distinct(digests), bits, filter.thinning)
  if taken == 0 or core.bound.binomial { delta = FALSE_ALARM } { errors = taken - found, m = taken } >= 1 - filled then
    return nil
  end
  local share = (found / taken - filled) / (1 - filled)
  return share >= LARGE_OVERLAP and share or nil
end

---A warning if the model learnt from many of these rows, or from their groups.
---@param known? pacile.Fingerprint
---@param data pacile.Data in the model's columns
---@param digests pacile.Matrix of its rows
---@return string?
function fingerprint.overlap(known, data, digests)
  if not known then
    return nil
  elseif fingerprint.is_same(known, digests) then
    return "the model learnt from these rows, so its loss on them is lower than on new data; measure on fresh rows"
  end
  local rows = large_share(known.rows, digests)
  local groups = known.groups and data.groups and large_share(known.groups, digest.names(data.groups))
  return (rows or groups) and ("about %d%% of these %s overlap with those that the model learnt from; unless they "
    .. "recur by chance, its loss on new data may be higher"):format(math.floor(100 * (rows or groups) + 0.5),
    rows and "rows" or "groups") or nil
end

local filter = check.record {
  bits = check.required(check.rule("a filter in base64", function(value)
    return type(value) == "string" and #value <= 2 * MOST_MARKED and #core.codec.from_base64(value) > 0
  end)),
  thinning = check.required(check.whole(0, 32)),
}

---Takes a fingerprint from a saved file.
fingerprint.saved = check.record {
  totals = check.required(check.rule("a list of digests", function(value)
    return check.is_list(value) and #value > 0
  end, check.list_of(check.whole(0, 1 << 53)).convert)),
  rows = check.required(filter),
  groups = filter,
}

return fingerprint
