-- What every step, scorer and decision rule must do.
local batch = require "pacile.math.batch"
local cases = require "tests.seams.cases"
local expect = require "tests.support.expect"
local inputs = require "pacile.data.inputs"
local models = require "pacile.model"
local pacile = require "pacile"
local predict = require "pacile.model.predict"
local rules = require "pacile.model.rules"
local scorers = require "pacile.model.scorers"
local steps = require "pacile.features.steps"

local function state_of(case)
  return models.state(case.model())
end

local function step_kinds(list, kinds)
  for _, step in ipairs(list) do
    kinds[#kinds + 1] = step.kind
    for _, branch in ipairs(step.branches or {}) do
      step_kinds(branch, kinds)
    end
  end
  return kinds
end

describe("every", function()
  it("step has a case", function()
    assert.same({}, cases.unused(steps.kinds, function(case)
      return step_kinds(state_of(case).steps, {})
    end))
  end)

  it("scorer has a case", function()
    assert.same({}, cases.unused(scorers.kinds, function(case)
      return { state_of(case).head.kind or "linear" }
    end))
  end)

  it("decision rule has a case", function()
    assert.same({}, cases.unused(rules.kinds, function(case)
      return { (state_of(case).rule or {}).kind or "decoder" }
    end))
  end)
end)

for _, case in ipairs(cases) do
  describe("the model of " .. case.name, function()
    it("has steps that keep their input, give their stated width, and treat each row on its own", function()
      local state = state_of(case)
      local raw = predict.raw(state, case.data)
      local x = predict.filled(raw.x, state.fill)
      for index, step in ipairs(state.steps) do
        local before = x:copy()
        local output, next_raw = steps.apply({ step }, x, raw)
        assert.equal(before, x)
        assert.same({ case.data:size(), state.widths[index + 1] }, { output:shape() })
        local alone = steps.apply({ step }, batch.slice(x, 3, 3), inputs.slice(raw, 3, 3))
        expect.close(output:row(3), alone:row(1), 1e-9)
        x, raw = output, next_raw
      end
    end)

    it("gives one row what it gives it in a batch, also in words and as cells", function()
      local model, state = case.model(), state_of(case)
      local rule, outputs = rules.of(state), model:predict(case.data)
      for row = 1, 8 do
        local output = rule.plain(state, outputs, row)
        expect.same_output(output, model:predict_one(case.row(row)))
        expect.same_output(rule.in_words(state, output), model:answer(case.row(row)))
        assert.is_table(rule.cells(state, output))
      end
      assert.is_string(rule.columns(state)[1])
    end)

    it("is the same after saving and loading", function()
      local text = case.model():encode()
      local loaded = assert(pacile.decode(text, case.given))
      assert.equal(text, loaded:encode())
      for row = 1, 8 do
        assert.same(case.model():answer(case.row(row)), loaded:answer(case.row(row)))
      end
      assert.equal(case.model():risk(case.data), loaded:risk(case.data))
    end)
  end)
end
