-- What every learner and every method of certifying must do.
local cases = require "tests.seams.cases"
local digest = require "pacile.data.digest"
local expect = require "tests.support.expect"
local generate = require "tests.support.generate"
local methods = require("pacile.certify").methods
local pacile = require "pacile"
local tables = require "tests.support.tables"

local function cancel()
  return false
end

it("every learner has a case", function()
  assert.same({}, cases.unused(pacile.learner, function(case)
    return { case.learner }
  end))
end)

for _, case in ipairs(cases) do
  if case.learner then
    describe("the learner of " .. case.name, function()
      local new = pacile.learner[case.learner]

      it("gives the same model each time, and leaves the data alone", function()
        local before, learner = digest.rows(case.data), new(case.settings)
        assert.equal(case.model():encode(), learner:fit(case.data):encode())
        assert.equal(before, digest.rows(case.data))
        assert.equal(case.learner, learner.name)
      end)

      it("can be cross-validated and certified", function()
        local range = case.model().loss.range
        assert.is_true(pacile.cross_validate(new(case.settings), case.data, { folds = 2 }).mean >= range[1])
        local model, certificate = pacile.certify(case.data, { learner = new(case.settings) })
        assert.is_true(certificate.empirical_risk <= certificate.bound and certificate.bound <= model.loss.range[2])
        assert.equal(certificate.bound, assert(pacile.decode(model:encode(), case.given)).certificate.bound)
      end)

      it("refuses an unknown setting, and stops when its progress function says so", function()
        expect.raises('did you mean "progress"', new, { progres = cancel })
        local calls = 0
        local learner = new(tables.merge(case.settings, {
          progress = function()
            calls = calls + 1
            return false
          end,
        }))
        local finished, problem = pcall(learner.fit, learner, case.data)
        assert.is_true(finished and calls == 0 or calls == 1 and problem:find("cancelled$") ~= nil)
      end)
    end)
  end
end

for _, method in ipairs(tables.sorted_keys(methods)) do
  describe("the method " .. method, function()
    local data = generate.labelled(120, 3, 2)

    it("records an inequality that gives its bound, the same each time and after loading", function()
      local model, certificate = pacile.certify(data, { method = method, delta = 0.1 })
      local recorded = certificate.inequality
      assert.equal(certificate.bound, pacile.bound[recorded.name](recorded.settings)(recorded.evidence))
      assert.is_true(recorded.settings.delta <= 0.1 and certificate.m < 120)
      assert.equal(method, certificate.method)
      assert.equal(model:encode(), pacile.certify(data, { method = method, delta = 0.1 }):encode())
      assert.equal(certificate:to_json(), assert(pacile.decode(model:encode())).certificate:to_json())
    end)

    it("counts groups, not rows", function()
      local groups = {}
      for row = 1, 120 do
        groups[row] = row % 30
      end
      local _, certificate = pacile.certify(data, { method = method, groups = groups })
      assert.is_true(certificate.grouped and certificate.m < 30)
    end)

    it("can be cancelled", function()
      expect.raises("cancelled", pacile.certify, data, { method = method, progress = cancel })
    end)
  end)
end
