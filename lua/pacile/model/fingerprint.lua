-- What a model keeps of the rows that it learnt from, so as to recognise them: a digest of the whole set, and Bloom
-- filters of its rows, of their cells on a grid, and of its groups' names.
local batch = require "pacile.math.batch"
local check = require "pacile.support.check"
local communicator = require "pacile.support.communicator"
local copies = require "pacile.data.copies"
local core = require "pacile.core"
local digest = require "pacile.data.digest"
local distinct = require "pacile.data.distinct"
local grid = require "pacile.data.grid"
local units = require "pacile.data.units"

local fingerprint = {}

---@class pacile.Filter
---@field bits string in base64
---@field thinning integer it takes one row in 2^thinning
---@field hashes? integer 1 by default

---@class pacile.Fingerprint
---@field totals integer[] of each data set that it learnt from, wholly or in part
---@field rows pacile.Filter
---@field grid? pacile.Grid
---@field cells? pacile.Filter of the rows' cells on that grid
---@field groups? pacile.Filter
---@field repeats? number about the chance that a new row equals one of these

-- Such a filter says yes to one in 1,700 other rows.
local MOST_MARKED, BYTES_PER_ROW, HASHES = 1 << 15, 2, 8
-- Up to here both filters of the rows take no more room than one may.
local MOST_ON_GRID = MOST_MARKED // 2
-- An overlap is one that is this many times what chance gives, by a test at this level.
local OVER_CHANCE, LEVEL = 1.5, 1e-3
-- A smaller share of repeats is taken for copies with no test, as leaving so few rows out costs little.
local FEW_REPEATS = 0.05
local DIGESTS = 1 << 53
-- Of a stream, about this many rows show how often rows repeat.
local REPEAT_SAMPLE = 100000

---@param count integer of the digests that it is for
---@return { bytes: string, thinning: integer }
local function empty_filter(count)
  local thinning = 0
  while count > MOST_MARKED do
    count, thinning = count // 2, thinning + 1
  end
  return { bytes = ("\0"):rep(BYTES_PER_ROW * math.max(count, 32)), thinning = thinning }
end

---The filter of the rows of all the processes.
---@param own { bytes: string, thinning: integer }
---@param comm pacile.Communicator
---@return pacile.Filter? nil if it is empty
local function united(own, comm)
  local all = own.bytes
  for _, bytes in ipairs(comm.size > 1 and comm:all_gather(all) or {}) do
    all = all:gsub("()(.)", function(place, byte)
      return string.char(byte:byte() | bytes:byte(place))
    end)
  end
  return all:find("[^\0]") and { bits = core.codec.to_base64(all), thinning = own.thinning, hashes = HASHES }
end

---@param data pacile.Data
---@return pacile.Matrix? digests of the groups' names
---@return integer[] rows that have one
local function group_names(data)
  local rows = units.named_rows(data)
  return rows[1] and digest.names(batch.select(data.groups, rows)), rows
end

---@class pacile.Recorder
---@field add fun(digests: pacile.Matrix, data: pacile.Data, learnt?: integer[]) by default it learnt from all of them
---@field finish fun(comm: pacile.Communicator, repeats?: number): pacile.Fingerprint

---Takes the fingerprint of rows that come in batches. It recognises those that were learnt from, and all together.
---@param rows integer that are learnt from
---@param groups integer about how many of those there are
---@param own_grid? pacile.Grid
---@return pacile.Recorder
function fingerprint.recorder(rows, groups, own_grid)
  local filters, totals = { rows = empty_filter(rows), groups = empty_filter(groups) }, { 0, 0 }
  filters.cells = own_grid and rows <= MOST_ON_GRID and empty_filter(rows) or nil
  local function mark(filter, digests)
    filter.bytes = digests and core.digest.mark(digests, filter.bytes, filter.thinning, HASHES) or filter.bytes
  end
  return {
    add = function(digests, data, learnt)
      local own = learnt and digests:select_rows(learnt) or digests
      totals = { (totals[1] + core.digest.total(own)) % DIGESTS, (totals[2] + core.digest.total(digests)) % DIGESTS }
      mark(filters.rows, own)
      if own_grid and filters.cells then
        local cells = grid.digests(own_grid, data)
        mark(filters.cells, learnt and cells:select_rows(learnt) or cells)
      end
      if data.groups and own:shape() > 0 then
        mark(filters.groups, (group_names(learnt and data:select(learnt) or data)))
      end
    end,
    finish = function(comm, repeats)
      local sums = { 0, 0 }
      for _, theirs in ipairs(comm:all_gather(totals)) do
        sums = { (sums[1] + theirs[1]) % DIGESTS, (sums[2] + theirs[2]) % DIGESTS }
      end
      sums[2] = sums[2] ~= sums[1] and sums[2] or nil
      return { totals = sums, rows = united(filters.rows, comm), groups = united(filters.groups, comm),
        repeats = repeats, grid = filters.cells and own_grid, cells = filters.cells and united(filters.cells, comm) }
    end,
  }
