local expect = require "tests.support.expect"
local generate = require "tests.support.generate"
local pacile = require "pacile"

describe("Algorithm 1", function()
  it("takes the same steps on the span of the targets as on the whole embedding", function()
    local data = generate.labelled(200, 4, 3)
    local function fit(start)
      local schedule = pacile.schedule.constant { rate = 0.1 }
      return pacile.learner.relaxed { schedule = schedule, steps = 30, tolerance = 0, start = start }:fit(data)
    end
    local on_span, whole = fit(), fit(pacile.matrix.zeros(7, 4))
    expect.close(whole.weights, on_span.weights, 1e-13)
    expect.close(whole.report.history, on_span.report.history, 1e-13)
  end)
end)
