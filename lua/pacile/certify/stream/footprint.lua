-- A stream's fingerprint, and its warning of copies, from the digests of one pass.
local core = require "pacile.core"
local digest = require "pacile.data.digest"
local distinct = require "pacile.certify.stream.distinct"
local fingerprint = require "pacile.model.fingerprint"
local split = require "pacile.certify.stream.split"

---@param first pacile.FirstPart
---@param parted pacile.Split
---@param team pacile.Team
---@return fun(data: pacile.Data, digests: pacile.Matrix, learnt: integer[], held: integer[]) add
---@return fun(held_rows: integer): pacile.Fingerprint, string? finish
return function(first, parted, team)
  local copies, totals, filters = distinct.new(), { 0, 0 }, {}

  local function mark(name, filter)
    filters[name] = fingerprint.either(filters[name] or filter, filter)
  end

  local function add(data, digests, learnt, held)
    local own = digests:select_rows(learnt)
    totals[1], totals[2] = totals[1] + core.digest.total(own), totals[2] + core.digest.total(digests)
    copies:add(own)
    copies:add(digests:select_rows(held), true)
    mark("rows", fingerprint.filter(own, first.rows))
    if data.groups then
      local groups = math.ceil(parted.units * parted.first_share)
      mark("groups", fingerprint.filter(digest.names(data.groups):select_rows(learnt), groups))
    end
  end

  local function finish(held_rows)
    for _, theirs in ipairs(team:gather(filters)) do
      for name, filter in next, theirs do
        mark(name, filter)
      end
    end
    local found = copies:count(team)
    local warning = found.copies > 0 and ("%s%d of the %d rows measured are copies of rows that the model learnt from; "
      .. 'unless they repeat by chance, the bound is too low: set groups = "duplicates"'):format(
      found.exact and "" or "about ", math.min(found.copies, held_rows), held_rows)
    local both = { split.total(team, totals[1]), split.total(team, totals[2]) }
    return { totals = both, rows = filters.rows, groups = filters.groups }, warning or nil
  end

  return add, finish
end
