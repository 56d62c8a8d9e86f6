-- One pass that gathers evidence on several claims, by unit, from each set of rows that a bound is computed on.
local batches = require "pacile.data.batches"
local core = require "pacile.core"
local digest = require "pacile.data.digest"
local evidence = require "pacile.certify.evidence"
local group_means = require "pacile.certify.group_means"
local select_rows = require("pacile.math.batch").select
local subgroups = require "pacile.data.subgroups"

---Rows to measure on. Copies and rows with no group make several subsets, and a claim must hold by each.
---@class pacile.Measured
---@field rows pacile.Batches
---@field subsets (fun(batch: pacile.Batch): integer[]?)[] each gives its rows of a batch, or nil for all
---@field units integer about how many there are at most
---@field sampling pacile.Sampling

---Gives a claim's values for some rows of a batch, by default all. `by_row` counts each row, even in a group.
---@alias pacile.Emit fun(claim: integer, values: pacile.Matrix, rows?: pacile.Matrix, by_row?: boolean)

---Gives the errors among rows without groups, for a run of claims. `count` gets 1 for each row to look at, or nil for
---all, and gives a row for each claim: the rows that count, and the errors.
---@alias pacile.EmitErrors fun(first: integer, count: fun(among?: pacile.Matrix): pacile.Matrix)

---@class pacile.Observer
---@field stage string
---@field claims integer
---@field prepare fun(batch: pacile.Batch): pacile.Batch sees every row, and puts them in the model's columns
---@field observe fun(batch: pacile.Batch, emit: pacile.Emit, emit_errors: pacile.EmitErrors) sees the measured rows

---@param subsets (fun(batch: pacile.Batch): integer[]?)[]
---@param batch pacile.Batch
---@return integer[]? union nil for all the rows
---@return table<integer, pacile.Matrix> members of each subset, if there are several: 1 for each that is in the union
local function union_of(subsets, batch)
  if not subsets[2] then
    return subsets[1](batch), {}
  end
  local size, members, any = batch.data:size(), {}, core.matrix.zeros(batch.data:size(), 1)
  for subset, rows_of in ipairs(subsets) do
    local rows = rows_of(batch)
    members[subset] = core.matrix.zeros(size, 1) + (rows and 0 or 1)
    for _, row in ipairs(rows or {}) do
      members[subset]:set(row, 1, 1)
    end
    any:add_scaled(members[subset])
  end
  local union = core.matrix.between(any, 1, math.huge)
  for subset, own in ipairs(members) do
    members[subset] = own:select_rows(union)
  end
  return union, members
end

---@param measured pacile.Measured
---@param observer pacile.Observer
---@return pacile.Evidence[][] by claim, and then by subset, from the rows of all the processes
return function(measured, observer)
  local rows, subsets, own, errors = measured.rows, #measured.subsets, {}, {}
  for place = 1, observer.claims * subsets do
    own[place] = evidence.new()
  end
  -- A stream's groups may lie across batches, so their means wait until the end.
  local add_to_groups, finish_groups = group_means.new(measured.units * #own, 2, rows)
  local function add(place, values, names, counted)
    if rows.whole or not names then
      own[place]:add((evidence.by_unit(values, names, counted)))
    elseif values:shape() > 0 then
      local places = core.matrix.zeros(values:shape(), 1) + place
      local keys = digest.names(counted and select_rows(names, counted:column(1)) or names)
      add_to_groups(core.digest.of_rows(places, keys), core.matrix.join { places, values })
    end
  end

  rows:each(observer.stage, function(given)
    local prepared = observer.prepare(given)
    local union, members = union_of(measured.subsets, given)
    if union and not union[1] then
      return
    end
    local part = union and #union < prepared.data:size() and batches.select(prepared, union) or prepared
    observer.observe(part, function(claim, values, counted, by_row)
      for subset = 1, subsets do
        local among = members[subset] and subgroups.split(members[subset], 1, values, counted)[1]
          or { values = values, rows = counted }
        add((claim - 1) * subsets + subset, among.values, not by_row and part.data.groups or nil, among.rows)
      end
    end, function(first, count)
      for subset = 1, subsets do
        local place, totals = (first - 1) * subsets + subset, count(members[subset])
        errors[place] = errors[place] and errors[place]:add_scaled(totals) or totals
      end
    end)
  end)
  finish_groups(function(means)
    local by_place = {}
    for _, cells in ipairs(means:to_table()) do
      local place = math.floor(cells[1] + 0.5)
      by_place[place] = by_place[place] or {}
      table.insert(by_place[place], cells[2])
    end
    for place, values in next, by_place do
      own[place]:add(core.matrix.column(values))
    end
  end)
  for first, totals in next, errors do
    for index, pair in ipairs(totals:to_table()) do
      own[first + (index - 1) * subsets]:merge(evidence.of_errors(pair[1], pair[2]))
    end
  end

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