end

---The share of rows that equal another. By Good and Turing, that is about the chance that a new row equals one of them.
---@param digests pacile.Matrix
---@return number
local function repeated_share(digests)
  local firsts, different = core.digest.first_copies(digests)
  local rows, is_repeated, repeated = digests:shape(), {}, 0
  for row, first in ipairs(different < rows and firsts:column(1) or {}) do
    if first ~= row then
      repeated, is_repeated[first] = repeated + (is_repeated[first] and 1 or 2), true
    end
  end
  return repeated / math.max(rows, 1)
end

---@param data pacile.Data
---@return pacile.Fingerprint
function fingerprint.of(data)
  local digests = digest.rows(data)
  local groups = data.groups and select(2, core.digest.first_copies(digest.names(data.groups))) or 0
  local recorder = fingerprint.recorder(data:size(), groups, data:size() <= MOST_ON_GRID and grid.of(data) or nil)
  local repeats = repeated_share(digests)
  recorder.add(digests, data)
  repeats = repeats >= FEW_REPEATS and not copies.are_exact(data) and repeats or 0
  -- A few rows with no repeat do not show that repeats are rare.
  return recorder.finish(communicator.new(), repeats + 1 / data:size())
end

---The fingerprint of both sets of rows together. Filters don't add up, so it keeps the larger.
---@param first pacile.Fingerprint
---@param second pacile.Fingerprint
---@return pacile.Fingerprint
function fingerprint.merge(first, second)
  local larger = #second.rows.bits << second.rows.thinning > #first.rows.bits << first.rows.thinning and second or first
  return check.merge(larger, { totals = { (first.totals[1] + second.totals[1]) % DIGESTS } })
end

