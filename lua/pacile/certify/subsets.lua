-- The sets of held-out rows on which a claim must hold: all of them; the originals that nothing was learnt from; and
-- each of those without the rows that have no group.
local range = require("pacile.math.batch").range
local scope = require "pacile.certify.scope"
local units = require "pacile.data.units"

---@param parted pacile.Partitioned
---@return pacile.Measured|{ finding: table, constant_on?: function } with what a certificate says of them
return function(parted)
  local made, originals, learnt = parted.split, parted.originals, parted.learnt or { notes = {} }
  local function held_out(batch)
    return made.training_share > 0 and made:held_out(batch) or nil
  end
  local has_unnamed = made.named < parted.rows.count
  local finding = scope.of(parted.rows.schema, made.unit, has_unnamed,
    math.max(made.boundary, made.earliest or -math.huge), made.latest)
  finding.copies, finding.scope = originals and true, learnt.scope or finding.scope
  finding.notes[#finding.notes + 1] = originals and scope.COPIES
  local subsets = { held_out, learnt.keep_new and function(batch)
    return learnt.keep_new(batch, (originals and originals.measured or held_out)(batch) or range(1, batch.data:size()))
  end or originals and originals.measured }
  local constant_on = subsets[2] or made.unit == "period" and held_out or nil
  -- Rows with no group may depend on each other as those of a group do.
  if has_unnamed and made.named > 0 then
    finding.notes[#finding.notes + 1] = scope.NAMED
    for place = 1, #subsets do
      table.insert(subsets, function(batch)
        return units.named_rows(batch.data, subsets[place](batch))
      end)
    end
  end
  table.move(learnt.notes, 1, #learnt.notes, #finding.notes + 1, finding.notes)
  return {
    rows = parted.rows,
    subsets = subsets,
    units = made.units,
    sampling = { sequential = made.unit == "period" },
    finding = finding,
    constant_on = constant_on,
  }
end
