-- One pass that gathers evidence on several claims, by unit, from each set of rows that a bound is computed on.
local batches = require "pacile.data.batches"
local core = require "pacile.core"
local digest = require "pacile.data.digest"
local evidence = require "pacile.certify.evidence"
local group_means = require "pacile.certify.group_means"
local select_rows = require("pacile.math.batch").select

---Rows to measure on. With copies there are two subsets, and a claim must hold by both.
---@class pacile.Measured
---@field rows pacile.Batches
---@field subsets (fun(batch: pacile.Batch): integer[])[]
---@field units integer about how many there are at most
---@field sampling pacile.Sampling

---Gives a claim's values for some rows of a batch, by default all. `by_row` counts each row, even in a group.
---Rows without groups may come as evidence.
---@alias pacile.Emit fun(claim: integer, values: number[]|pacile.Evidence, rows?: integer[], by_row?: boolean)

---@class pacile.Observer
---@field stage string
---@field claims integer
---@field prepare fun(batch: pacile.Batch): pacile.Batch sees every row, and puts them in the model's columns
---@field observe fun(batch: pacile.Batch, emit: pacile.Emit) sees the rows of one subset

---@param measured pacile.Measured
---@param observer pacile.Observer
---@return pacile.Evidence[][] by claim, and then by subset, from the rows of all the processes
return function(measured, observer)
  local rows, subsets, own = measured.rows, #measured.subsets, {}
  for place = 1, observer.claims * subsets do
    own[place] = evidence.new()
  end
  -- A stream's groups may lie across batches, so their means wait until the end.
  local add_to_groups, finish_groups = group_means.new(measured.units * #own, 2, rows)
  local function add(place, values, names, counted)
    if values.counts then
      own[place]:merge(values)
    elseif rows.whole or not names then
      own[place]:add((evidence.by_unit(values, names, counted)))
    elseif values[1] then
      local places = core.matrix.zeros(#values, 1) + place
      local keys = core.digest.add_rows(digest.names(counted and select_rows(names, counted) or names), places)
      add_to_groups(keys, core.matrix.join { places, core.matrix.column(values) })
    end
  end

  rows:each(observer.stage, function(given)
    local prepared = observer.prepare(given)
    for subset, rows_of in ipairs(measured.subsets) do
      local chosen = rows_of(given)
      local part = #chosen == prepared.data:size() and prepared or chosen[1] and batches.select(prepared, chosen)
      if part then
        observer.observe(part, function(claim, values, counted, by_row)
          add((claim - 1) * subsets + subset, values, not by_row and part.data.groups or nil, counted)
        end)
      end
    end
  end)
  finish_groups(function(means)
    for _, cells in ipairs(means:to_table()) do
      own[math.floor(cells[1] + 0.5)]:add { cells[2] }
    end
  end)

  local by_claim = {}
  for place, part in ipairs(own) do
    local all, claim = evidence.new(), (place - 1) // subsets + 1
    for _, theirs in ipairs(rows.comm:all_gather(part)) do
      all:merge(theirs)
    end
    by_claim[claim] = by_claim[claim] or {}
    table.insert(by_claim[claim], all)
  end
  return by_claim
end