---For a model that a further data set has had a say in, as on the threshold of a goal.
---@param known? pacile.Fingerprint
---@param own pacile.Fingerprint of that data set
---@return pacile.Fingerprint
function fingerprint.including(known, own)
  local totals = known and table.move(known.totals, 1, #known.totals, 1, {}) or {}
  totals[#totals + 1] = own.totals[1]
  return check.merge(known or own, { totals = totals })
end

---Whether these are, in any order, the rows of a data set that the model learnt from.
---@param known? pacile.Fingerprint
---@param total integer a digest of all the rows
---@return boolean
function fingerprint.is_same(known, total)
  for _, own in ipairs(known and known.totals or {}) do
    if own == total then
      return true
    end
  end
  return false
end

---@param filter pacile.Filter
---@param digests pacile.Matrix
---@return pacile.Matrix 1 for each that the filter has, 0 for each that it lacks, and −1 if it takes no such row
---@return number the chance of a false 1
local function probe(filter, digests)
  local hashes = filter.hashes or 1
  local found, filled = core.digest.probe(digests, core.codec.from_base64(filter.bits), filter.thinning, hashes)
  return found, filled ^ hashes
end

---Whether a filter has more of some rows or groups than chance explains.
---@param filter pacile.Filter
---@param known number
---@param new number
---@param chance number that one is among those of the filter by chance
---@return "some"|"all"|nil
local function overlap_of(filter, known, new, chance)
  local are_too_many = known > 0 and 1 - core.bound.binomial { delta = LEVEL } { errors = new, m = new + known }
    > select(2, probe(filter, core.matrix.zeros(0, 1))) + OVER_CHANCE * chance
  return are_too_many and (new > 0 and "some" or "all") or nil
end

---Counts the digests that a filter has, in batches, and then says whether chance explains them.
---@param filter pacile.Filter
---@param chance number that a new one is among its own. It is taken as higher if those that come repeat each other
---@param count? integer of the rows, if they are a stream
---@return { add: fun(digests: pacile.Matrix), finish: fun(comm: pacile.Communicator, has_copies?: boolean): string? }
local function tally(filter, chance, count)
  local own = { old = 0, new = 0, sampled = 0 }
  local function add(digests)
    local found = probe(filter, digests)
    local old = core.matrix.at_least(found, 1):sum()
    own.old, own.new = own.old + old, own.new + core.matrix.at_least(found, 0):sum() - old
    -- Equal rows are sampled together. A common one must not fill the memory.
    if own.sampled < 4 * REPEAT_SAMPLE then
      own[#own + 1] = count and digests:select_rows(core.matrix.between(digests, 0, REPEAT_SAMPLE / count * DIGESTS))
        or digests
      own.sampled = own.sampled + own[#own]:shape()
    end
  end
  local function finish(comm, has_copies)
    local old, new, sample = 0, 0, { core.matrix.zeros(0, 1) }
    for _, theirs in ipairs(comm:all_gather(own)) do
      old, new = old + theirs.old, new + theirs.new
      table.move(theirs, 1, #theirs, #sample + 1, sample)
    end
    return overlap_of(filter, old, new, math.max(chance, has_copies and 0 or repeated_share(core.matrix.stack(sample))))
  end
  return { add = add, finish = finish }
end

---What a model recognises of some rows.
---@class pacile.Overlap
---@field is_same boolean they are a data set that it learnt from
---@field rows? "some"|"all" of them were learnt from
---@field are_rounded boolean the grid shows that too
---@field groups? "some"|"all" likewise

---Compares rows that come in batches with those that a model learnt from.
---@param known pacile.Fingerprint
---@param count? integer of the rows, if they are a stream
---@return fun(data: pacile.Data) add rows in the model's columns
---With `has_copies`, their own equal rows say nothing of chance.
---@return fun(comm: pacile.Communicator, has_copies?: boolean): pacile.Overlap finish
function fingerprint.comparer(known, count)
  local total, old_groups, new_groups = 0, distinct.new(), distinct.new()
  local exact = tally(known.rows, known.repeats or 0, count)
  local rounded = known.grid and known.cells and tally(known.cells, known.grid.chance, count)
  local function add(data)
    local digests, names = digest.rows(data), known.groups and group_names(data)
    total = (total + core.digest.total(digests)) % DIGESTS
    exact.add(digests)
    if rounded then
      rounded.add(grid.digests(known.grid, data))
    end
    if names then
      local sides = core.matrix.partition(names, probe(known.groups, names) + 1, 2)
      new_groups:add(sides[1]:column(1))
      old_groups:add(sides[2]:column(1))
    end
  end
  local function finish(comm, has_copies)
    local sum = 0
    for _, theirs in ipairs(comm:all_gather(total)) do
      sum = (sum + theirs) % DIGESTS
    end
    local rows, on_grid = exact.finish(comm, has_copies), rounded and rounded.finish(comm, has_copies) or nil
    local olds, news = select(2, old_groups:finish(comm)), select(2, new_groups:finish(comm))
    return { is_same = fingerprint.is_same(known, sum), rows = rows == "all" and rows or on_grid or rows,
      are_rounded = on_grid ~= nil, groups = overlap_of(known.groups, olds, news, 0) }
  end
  return add, finish
end

---Those of some rows that are shown to be new, where a model learnt from others.
---@param known pacile.Fingerprint
---@param overlap pacile.Overlap
---@param data pacile.Data in the model's columns
---@param rows integer[]
---@return integer[]
function fingerprint.new_rows(known, overlap, data, rows)
  local may_be_old, kept = {}, {}
  local function look_in(filter, digests, owners)
    for place, answer in ipairs(digests and probe(filter, digests):column(1) or {}) do
      may_be_old[owners[place]] = may_be_old[owners[place]] or answer ~= 0
    end
  end
  if overlap.rows and overlap.are_rounded then
    look_in(known.cells, grid.digests_around(known.grid, data))
  elseif overlap.rows then
    look_in(known.rows, digest.rows(data), batch.range(1, data:size()))
  end
  if overlap.groups then
    look_in(known.groups, group_names(data))
  end
  for _, row in ipairs(rows) do
    kept[#kept + 1] = not may_be_old[row] and row or nil
  end
  return kept
end

---A warning if the model learnt from some of these rows, or from their groups.
---@param known? pacile.Fingerprint
---@param data pacile.Data in the model's columns
---@return string?
function fingerprint.overlap(known, data)
  if not known then
    return nil
  end
  local add, finish = fingerprint.comparer(known)
  add(data)
  local found = finish(communicator.new())
  local what = found.is_same and "these rows" or found.rows and "some of these rows"
    or found.groups and "some of these groups"
  return what and ("the model learnt from %s, so its loss on them is lower than on new data; measure on fresh rows")
    :format(what) or nil
end

local filter = check.record {
  bits = check.required(check.validator("a filter in base64", function(value)
    return type(value) == "string" and #value <= 2 * BYTES_PER_ROW * MOST_MARKED and #core.codec.from_base64(value) > 0
  end)),
  thinning = check.required(check.whole(0, 32)),
  hashes = check.whole(1, 16),
}

---Takes a fingerprint from a saved file.
fingerprint.saved = check.record {
  totals = check.required(check.validator("a list of digests", function(value)
    return check.is_list(value) and #value > 0
  end, check.list_of(check.whole(0, 1 << 53)).convert)),
  rows = check.required(filter),
  grid = grid.saved,
  cells = filter,
  groups = filter,
  repeats = check.non_negative,
}

return fingerprint
