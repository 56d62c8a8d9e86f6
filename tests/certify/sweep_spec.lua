local core = require "pacile.core"
local evidence = require "pacile.certify.evidence"
local expect = require "tests.support.expect"
local pacile = require "pacile"
local sweep = require "pacile.certify.goal.sweep"

local function random_cells(rng, rows, columns, most)
  local cells = core.matrix.zeros(rows, columns)
  for cell = 0, rows * columns - 1 do
    cells:set(cell // columns + 1, cell % columns + 1, rng:integer(0, most))
  end
  return cells
end

describe("a sweep over tied confidences", function()
  for _, kind in ipairs { { true, true }, { false, true }, { false, false } } do
    local are_claims, falls = kind[1], kind[2]
    it(("counts as a loop does, for claims = %s and falls = %s"):format(are_claims, falls), function()
      local rng = pacile.rng(1)
      for trial = 1, 60 do
        local rows, columns, thresholds = rng:integer(1, 30), trial % 3 + 1, {}
        local x, counted, misses = random_cells(rng, rows, columns, 8), random_cells(rng, rows, columns, 1),
          random_cells(rng, rows, columns, 1)
        local cells, are_errors = core.sweep.items(x, counted, misses, -math.huge, 0)
        for step = 1, rng:integer(1, 9) do
          thresholds[step] = falls and 9 - step or step
        end
        local found = sweep.evidence({ cells = cells, are_errors = are_errors, are_claims = are_claims, falls = falls },
          thresholds)
        for index, threshold in ipairs(thresholds) do
          local m, sum = 0, 0
          for row = 1, rows do
            local count, missed = 0, 0
            for column, confidence in ipairs(x:row(row)) do
              local reaches = confidence >= threshold
              if counted:get(row, column) == 1 and (reaches or not are_claims) then
                count = count + 1
                missed = missed + (are_claims and misses:get(row, column) or reaches == falls and 1 or 0)
              end
            end
            m, sum = m + math.min(count, 1), sum + missed / math.max(count, 1)
          end
          expect.close({ m, sum }, { found[index].m, found[index].sum })
        end
      end
    end)
  end
end)

describe("evidence on many different losses", function()
  it("rounds them up, and alike in any batches", function()
    local losses, parts = pacile.rng(1):uniform(5000, 1), evidence.new()
    for first = 1, 5000, 500 do
      parts:merge(evidence.of(core.matrix.slice(losses, first, first + 499)))
    end
    local values, counts = evidence.of(losses):histogram()
    assert.same({ values, counts }, { parts:histogram() })
    local sorted, last = losses:column(1), 0
    table.sort(sorted)
    for index, value in ipairs(values) do
      last = last + counts[index]
      assert.is_true(sorted[last] <= value and value < sorted[last] + 0.01)
    end
    assert.equal(5000, last)
  end)
end)
