-- Every step, scorer, rule and kind of inputs and answers has a case in tests/seams, and so is exported here.
local cases = require "tests.seams.cases"
local expect = require "tests.support.expect"
local exported = require "tests.support.exported"

for _, engine in ipairs(exported.absent) do
  pending("exported models under " .. engine .. ", which is not installed")
end

for _, case in ipairs(cases) do
  describe("the export of " .. case.name, function()
    if case.given and not case.use then
      it("is refused, as it has a user's function", function()
        expect.raises("is your own function", require("pacile.model.export").text, case.model())
      end)
      return
    end

    it("gives the library's answers", function()
      local rows = {}
      for row = 1, math.min(case.data:size(), 200) do
        rows[row] = case.row(row)
      end
      -- Every other list becomes a sparse row.
      for row = 2, #rows, 2 do
        if type(rows[row]) == "table" and type(rows[row][1]) == "number" and #rows[row] > 1 then
          local sparse = { [#rows[row]] = rows[row][#rows[row]] }
          for column = 2, #rows[row] do
            sparse[column] = rows[row][column] ~= 0 and rows[row][column] or sparse[column]
          end
          rows[row] = sparse
        end
      end
      exported.check(case.model(), rows, { use = case.use })
    end)

    it("gives the library's probabilities, in order and by name, if it has any", function()
      local model = case.model()
      local probabilities = assert(load(model:export()))().probabilities
      local exist, all = pcall(model.probabilities, model, case.data)
      assert.equal(exist, probabilities ~= nil)
      local names = model.tag_names or model.class_names or model.label_names
      for row = 1, exist and 8 or 0 do
        local given = probabilities(case.row(row))
        for place, expected in ipairs(model.tag_names and all[row]:to_table() or { all:row(row) }) do
          local own = model.tag_names and given[place] or given
          expect.close(expected, { table.unpack(own) }, 1e-9)
          assert.equal(own[#own], own[names[#own] or #own])
        end
      end
    end)
  end)
end
